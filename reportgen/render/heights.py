"""How tall the parts of page one will be, in millimetres: the style sheet's figures, rounded up.

Laying the page out twice would double the time to a PDF. Tests hold these estimates to the real layout.
"""

import unicodedata
from collections.abc import Sequence
from math import ceil

from reportgen.render.findings import Remark
from reportgen.render.measures import Confusion, Matrix, MeasureRow
from reportgen.render.requirements import RequirementLine
from reportgen.render.verdict import Conclusion
from reportgen.render.words import plain

PAGE = {"A4": 262, "Letter": 244}
HEADING, NOTE, QUADRANTS = 12.5, 6.0, 39.0
_TABLE_HEAD, _PADDING, _LINE = 5.6, 2.0, 4.3


def _width(char: str) -> float:
    if unicodedata.east_asian_width(char) in "WF":
        return 2.3
    return 1.35 if char.isupper() or char > "\u036f" else 1


def _lines(text: str, letters: float) -> int:
    """How many lines `text` takes where `letters` average ones fit."""
    return max(1, ceil(sum(map(_width, plain(text))) / letters))


def _table(lines: Sequence[int]) -> float:
    return _TABLE_HEAD + sum(_PADDING + _LINE * count for count in lines)


def header(title: str, subtitle: Sequence[str], *, logo: bool) -> float:
    share = 0.72 if logo else 1
    return 5 + 9 * _lines(title, 46 * share) + 4.8 * _lines("   ".join(subtitle), 112 * share)


def verdict(conclusion: Conclusion) -> float:
    return 15 + 6.4 * _lines(conclusion.headline, 68) + 4.9 * _lines(conclusion.body, 104)


def measures(rows: Sequence[MeasureRow], letters: int = 62) -> float:
    room = letters - max((len(row.figure.cases) + len(row.figure.interval) for row in rows), default=0)
    return _table([_lines(row.name + row.note, max(room, 16)) for row in rows])


def picture(rows_of_marks: int | None) -> float:
    return HEADING + 11 + (19 if rows_of_marks is None else 5 + 3.3 * rows_of_marks)


def matrix(shown: Matrix) -> float:
    return 12 + 6.6 * len(shown.rows)


def confusions(rows: Sequence[Confusion], *, wide: bool) -> float:
    letters = 48 if wide else 17
    return _table([max(_lines(row.actual, letters), _lines(row.predicted, letters)) for row in rows])


def requirements(lines: Sequence[RequirementLine]) -> float:
    return _table([_lines(line.declared, 32) for line in lines])


def remark(one: Remark) -> float:
    return _PADDING + _LINE * max(_lines(one.text, 100), _lines(one.title, 27))
