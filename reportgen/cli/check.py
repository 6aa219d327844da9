"""`reportgen check`."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import click

from reportgen.cli.console import complain, say
from reportgen.cli.options import PATH, as_of_option
from reportgen.cli.progress import progress_bar
from reportgen.cli.startup import keep_numpy_lazy

if TYPE_CHECKING:
    from reportgen.report.dataset_result import DatasetResult

_MERGES_SHOWN = 10


@click.command()
@click.argument("config_file", metavar="CONFIG", type=PATH)
@as_of_option
def check(config_file: Path, as_of: date | None) -> None:
    """Validate the config and its data; write nothing."""
    from reportgen.config import load_config
    from reportgen.pipeline.build import check_config

    keep_numpy_lazy()
    with progress_bar() as progress:
        report, warnings = check_config(load_config(config_file), as_of, progress)
    for name, dataset in report.datasets.items():
        say(*_row_account(name, dataset))
    say(f"{config_file} and its data are valid.")
    complain(*(f"Warning: {warning}" for warning in warnings))


def _row_account(name: str, dataset: "DatasetResult") -> Iterator[str]:
    rows, source = dataset.rows, dataset.source
    days = f", from {source.window[0]} to {source.window[1]}" if source.window else ""
    yield f"{name}: {rows.evaluated:,} of {rows.read or rows.evaluated:,} cases evaluated{days}"
    for reason, cases in (rows.excluded or {}).items():
        yield f"  left out, {reason.replace('_', ' ')}: {cases:,}"
    for merge in source.merges[:_MERGES_SHOWN]:
        yield f"  {merge.spelling!r} in {merge.column} read as {merge.class_!r}: {merge.cases:,}"
    if more := source.merges[_MERGES_SHOWN:]:
        yield f"  and {len(more):,} more spellings"
