"""`reportgen build`."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import click

from reportgen.cli.console import Exit, complain, say, short
from reportgen.cli.options import PATH, as_of_option, format_option
from reportgen.cli.program import explain, stopping_signal
from reportgen.cli.progress import progress_bar
from reportgen.cli.startup import keep_numpy_lazy
from reportgen.errors import MachineError, ReportgenError

if TYPE_CHECKING:
    from reportgen.config import Config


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
    mailing = send or dry_run
    with _noticed(config_file, dry_run) if mailing else nullcontext():
        from reportgen.pipeline.outputs import printing

        # With the summary archived, the run holds everything that is mailed.
        with printing([*formats, "summary"] if mailing else formats) as printer, progress_bar() as progress:
            from reportgen.config import load_config
            from reportgen.pipeline.build import build_run

            config = load_config(config_file)
            keep_numpy_lazy()
            if mailing:
                from reportgen.pipeline.send import prepare_delivery

                prepare_delivery(config, dry_run=dry_run)
            built = build_run(config, printer, out=out, as_of=as_of, progress=progress)

        from reportgen.render.terminal import verdict_lines

        digests = (f"SHA-256 of {name}: {digest}" for name, digest in built.pdf_digests.items())
        say(*verdict_lines(built.report), "", *digests, *map(short, built.files.values()))
        complain(*(f"Warning: {warning}" for warning in built.warnings))
    if mailing and not _delivered(built.folder, config, dry_run):
        raise SystemExit(Exit.UNDELIVERED)
    if not built.report.requirements_met:
        raise SystemExit(Exit.ATTENTION)


@contextmanager
def _noticed(config_file: Path, dry_run: bool) -> Iterator[None]:
    """Tell `on_failure` of any failure but Ctrl-C, which someone is there to see."""
    try:
        yield
    except (Exception, KeyboardInterrupt) as error:
        stopped = stopping_signal(error)
        if stopped == signal.SIGINT:
            raise
        from reportgen.pipeline.send import notify_failure

        status = explain(error)
        cause = MachineError("The build was stopped.") if stopped else error
        complain(*notify_failure(config_file, cause, dry_run=dry_run))
        raise SystemExit(status) from None


def _delivered(run: Path, config: "Config", dry_run: bool) -> bool:
    """The report is stored by now, so whatever stops the mail means undelivered, not unbuilt."""
    from reportgen.pipeline.send import notify_failure, send_run

    try:
        delivery = send_run(run, config, dry_run=dry_run)
    except (ReportgenError, OSError) as error:
        complain(f"Error: {error}", f"The report is stored. To deliver it: reportgen send {short(run)}")
    else:
        say(*delivery.lines)
        if delivery.complete:
            return True
    complain(*notify_failure(config.file or {}, None, dry_run=dry_run))
    return False
