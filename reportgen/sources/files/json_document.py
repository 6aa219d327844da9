"""JSON that is not a row an object: id to label, a list for each column, or one list."""

import json
import re
from collections import Counter
from contextlib import suppress
from functools import partial
from typing import Any

from reportgen.errors import DataError
from reportgen.sources.files.file_parts import FilePart, Request
from reportgen.sources.files.frames import bundle_part, frame_part
from reportgen.sources.files.header import names_held
from reportgen.sources.files.text import BLOCK, TextFile
from reportgen.sources.files.values import VALUE

MAX_CHARACTERS = 200_000_000
_MAY_BE_ONE = re.compile(r"\{|\[(?!\s*(?:null\s*,\s*)*[{\]])")


def document_part(text: TextFile, request: Request) -> FilePart | None:
    """None for rows of objects, and for faults, which their reader names."""
    document = _document(text)
    if isinstance(document, list):
        return frame_part(request, {VALUE: document}, text.name)
    if not document:
        return None
    types = set(map(type, document.values()))
    lists = (
        {key: value for key, value in document.items() if isinstance(value, list)} if list in types else {}
    )
    by_id = VALUE in request.names and VALUE not in document
    if not by_id and names_held(list(document), request.names):
        return bundle_part(request, lists, text.name) if names_held(list(lists), request.names) else None
    if not by_id and any(len(values) > len(document) for values in lists.values()):
        return bundle_part(request, lists, text.name)
    if dict in types:
        return None
    return frame_part(request, {"key": list(document), VALUE: list(document.values())}, text.name)


def _document(text: TextFile) -> Any:
    if {".jsonl", ".ndjson"} & set(text.file.suffixes):
        return None
    decoder = json.JSONDecoder(object_pairs_hook=partial(_without_repeats, text.name))
    with text.open() as stream:
        content = stream.read(BLOCK).removeprefix("\ufeff").lstrip()
        if not _MAY_BE_ONE.match(content):
            return None
        with suppress(ValueError, RecursionError):
            if content[decoder.raw_decode(content)[1] :].strip():
                return None
        content += stream.read(MAX_CHARACTERS + 1 - len(content))
    if len(content) > MAX_CHARACTERS:
        raise DataError(
            f"{text.name} is over the limit of {MAX_CHARACTERS:,} characters for JSON that is read whole. "
            "Save it as JSON Lines, with the suffix .jsonl."
        )
    try:
        return decoder.decode(content)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            return None
        raise DataError(f"{text.name}, line {error.lineno} is truncated or is not JSON.") from None
    except (ValueError, RecursionError):
        return None


def _without_repeats(name: str, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise DataError(f"{name} has an object with the same key twice: {key[:60]!r}.")
    return found
