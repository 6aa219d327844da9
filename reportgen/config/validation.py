"""Plain data to a Config, with every problem found in one go."""

from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from reportgen.config.model import Config
from reportgen.config.problems import KeyPath, Problem, nearest, suggest
from reportgen.config.rules import broken_rules

_ROUNDS = 8
_WORDING = {
    "int_parsing": "is not a whole number",
    "int_type": "is not a whole number",
    "float_parsing": "is not a number; write one like 0.8",
    "float_type": "is not a number",
    "finite_number": "is not a finite number",
    "bool_parsing": "is neither true nor false",
    "string_type": "should be text; quote it if it starts with { or [",
    "string_too_short": "is empty",
    "too_short": "is empty",
    "string_too_long": "is longer than {max_length} characters",
    "dict_type": "should be a mapping of key: value",
    "model_type": "should be a mapping of key: value",
    "tuple_type": "should be a list",
    "greater_than": "must be above {gt:g}",
    "greater_than_equal": "must be at least {ge:g}",
    "less_than": "must be below {lt:g}",
    "less_than_equal": "must be at most {le:g}",
    "literal_error": "is not one of {expected}",
    "value_error": "{error}",
}


def validate(data: dict[str, Any]) -> tuple[Config | None, list[Problem]]:
    """Take out what is refused and try again, so that the rules between keys are checked as well."""
    problems: list[Problem] = []
    refused: list[KeyPath] = []
    for _ in range(_ROUNDS):
        try:
            config = Config.model_validate(data)
        except ValidationError as error:
            # Last first, so that taking out a list item does not move one that is still to come.
            for detail in reversed(error.errors(include_url=False)):
                problems.extend(_take_out(detail, data, refused))
            if "classes" not in data or not data.get("datasets"):
                break
        else:
            return config, problems + [p for p in broken_rules(config) if not _follows(p, refused)]
    return None, problems


def _follows(problem: Problem, refused: list[KeyPath]) -> bool:
    return any(
        path[-1] in problem.involves or problem.path[: len(path)] == path or path[:-1] == problem.path
        for path in refused
        if path
    )


def _take_out(detail: ErrorDetails, data: dict[str, Any], refused: list[KeyPath]) -> Iterator[Problem]:
    path, parent = _trace(detail["loc"], data)
    key = detail["loc"][-1] if detail["loc"] else ""
    if detail["type"] == "extra_forbidden":
        keys = _keys_at(detail["loc"][:-1])
        yield Problem(path, f"unknown key. {suggest(str(key), keys)}")
        if parent is not None and path[-1] == key:
            value = parent.pop(key)
            if meant := nearest(str(key), keys):
                parent.setdefault(meant, value)
        return
    if detail["type"] == "missing":
        misspelt = any(nearest(given, [str(key)]) for given in detail["input"])
        if misspelt or key in detail["input"]:
            return
        problem = Problem((*path, key), "is required.")
    else:
        problem = Problem(path, _message(detail))
    if not any(earlier[: len(path)] == path and _is_gone(earlier, problem, detail) for earlier in refused):
        yield problem
    if parent is not None:
        refused.append(path)
        # A list item is blanked rather than removed where later ones would be reported under a wrong number.
        if isinstance(parent, list) and path[0] == "requirements":
            parent[path[-1]] = {}  # type: ignore[call-overload]
        else:
            del parent[path[-1]]


def _is_gone(earlier: KeyPath, problem: Problem, detail: ErrorDetails) -> bool:
    """Whether a problem only arises because `earlier`, at or below it, was taken out."""
    return earlier == problem.path or (detail["type"] != "missing" and len(earlier) > len(problem.path))


def _message(detail: ErrorDetails) -> str:
    value = detail["input"]
    if value is None:
        return "has no value. Quote text that starts with #."
    wording = _WORDING.get(detail["type"])
    text = wording.format(**detail.get("ctx", {})) if wording else detail["msg"]
    # A secret typed in the wrong place must not reach a log.
    private = {"smtp", "database", "spark", "signature"} & set(detail["loc"]) and detail[
        "type"
    ] == "value_error"
    shown = f"{value[:60]!r} " if isinstance(value, str) and not private else ""
    return f"{shown}{text}."


def _trace(location: KeyPath, data: Any) -> tuple[KeyPath, Any]:
    """The part of pydantic's location that the user wrote, without the levels that a shorthand added."""
    path: list[str | int] = []
    parent = None
    for part in location:
        in_list = isinstance(data, list) and isinstance(part, int) and part < len(data)
        if in_list or (isinstance(data, dict) and part in data):
            path.append(part)
            parent, data = data, data[part]
    return tuple(path), parent


def _keys_at(location: KeyPath) -> list[str]:
    model: type[BaseModel] = Config
    for part in location:
        for name, field in model.model_fields.items():
            if part == (field.alias or name):
                model = next(_models_in(field.annotation), model)
                break
    return [field.alias or name for name, field in model.model_fields.items()]


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
