"""A column's name as a path into JSON, such as response.choices[0].message.content."""

import re
from collections.abc import Iterator, Sequence

from reportgen.sources.sql import literal

Step = str | int  # a key, or an index from 0; a negative index counts from the end

_STEP = re.compile(r"\.([^.\[\]]+)|\[(-?[0-9]{1,9})\]")
_STEPS = re.compile(f"(?:{_STEP.pattern})+")


def splits(name: str) -> Iterator[tuple[str, list[Step]]]:
    """Yield each reading of a name as a column and the steps into it, the longest column name first."""
    for start in reversed(list(re.finditer(r"[.\[]", name))):
        root, rest = name[: start.start()], name[start.start() :].rstrip()
        if root and _STEPS.fullmatch(rest):
            yield root, [key or int(index) for key, index in _STEP.findall(rest)]


def json_sql(cell: str, steps: Sequence[Step]) -> str:
    """Follow the steps through JSON text. Each parses anew, so a string that holds JSON is entered too."""
    for step in steps:
        path = pointer(step) if isinstance(step, str) else f"'$[{step}]'"
        cell = f"try(json_extract_string({cell}, {path}))"
    return f"nullif({cell}, '')"


def struct_sql(cell: str, steps: Sequence[Step]) -> str:
    """Follow the steps through the engine's structs and lists, whose items count from 1."""
    for step in steps:
        if isinstance(step, str):
            cell += f"[{literal(step)}]"
        else:
            cell += f"[{step + 1 if step >= 0 else step}]"
    return cell


def pointer(key: str) -> str:
    """Write the JSON Pointer to an object's key, as SQL."""
    return literal("/" + key.replace("~", "~0").replace("/", "~1"))
