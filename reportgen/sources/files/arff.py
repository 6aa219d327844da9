"""ARFF, as Weka and OpenML write it: the columns declared one a line, then rows parted by commas."""

import re
from contextlib import closing
from itertools import islice

from reportgen.errors import DataError
from reportgen.sources.files.header import SAMPLE_ROWS
from reportgen.sources.files.layout import Dialect, TextLayout
from reportgen.sources.files.text import TextFile

_MAX_HEADER_LINES = 20_000
_ATTRIBUTE = re.compile(r"""\s*@attribute\s+(?:'((?:\\.|[^'\\])*)'|"((?:\\.|[^"\\])*)"|([^\s{]+))""", re.I)
_DATA = re.compile(r"\s*@data\b", re.IGNORECASE)
_OPENING_QUOTE = re.compile(r"""(?:^|[,{])\s*(['"])""")


def arff_layout(text: TextFile) -> TextLayout:
    top = []
    with closing(text.lines()) as lines:
        for line in islice(lines, _MAX_HEADER_LINES):
            top.append(line)
            if _DATA.match(line):
                break
        rows = [line for line in islice(lines, SAMPLE_ROWS) if not line.lstrip().startswith("%")]
    attributes = [found for found in map(_ATTRIBUTE.match, top) if found]
    if not attributes or not _DATA.match(top[-1]):
        raise DataError(f"{text.name} is not a whole ARFF file: it needs @attribute lines, then @data.")
    if any(row.lstrip().startswith("{") for row in rows):
        raise DataError(f"{text.name} is sparse ARFF. Save it as plain ARFF, or as CSV.")
    names = tuple(re.sub(r"\\(.)", r"\1", "".join(found.groups(""))) for found in attributes)
    quotes = map(_OPENING_QUOTE.search, [*rows, *(found.string for found in attributes)])
    quote = next((found[1] for found in quotes if found), "'")
    return TextLayout(Dialect(",", "\\", quote), names, tuple(top), is_arff=True)
