"""Where the packaged templates are, and which languages and profiles they hold."""

from importlib import import_module
from pathlib import Path

TEMPLATES = Path(import_module("reportgen.templates").__path__[0])


def languages() -> list[str]:
    return sorted(path.stem for path in (TEMPLATES / "locales").glob("*.yaml"))


def profiles() -> list[str]:
    return sorted(path.stem for path in (TEMPLATES / "profiles").glob("*.yaml"))
