"""`reportgen send`."""

from pathlib import Path

import click

from reportgen.cli.console import Exit, say
from reportgen.cli.options import PATH


@click.command()
@click.argument("run", type=PATH)
@click.option(
    "--config", "config_file", type=PATH, help="Take the mail settings from here, not from the run's config."
)
@click.option("--dry-run", is_flag=True, help="Write the email as an .eml file and send nothing.")
@click.option(
    "--again", is_flag=True, help="Send to everyone, even if they have had it or nothing needs attention."
)
def send(run: Path, config_file: Path | None, dry_run: bool, again: bool) -> None:
    """Email a built run to those who have not had it."""
    from reportgen.config import load_config
    from reportgen.pipeline.send import send_run

    delivery = send_run(run, load_config(config_file) if config_file else None, dry_run=dry_run, again=again)
    say(*delivery.lines)
    if not delivery.complete:
        raise SystemExit(Exit.UNDELIVERED)
