"""Where an engine is. An address may hold a secret, so no message shows it."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote

from reportgen.config.shareable import shareable_path
from reportgen.errors import ConfigError, DataError

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_CREDENTIALS = re.compile(r"://[^/:@\s]*:(\S*)@|(?:password|token|secret)\w*=([^&;\s]+)", re.IGNORECASE)


@dataclass(frozen=True)
class Address:
    url: str = field(repr=False)
    key: str  # in the config

    @classmethod
    def read(cls, written: str, key: str) -> "Address":
        def value(found: re.Match[str]) -> str:
            if not (text := os.environ.get(found[1], "").strip("\r\n")):
                raise ConfigError(f"{key} needs the environment variable {found[1]}, which is not set.")
            is_password = written[: found.start()].endswith(":") and written[found.end() :].startswith("@")
            return quote(text, safe="") if is_password else text

        return cls(_VARIABLE.sub(value, written).strip(), key)

    @property
    def scheme(self) -> str:
        """Without the driver that SQLAlchemy's URLs may name, as in postgresql+psycopg."""
        return self.url.partition("://")[0].partition("+")[0].lower()

    def file(self, folder: Path) -> Path:
        """Three slashes start a path relative to the config, and four an absolute one."""
        written = self.url.partition(":///")[2].partition("?")[0]
        if not written:
            raise ConfigError(f"{self.key} must name a file, as in {self.scheme}:///data/predictions.db.")
        if not (path := folder / Path(written).expanduser()).is_file():
            raise DataError(f"{self.key}: there is no file {shareable_path(written)}.")
        return path

    def hide(self, message: str) -> str:
        """An engine's message without the credentials of this address, or of any other that it quotes."""
        secrets = {
            secret for found in _CREDENTIALS.findall(f"{self.url} {message}") for secret in found if secret
        }
        for secret in sorted(secrets | set(map(unquote, secrets)), key=len, reverse=True):
            message = message.replace(secret, "***")
        return message
