"""Orders the stages. The only reader of the clock."""

DEFAULT_FORMATS = ("pdf", "html", "json")
PDF_FORMATS = ("pdf", "summary")
