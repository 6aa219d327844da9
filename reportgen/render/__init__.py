"""A report as HTML, PDF and mail body."""
