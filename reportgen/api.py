"""reportgen from Python."""

import os
import warnings
from collections.abc import Iterable, Mapping
from datetime import date
from html import escape
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from reportgen.config import ConfigSource, load_config
from reportgen.errors import ConfigError
from reportgen.formats import DEFAULT_FORMATS
from reportgen.pipeline.build import build_run, evaluate_config
from reportgen.pipeline.outputs import printing, within_limits, writer
from reportgen.pipeline.stored import open_report
from reportgen.render.view import View
from reportgen.report import Report, parse_report


class Result(Report, frozen=True, dict=True):
    """A Report that shows itself in a notebook and knows where its files are."""

    @property
    def files(self) -> dict[str, Path]:
        """By format. Empty if nothing was written."""
        return dict(vars(self).get("files", {}))

    @property
    def folder(self) -> Path | None:
        return next((path.parent for path in self.files.values()), None)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.to_json(), self.files)

    def __copy__(self) -> "Result":
        return _result(self, self.files)

    def __repr__(self) -> str:
        from reportgen.render.terminal import verdict_lines

        return "\n".join([*verdict_lines(self), *map(str, self.files.values())])

    def _repr_html_(self) -> str:
        with within_limits(self):  # it may have been loaded
            title, page = (
                escape(self.document.title or self.name),
                escape(writer("html")(View(self)).decode()),
            )
        # A frame keeps the report's styles and the notebook's apart.
        return (
            f'<iframe title="{title}" srcdoc="{page}" '
            'sandbox="allow-same-origin" style="width:100%;height:900px;border:0;background:#fff"></iframe>'
        )


def build(
    config: ConfigSource,
    data: Mapping[str, Any] | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    formats: str | Iterable[str] = DEFAULT_FORMATS,
    as_of: date | str | None = None,
) -> Result:
    """Build the report of a config, given as a path or as a mapping.

    `data` maps dataset names to frames, which stand in for those datasets' files. The files go into `out`,
    or else into a new folder of the config's archive; with `formats=()` nothing is written.
    Raises a ReportgenError if the config, the data or the machine is at fault. An open requirement raises
    nothing: see `requirements_met`.
    """
    if not isinstance(data, Mapping | None):
        raise ConfigError('data maps dataset names to frames, as in data={"validation": frame}.')
    day = _day(as_of)
    with printing(formats.split(",") if isinstance(formats, str) else formats) as printer:
        loaded = load_config(config)
        if not printer.formats:
            return _result(evaluate_config(loaded, as_of=day, frames=data), {})
        folder = None if out is None else Path(out).expanduser()
        built = build_run(loaded, printer, out=folder, as_of=day, frames=data)
    for warning in built.warnings:
        warnings.warn(warning, stacklevel=2)
    return _result(built.report, built.files)


def load(path: str | os.PathLike[str]) -> Result:
    """Open a stored report: a run folder, a report.json or a PDF."""
    stored = open_report(Path(path).expanduser())
    return _result(stored.report, stored.files)


def _result(report: Report, files: Mapping[str, Path]) -> Result:
    result = Result(**asdict(report))
    # Not a field, which would put local paths into the JSON.
    vars(result)["files"] = {kind: path.absolute() for kind, path in files.items()}
    return result


def _unpickled(content: bytes, files: Mapping[str, Path]) -> Result:
    return _result(parse_report(content, "The pickled report"), files)


def _day(value: date | str | None) -> date | None:
    if isinstance(value, date):
        return date(value.year, value.month, value.day)  # a datetime is a date too
    try:
        return None if value is None else date.fromisoformat(value)
    except (TypeError, ValueError):
        raise ConfigError(f"as_of: {value!r} is not a date like 2026-03-31.") from None
