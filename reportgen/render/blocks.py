"""What sections are made of, and writers lay out.

Text is plain unless it is `Markup`, which holds no tag but <b> and <bdi>. A `kind` is a hint for the
look, which a writer may ignore.
"""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from reportgen.render.svg import Drawing
from reportgen.report.document import Logo
from reportgen.report.record import Metric


class Cell(NamedTuple):
    text: str = ""
    metric: Metric | None = None  # the number that the text shows, with its interval
    aside: str = ""  # fainter, after the text
    under: str = ""  # smaller, below it
    strong: bool = False
    kind: str = ""  # muted; a requirement's status; for a column's head, plot or optional
    drawing: Drawing | None = None
    markdown: str = ""  # the user's, in place of text
    link: str = ""  # to a section
    fill: str = ""  # a colour
    span: int = 1


Content = str | Cell | list[Cell]  # a list has one cell a line


def lines(content: Content) -> list[Cell]:
    return content if isinstance(content, list) else [content if isinstance(content, Cell) else Cell(content)]


class Heading(NamedTuple):
    text: str
    level: Literal[2, 3] = 3
    anchor: str = ""


class Text(NamedTuple):
    text: str
    # A "trimmed" note says which rows a table leaves out, and goes with them.
    kind: Literal["", "lead-in", "note", "trimmed", "dataset", "subhead"] = ""


class Prose(NamedTuple):
    markdown: str


class Masthead(NamedTuple):
    eyebrow: str
    title: str
    subtitle: str
    logo: Logo | None
    logo_name: str


class Callout(NamedTuple):
    headline: str
    body: str
    tone: Literal["good", "neutral", "warning"]


class Facts(NamedTuple):
    rows: Sequence[tuple[Content, Content]]  # a name and its value
    kind: str = "facts"
    key: str = ""  # by which its rows are measured


class Table(NamedTuple):
    head: Sequence[str | Cell]
    rows: Sequence[Sequence[Content]]
    words: int = 1  # so many columns are words, and the rest are figures
    kind: str = ""
    key: str = ""
    title: str = ""  # unless the heading above it will do
    # If paper has room for some rows only, what gives all of them.
    every_row: Callable[[], Sequence[Sequence[Content]]] | None = None


class Matrix(NamedTuple):
    head: Sequence[Cell]
    rows: Sequence[tuple[Cell, Sequence[Cell]]]
    axes: tuple[str, str] | None = None  # of the rows and the columns, unless their heads say it
    kind: str = ""


class Chart(NamedTuple):
    title: str
    caption: str
    drawing: Drawing  # its title is the text alternative
    series: dict[str, Sequence[tuple[float | str, float]]] = {}  # noqa: RUF012


class Pictogram(NamedTuple):
    title: Cell
    classes: Sequence[Cell]  # each with its drawing
    marks: bool  # one a case, and not bars


class Legend(NamedTuple):
    entries: Sequence[Cell]
    note: str


class Contents(NamedTuple):
    title: str
    entries: Sequence[Cell]


class Columns(NamedTuple):
    columns: Sequence[Sequence["Block"]]
    kind: Literal["", "narrow", "full"] = ""  # of the first


class Box(NamedTuple):
    blocks: Sequence["Block"]
    kind: Literal["", "whole"] = "whole"  # kept on one page
    key: str = ""


class Slot(NamedTuple):
    """What a user's template of this name replaces."""

    name: str
    blocks: Sequence["Block"]


Block = (
    Heading
    | Text
    | Prose
    | Masthead
    | Callout
    | Facts
    | Table
    | Matrix
    | Chart
    | Pictogram
    | Legend
    | Contents
    | Columns
    | Box
    | Slot
)


def in_pairs(charts: Sequence[Chart]) -> list[Columns]:
    return [Columns([[chart] for chart in charts[at : at + 2]]) for at in range(0, len(charts), 2)]
