"""ARFF, as Weka and OpenML write it: the columns declared one a line, then rows parted by commas."""

import re
from collections.abc import Iterator
from contextlib import closing
from itertools import islice

from reportgen.errors import DataError
from reportgen.sources.files.layout import Dialect, TextLayout
from reportgen.sources.files.text import TextFile

_MAX_HEADER_LINES = 20_000
_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"\s*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(relational\b)?", re.IGNORECASE)
_DATA = re.compile(r"\s*@data\b", re.IGNORECASE)
_ESCAPE = re.compile(r"\\(.)")
# A comment; a quoted value; a weight or a sparse row; a bare value; a comma; a quote that is not closed.
_TOKEN = re.compile(rf"""%.*|{_QUOTED}|\{{[^}}]*\}}?|[^\s,%'"{{][^\s,%{{]*|,|['"]""")
_PLAIN_CELL = r"""(?:[^\s,%'"{]*+|'[^'\\\n?][^'\\\n]*+')"""
_OTHER_LINE = re.compile(rf"^(?!{_PLAIN_CELL}(?:, ?{_PLAIN_CELL})*$).+", re.MULTILINE)
_SPECIAL = b" \t%'\"{"


def arff_layout(text: TextFile) -> TextLayout:
    top = []
    with closing(text.lines()) as lines:
        for line in islice(lines, _MAX_HEADER_LINES):
            top.append(line)
            if _DATA.match(line):
                break
    attributes = [found for found in map(_ATTRIBUTE.match, top) if found]
    if not attributes or not _DATA.match(top[-1]):
        raise DataError(f"{text.name} is not a whole ARFF file: it needs @attribute lines, then @data.")
    if any(found[2] for found in attributes):
        raise DataError(f"{text.name} has a relational attribute. Save it without that, or as CSV.")
    names = tuple(_unquoted(found[1]) for found in attributes)
    return TextLayout(Dialect(",", "'", "'"), names, tuple(top), is_arff=True)


def plain_rows(text: TextFile, layout: TextLayout) -> Iterator[bytes]:
    """Rewrite the rows as CSV in single quotes. A comment leaves an empty line, so none is renumbered."""
    first = len(layout.top) + 1
    for block in text.blocks(skip=len(layout.top)):
        if any(character in block for character in _SPECIAL):
            yield _rewritten(block.decode(), len(layout.names), text.name, first).encode()
        else:
            yield block
        first += block.count(b"\n")


def _rewritten(lines: str, width: int, name: str, first: int) -> str:
    def row(line: re.Match[str]) -> str:
        try:
            return _as_csv(line[0], width)
        except ValueError as cause:
            number = first + lines.count("\n", 0, line.start())
            raise DataError(f"{name}, line {number} {cause}") from None

    return _OTHER_LINE.sub(row, lines)


def _as_csv(line: str, width: int) -> str:
    """Part the values at white space, as Weka does, if that fills the row; otherwise at commas alone."""
    tokens = [token for token in _TOKEN.findall(line) if not token.startswith("%")]
    if not tokens:
        return ""
    if tokens[0].startswith("{"):
        raise ValueError("is sparse ARFF. Save the file as plain ARFF, or as CSV.")
    if tokens[-1].startswith("{"):
        raise ValueError(
            f"gives its row the weight {tokens[-1][:20]}, which is not read. Save the weights as an "
            "attribute, and name it under count or weight."
        )
    if "'" in tokens or '"' in tokens:
        raise ValueError("has a quote that is not closed.")
    cells = [[token] for token in tokens if token != ","]
    if len(cells) != width:
        cells = [[]]
        for token in tokens:
            if token == ",":
                cells.append([])
            else:
                cells[-1].append(token)
    return ",".join(map(_as_cell, cells))


def _as_cell(tokens: list[str]) -> str:
    if tokens == ["?"]:
        return "?"
    value = " ".join(map(_unquoted, tokens))
    # The space tells a quoted ? from a missing value, and is trimmed when the cell is read.
    return "'" + value.replace("'", "''") + " '"


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return _ESCAPE.sub(lambda escaped: " " if escaped[1] in "nrt" else escaped[1], token[1:-1])
