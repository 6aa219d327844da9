"""`reportgen build`."""

from datetime import date
from pathlib import Path

import click

from reportgen.cli.console import Exit, complain, say, short
from reportgen.cli.options import PATH, as_of_option, format_option
from reportgen.cli.progress import progress_bar


@click.command()
@click.argument("config_file", metavar="CONFIG", type=PATH)
@click.option("--out", type=PATH, metavar="DIR", help="Write here, not into a new folder of the archive.")
@format_option
@as_of_option
@click.option("--send", is_flag=True, help="Email the report once it is stored.")
@click.option("--dry-run", is_flag=True, help="Write the email as an .eml file and send nothing.")
def build(
    config_file: Path, out: Path | None, formats: list[str], as_of: date | None, send: bool, dry_run: bool
) -> None:
    """Read the data and write the report."""
    from reportgen.pipeline.outputs import printing

    mailing = send or dry_run
    try:
        with printing(formats) as printer, progress_bar() as progress:
            from reportgen.config import load_config
            from reportgen.pipeline.build import build_run

            config = load_config(config_file)
            if mailing:
                from reportgen.pipeline.send import prepare_delivery

                prepare_delivery(config, dry_run=dry_run)
            built = build_run(config, printer, out=out, as_of=as_of, progress=progress)
    except Exception as error:
        if mailing:
            from reportgen.pipeline.send import notify_failure

            complain(*notify_failure(config_file, error, dry_run=dry_run))
        raise

    from reportgen.render.terminal import verdict_lines

    say(*verdict_lines(built.report), "", *map(short, built.files.values()))
    complain(*(f"Warning: {warning}" for warning in built.warnings))
    if mailing:
        from reportgen.pipeline.send import send_run

        delivery = send_run(built.folder, config, dry_run=dry_run)
        say(*delivery.lines)
        if not delivery.complete:
            raise SystemExit(Exit.UNDELIVERED)
    if not built.report.requirements_met:
        raise SystemExit(Exit.ATTENTION)
