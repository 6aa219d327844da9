"""What the engine's strict CSV reader cannot take is put right in a copy.

Its lenient mode is no way out: it drops extra fields, and lets an open quote swallow the rows below.
"""

import re
from collections.abc import Iterator

import numpy as np

from reportgen.sources.files.layout import TextLayout
from reportgen.sources.files.text import BLOCK, MAX_LINE_BYTES, TextFile

_LF, _CR = b"\n\r"


def untouched_line_end(text: TextFile, layout: TextLayout) -> bytes | None:
    """The one line end of a file that can be read where it is; None if it needs a copy."""
    if layout.is_arff or not text.is_plain or not _top_is_simple(layout):
        return None
    clutter = _Clutter(layout)
    with text.file.reading(), text.file.path.open("rb") as stream:
        block = b"".join(stream.readline(MAX_LINE_BYTES) for _ in layout.top)
        end = b"\r\n" if block.endswith(b"\r\n") else b"\n"
        if not _ends_evenly(block, end):
            return None
        while block := stream.read(BLOCK):
            rest = stream.readline(MAX_LINE_BYTES)
            block += rest
            if len(rest) == MAX_LINE_BYTES or not _ends_evenly(block, end) or clutter.is_in(block):
                return None
    return end


def tidy_blocks(text: TextFile, layout: TextLayout) -> Iterator[bytes]:
    """The lines below the header in UTF-8. Clutter becomes empty lines, so each line keeps its number."""
    return map(_Clutter(layout).remove, text.blocks(skip=len(layout.top)))


def _top_is_simple(layout: TextLayout) -> bool:
    """The engine skips rows, not lines: where quotes make them differ, it loses data without a word."""
    separator = re.escape(layout.dialect.separator)
    cell = f'(?:"[^"{separator}]*+"|[^"{separator}]*+)'
    return all(re.fullmatch(f"{cell}(?:{separator}{cell})*+\n?", line) for line in layout.top)


def _ends_evenly(block: bytes, end: bytes) -> bool:
    if end == b"\n":
        return _CR not in block
    codes = np.frombuffer(block, np.uint8)
    return block[0] != _LF and block[-1] != _CR and np.array_equal(codes[:-1] == _CR, codes[1:] == _LF)


class _Clutter:
    """Lines that are not rows: spaces, and the header again where files were joined end to end."""

    def __init__(self, layout: TextLayout) -> None:
        self._spaces = b" " if layout.dialect.separator == "\t" else b" \t"
        patterns = [b"[" + self._spaces + b"]+"]
        self._header = layout.header.encode() if layout.header_may_recur else b""
        if self._header:
            patterns.append(b"(?:\xef\xbb\xbf)?" + re.escape(self._header))
            # One byte is found many times faster than several, so the rarest is looked for first.
            self._rarest = min(set(self._header), key=layout.sample.encode().count)
        self._pattern = re.compile(b"\n(?:" + b"|".join(patterns) + b")(?=\r?\n|\\Z)")

    def is_in(self, block: bytes) -> bool:
        return self._may_be_in(block) and self._pattern.search(b"\n" + block) is not None

    def remove(self, block: bytes) -> bytes:
        if not self._may_be_in(block):
            return block
        breaks = b"\n" * (1 + self._header.count(b"\n"))
        return self._pattern.sub(lambda line: breaks[: line[0].count(b"\n")], b"\n" + block)[1:]

    def _may_be_in(self, block: bytes) -> bool:
        if self._header and self._rarest in block and self._header in block:
            return True
        if not any(space in block for space in self._spaces):
            return False
        codes = np.frombuffer(block, np.uint8)
        starts = codes[:-1] == _LF
        return block[0] in self._spaces or any(
            (starts & (codes[1:] == space)).any() for space in self._spaces if space in block
        )
