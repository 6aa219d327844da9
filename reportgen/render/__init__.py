"""A report in every format, and as the body of a mail."""
