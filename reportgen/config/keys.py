"""What all parts of the config share, and how what is wrong with one is told."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Annotated, NamedTuple

from pydantic import BaseModel, ConfigDict, Field


class Keys(BaseModel):
    """A mapping in the config. Scalars arrive as the text that was typed; each field decides its type."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )


Text = Annotated[str, Field(min_length=1)]


KeyPath = tuple[str | int, ...]
MOST_SHOWN = 40
NO_VALUE = "has no value. Quote text that starts with #."


class Problem(NamedTuple):
    path: KeyPath
    message: str
    # Keys that the message is about. If one of them was itself refused, this problem only follows from that.
    involves: tuple[str, ...] = ()


def nearest(word: str, options: Iterable[str]) -> str | None:
    folded = {option.casefold(): option for option in options}
    matches = get_close_matches(word.casefold()[:100], folded, n=1)
    return folded[matches[0]] if matches else None


def suggest(word: str, options: Iterable[str]) -> str:
    """The nearest valid word, or failing that the first few."""
    options = list(options)
    if match := nearest(word, options):
        return f"Did you mean {match!r}?"
    if not options:
        return "There are none."
    return f"Choose from: {', '.join(options[:30])}{', …' if len(options) > 30 else ''}."


def describe_problems(problems: list[Problem], origin: str, lines: dict[KeyPath, int]) -> str:
    def line(path: KeyPath) -> int:
        return next((lines[path[:end]] for end in range(len(path), -1, -1) if path[:end] in lines), 0)

    ordered = sorted(dict.fromkeys(problems), key=lambda problem: line(problem.path))
    told = [f"{origin} has {len(ordered)} problem{'s' if len(ordered) > 1 else ''}:"]
    for path, message, _ in ordered[:MOST_SHOWN]:
        place = f"{origin}:{line(path)}: " if line(path) else ""
        key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part[:60]}" for part in path)
        told.append(f"  {place}{key.removeprefix('.') or 'config'}: {message}")
    if len(ordered) > MOST_SHOWN:
        told.append(f"  and {len(ordered) - MOST_SHOWN} more")
    return "\n".join(told)
