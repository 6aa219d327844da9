"""SMTP, with an outcome per recipient."""
