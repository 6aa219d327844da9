"""Who gets the report, and through which server."""

from reportgen.config.base import Section


class Email(Section):
    """Mail settings."""
