"""Jinja, with every value treated as text unless the code has marked it up."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined, TemplateError

from reportgen.errors import ConfigError
from reportgen.render.markdown import markdown
from reportgen.render.words import plain, user_text
from reportgen.resources import TEMPLATES
from reportgen.version import VERSION


def _configured(kind: type[Environment], **options: Any) -> Environment:
    environment = kind(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=user_text,
        **options,
    )
    environment.filters |= {
        "markdown": markdown,
        "plain": plain,
        "metric_name": lambda name, words: words(f"metrics.{name}.name"),
    }
    environment.tests["shown"] = lambda name, view: view.shows(name)
    return environment


@cache
def packaged() -> Environment:
    # Compiling the templates takes longer than filling them, so Jinja keeps their bytecode.
    bytecode = FileSystemBytecodeCache(pattern=f"reportgen-{VERSION}-%s.cache")
    return _configured(Environment, loader=FileSystemLoader(TEMPLATES), bytecode_cache=bytecode)


def fill_block(name: str, source: str, context: dict[str, Any]) -> str:
    """In a sandbox, since the source travels in report.json. `confined` bounds its time and memory."""
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    try:
        return _configured(ImmutableSandboxedEnvironment).from_string(source).render(context)
    except (TemplateError, TypeError, ValueError, LookupError, ArithmeticError, RecursionError) as error:
        line = f", line {error.lineno}" if hasattr(error, "lineno") else ""
        raise ConfigError(f"document.templates: {name}.html{line}: {error}") from None


BLOCK_FILLER: ContextVar[Callable[[str, str, dict[str, Any]], str]] = ContextVar(
    "block_filler", default=fill_block
)


def render_users_block(name: str, source: str, context: dict[str, Any]) -> str:
    return BLOCK_FILLER.get()(name, source, context)
