"""Arguments that several commands take."""

from datetime import date
from pathlib import Path

import click

from reportgen.formats import DEFAULT_FORMATS, format_list

PATH = click.Path(path_type=Path, readable=False)


def _formats(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> list[str]:
    return [name.strip().lower() for value in values for name in value.split(",")] or list(DEFAULT_FORMATS)


def _day(ctx: click.Context, param: click.Parameter, value: str | None) -> date | None:
    try:
        return None if value is None else date.fromisoformat(value)
    except ValueError:
        raise click.BadParameter(f"{value!r} is not a date like 2026-03-31.") from None


format_option = click.option(
    "--format",
    "formats",
    multiple=True,
    callback=_formats,
    metavar="LIST",
    help=f"Any of {format_list(notes=True)}. Default: {','.join(DEFAULT_FORMATS)}.",
)
as_of_option = click.option(
    "--as-of",
    callback=_day,
    metavar="DATE",
    help="The day that windows and paths count from. Default: today.",
)
