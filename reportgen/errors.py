"""Faults of the config, the data or the machine. Any other exception is a bug in reportgen."""

from typing import NamedTuple


class Problem(NamedTuple):
    message: str
    key: str | None = None  # of the config, such as requirements[1].min
    file: str | None = None
    line: int | None = None


class ReportgenError(Exception):
    """The message names the cause and, where there is one, the remedy."""

    def __init__(self, message: str, *problems: Problem) -> None:
        super().__init__(message)
        self.problems = problems or (Problem(message),)


class ConfigError(ReportgenError):
    """The config cannot be used as written."""


class DataError(ReportgenError):
    """The data cannot be counted without guessing."""


class MachineError(ReportgenError):
    """Something the run needs is missing or out of reach: a library, a font, a server, disk space."""


def missing_extra(task: str, extra: str) -> MachineError:
    return MachineError(
        f"{task} needs the extra '{extra}'. In reportgen's clone, run: pip install '.[{extra}]'"
    )
