"""Which code this is. The version cannot tell, since rules and pages also change between releases."""

import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from reportgen.resources import TEMPLATES
from reportgen.version import VERSION

_TEMPLATE_SUFFIXES = (".html", ".css", ".svg", ".txt", ".yaml")


@cache
def code_fingerprint() -> str:
    """Of the sources and templates: the same for a clone and its wheel, whatever the line ends."""
    digest = hashlib.sha256()
    for root, suffixes in ((Path(__file__).parent, (".py",)), (TEMPLATES, _TEMPLATE_SUFFIXES)):
        for path in _files(root, suffixes):
            digest.update(path.name.encode() + b"\0" + path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:12]


def made_by_this_code(versions: Mapping[str, str]) -> bool:
    """`versions` are a report's. They are its own claim, so False must never excuse a fault."""
    return (versions.get("reportgen"), versions.get("code")) == (VERSION, code_fingerprint())


def _files(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    found = []
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        # Only in a wheel do the templates lie within the package.
        if path.name.startswith(".") or path.name in ("__pycache__", TEMPLATES.name):
            continue
        if path.suffix in suffixes:
            found.append(path)
        elif path.is_dir():
            found += _files(path, suffixes)
    return found
