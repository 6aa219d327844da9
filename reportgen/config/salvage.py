"""What a notice of failure needs from a config that may be broken elsewhere."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from reportgen.config.email import Email
from reportgen.config.load import MAX_BYTES, ConfigSource
from reportgen.config.yaml_tree import parse_yaml
from reportgen.errors import ConfigError
from reportgen.resources import languages

_KEYS = ("title", "model", "language", "email")


class EmailPart(NamedTuple):
    email: Email
    title: str
    language: str
    folder: Path


def load_email_part(source: ConfigSource) -> EmailPart | None:
    """None when the config has no mail settings; a ConfigError when they cannot be used."""
    if isinstance(source, Mapping):
        data, name, folder = source, "report", Path.cwd()
    else:
        file = Path(source).absolute()
        data, name, folder = _salvage(file), file.stem, file.parent
    if data.get("email") is None:
        return None
    try:
        email = Email.model_validate(data["email"])
    except ValidationError:
        raise ConfigError("the config's email part is not valid.") from None
    model = data.get("model")
    title = data.get("title") or (model.get("name") if isinstance(model, Mapping) else None)
    language = data.get("language")
    return EmailPart(
        email,
        title if title and isinstance(title, str) else name,
        str(language) if language in languages() else "en",
        folder,
    )


def _salvage(file: Path) -> dict[str, Any]:
    try:
        with file.open(encoding="utf-8-sig", errors="replace") as stream:
            text = stream.read(MAX_BYTES)
    except OSError:
        return {}
    whole = _parsed(text)
    if whole is not None:
        return whole
    # After a syntax error, each key is read alone: from its line to the next that is not indented.
    data: dict[str, Any] = {}
    for key in _KEYS:
        if block := re.search(rf"^{key}:.*(\n+[ \t#].*)*", text, re.MULTILINE):
            data |= _parsed(block[0]) or {key: {}}
    return data


def _parsed(text: str) -> dict[str, Any] | None:
    try:
        tree = parse_yaml(text, "")
    except ConfigError:
        return None
    if not isinstance(tree.data, dict):
        return None
    # A key given twice leaves it open who was meant.
    return tree.data | {str(problem.path[0]): {} for problem in tree.problems}
