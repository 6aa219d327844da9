"""A file or a mapping to a Config, or one error that lists everything wrong with it."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from reportgen.config.keys import Objection, refusal, refusal_at
from reportgen.config.portfolio import Portfolio, portfolio_rules
from reportgen.config.root import Config, broken_rules
from reportgen.config.validation import Root, validate
from reportgen.config.yaml_tree import MAX_DEPTH, Tree, parse_yaml
from reportgen.errors import ConfigError

MAX_BYTES = 1_000_000

ConfigSource = str | os.PathLike[str] | Mapping[str, Any]


def load_config(source: ConfigSource) -> Config:
    config = load_config_or_portfolio(source)
    if isinstance(config, Portfolio):
        raise ConfigError(
            f"{config.own.file.name if config.own.file else 'The config'} is a portfolio, not one model. "
            "A portfolio is built by the command `reportgen build`, and cannot list another."
        )
    return config


def load_config_or_portfolio(source: ConfigSource) -> Config | Portfolio:
    if isinstance(source, Mapping):
        file, origin, tree = None, "the config", Tree(_as_typed(source))
        content = json.dumps(tree.data).encode()
    else:
        file, origin = Path(source).absolute(), str(source)
        content = read_limited(file, origin)
        tree = parse_yaml(decode_text(content, origin), origin)
    if not isinstance(tree.data, dict):
        raise ConfigError(f"{origin} is not a config: it needs classes and datasets. See `reportgen init`.")
    digest = hashlib.sha256(content).hexdigest()
    if "models" in tree.data and "datasets" not in tree.data:
        portfolio = _validated(tree, origin, Portfolio, portfolio_rules)
        portfolio.settle_at(file, digest)
        return portfolio
    _read_class_file(tree, file.parent if file else Path.cwd())
    config = _validated(tree, origin, Config, broken_rules)
    config._file, config._sha256 = file, digest
    return config


def _validated(
    tree: Tree, origin: str, root: type[Root], rules: Callable[[Root], Iterator[Objection]]
) -> Root:
    config, problems = validate(tree.data, root, rules)
    if config is None or problems or tree.problems:
        known = {problem.path for problem in tree.problems if problem.path == ("classes",)}
        problems = tree.problems + [problem for problem in problems if problem.path not in known]
        raise refusal(problems, origin, tree.lines)
    return config


def read_limited(file: Path, origin: str, limit: int = MAX_BYTES) -> bytes:
    """`origin` names the file in errors."""
    try:
        with file.open("rb") as stream:
            content = stream.read(limit + 1)
    except OSError as error:
        raise ConfigError(f"{origin} cannot be read: {error.strerror}.") from None
    except ValueError:
        raise ConfigError(f"{origin!r} is not a file name.") from None
    if len(content) > limit:
        raise ConfigError(f"{origin} is over the limit of {limit:,} bytes.")
    return content


def decode_text(content: bytes, origin: str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise refusal_at(origin, line, "the encoding is not UTF-8. Save the file as UTF-8.") from None


def _read_class_file(tree: Tree, folder: Path) -> None:
    name = tree.data.get("classes")
    if not isinstance(name, str):
        return
    try:
        text = decode_text(read_limited(folder / Path(name).expanduser(), name), name)
    except ConfigError as error:
        tree.problems.append(Objection(("classes",), f"is a list like [a, b], or a file, and {error}"))
    else:
        tree.data["classes"] = [line.strip() for line in text.splitlines() if line.strip()]


def _as_typed(value: Any, depth: int = 0) -> Any:
    """Python values as they would be typed in YAML, so that both go through the same validation."""
    if depth > MAX_DEPTH:
        raise ConfigError(f"The config is nested over {MAX_DEPTH} levels deep.")
    if isinstance(value, Mapping):
        return {str(key): _as_typed(item, depth + 1) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [_as_typed(item, depth + 1) for item in value]
    return None if value is None else str(value)
