"""What the renderer and its worker send each other, pickled."""

from datetime import datetime
from typing import NamedTuple

from reportgen.errors import MachineError


class Job(NamedTuple):
    html: str
    created: datetime | None  # None: only measure it
    attachments: dict[str, bytes]
    trial: bool = False  # no PDF is wanted if page one spills


Boxes = dict[str, tuple[float, float]]  # by id: the top and bottom on its page, in millimetres


class Pdf(NamedTuple):
    content: bytes
    pages: int
    warnings: tuple[str, ...] = ()
    """What WeasyPrint could not honour, such as an unknown CSS property."""


class UndrawableError(MachineError):
    """No font has these characters."""

    characters: frozenset[str]
