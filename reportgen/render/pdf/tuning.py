"""Time saved in the worker without changing a byte of its output."""

import re
from datetime import UTC, datetime
from functools import cache

import pyphen
import tinyhtml5.inputstream

from reportgen.render.pdf.messages import Job

# Rendered while the parent is still reading the data, it loads what WeasyPrint loads on first use.
REHEARSAL = Job(
    '<html lang="en"><h1>A</h1><table><tr><td>1</table><svg><path d="M0 0h1"/><text>1</text></svg>',
    datetime.fromtimestamp(0, UTC),
    {"report.json": b"{}"},
)


class _Patterns(dict[tuple[frozenset[str], bool], re.Pattern[str]]):
    def __missing__(self, key: tuple[frozenset[str], bool]) -> re.Pattern[str]:
        characters, opposite = key
        self[key] = re.compile(f"[{'' if opposite else '^'}{re.escape(''.join(characters))}]+")
        return self[key]


def cache_repeated_work() -> None:
    # tinyhtml5 2.1 files its patterns under the wrong key, so it builds one anew for each token.
    tinyhtml5.inputstream.characters_until_regex = _Patterns()
    # Called for each line of text, and each call goes through all of Pyphen's dictionaries.
    pyphen.language_fallback = cache(pyphen.language_fallback)
