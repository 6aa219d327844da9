"""One thing that `verify` checked, could not check, or found to differ."""

from typing import Literal, NamedTuple


class Remark(NamedTuple):
    outcome: Literal["holds", "unchecked", "unproven", "differs"]
    text: str
    run: str | None = None  # set within an archive


def holds(text: str) -> Remark:
    return Remark("holds", text)


def unchecked(text: str) -> Remark:
    return Remark("unchecked", text)


def unproven(text: str) -> Remark:
    """Pages that nothing vouches for. Unlike what is merely unchecked, they keep a report from passing."""
    return Remark("unproven", text)


def differs(text: str, run: str | None = None) -> Remark:
    return Remark("differs", text, run)
