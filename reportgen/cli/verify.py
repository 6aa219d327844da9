"""`reportgen verify`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from reportgen.cli.console import Exit, say
from reportgen.cli.options import PATH
from reportgen.cli.progress import progress_bar
from reportgen.cli.startup import keep_numpy_lazy

if TYPE_CHECKING:
    from reportgen.verify.observations import Observation

_HEADINGS = {
    "holds": "Checked",
    "unchecked": "Not checked",
    "unproven": "Could not be checked",
    "differs": "Differences",
}


def _digest(ctx: click.Context, param: click.Parameter, value: str | None) -> str | None:
    if value is not None and not re.fullmatch("[0-9a-fA-F]{64}", value):
        raise click.BadParameter(f"{value!r} is not a SHA-256, which has 64 hexadecimal digits.")
    return value and value.lower()


@click.command()
@click.argument("path", type=PATH)
@click.option("--config", "config_file", type=PATH, metavar="CONFIG", help="Also read the data again.")
@click.option(
    "--trust-root",
    "trust_roots",
    type=PATH,
    metavar="FILE",
    multiple=True,
    help="Require a signature that leads to this certificate. May be repeated.",
)
@click.option(
    "--sha256",
    "digest",
    callback=_digest,
    metavar="DIGEST",
    help="Require the SHA-256 that you kept: a PDF's, as `build` printed it, or a manifest's.",
)
def verify(path: Path, config_file: Path | None, trust_roots: tuple[Path, ...], digest: str | None) -> None:
    """Check a PDF, a report.json, a run folder or a whole archive."""
    keep_numpy_lazy()
    from reportgen.config import load_config
    from reportgen.verify.verifier import verify_path

    config = load_config(config_file) if config_file else None
    with progress_bar() as progress:
        remarks = verify_path(path, config, trust_roots, progress, digest)
    for outcome, heading in _HEADINGS.items():
        if lines := list(_grouped([remark for remark in remarks if remark.outcome == outcome])):
            say(f"{heading}:", *(f"  {line}" for line in lines), "")
    if differences := sum(remark.outcome == "differs" for remark in remarks):
        say(f"{differences} difference{'s' if differences > 1 else ''} found.")
        raise SystemExit(Exit.ATTENTION)
    if any(remark.outcome == "unproven" for remark in remarks):
        say("Not verified: the pages could not be checked.")
        raise SystemExit(Exit.ATTENTION)
    say("No difference found.")


def _grouped(remarks: "list[Observation]") -> Iterator[str]:
    """What goes for many runs is said once, but every run that differs is named."""
    runs: dict[str, list[str]] = {}
    for remark in remarks:
        if remark.run and remark.outcome == "differs":
            yield f"{remark.run}: {remark.text}"
        else:
            runs.setdefault(remark.text, []).extend([remark.run] if remark.run else [])
    for text, names in runs.items():
        distinct = list(dict.fromkeys(names))
        yield f"{len(distinct)} runs: {text}" if distinct[1:] else ": ".join([*distinct, text])
