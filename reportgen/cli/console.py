"""Lines for the terminal or the log, and the exit statuses."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from enum import IntEnum
from pathlib import Path

import click

# Control characters but the line feed, the marks that reorder a line, and undecodable bytes of file names.
_UNSAFE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Exit(IntEnum):
    BUG = 1
    REFUSED = 2
    ATTENTION = 3
    UNDELIVERED = 4


def printable(text: str) -> str:
    """Users' text, with what a terminal would obey spelt out instead."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def say(*lines: str) -> None:
    _write(lines, err=False)


def complain(*lines: str) -> None:
    _write(lines, err=True)


def _write(lines: Iterable[str], *, err: bool) -> None:
    # A closed pipe or a full log must neither stop a delivery nor change the exit status.
    with suppress(OSError):
        for line in lines:
            click.echo(printable(line), err=err)


def short(path: Path) -> str:
    """Relative to the working directory if it lies below it."""
    return str(path).removeprefix(f"{Path.cwd()}{os.sep}")
