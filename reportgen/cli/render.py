"""`reportgen render`."""

from pathlib import Path

import click

from reportgen.cli.console import say, short
from reportgen.cli.options import PATH, format_option


@click.command()
@click.argument("report", type=PATH)
@format_option
@click.option("--language", metavar="CODE", help="Such as en or fr. Default: the report's own.")
@click.option("--out", type=PATH, metavar="DIR", help="Default: report-<language> in the working directory.")
def render(report: Path, formats: list[str], language: str | None, out: Path | None) -> None:
    """Write a stored report in another format or language.

    REPORT is a report.json, a run folder or a PDF. No data is read, and REPORT is not changed.
    """
    from reportgen.pipeline.outputs import printing

    with printing(formats) as printer:
        from reportgen.pipeline.stored import render_again

        built = render_again(report, printer, language, out)
    say(*map(short, built.files.values()))
