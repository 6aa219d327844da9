"""A report to the bytes of its files. Light to import, since the PDF worker should start before all else."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from reportgen.errors import ConfigError
from reportgen.pipeline import DEFAULT_FORMATS, PDF_FORMATS

if TYPE_CHECKING:
    from reportgen.archive.signing import Signer
    from reportgen.render.pdf import PdfRenderer
    from reportgen.report import Report

CONFIG_ATTACHMENT = "config.yaml"
TYPESETTING_SECONDS = 30


@dataclass(frozen=True)
class Printer:
    formats: frozenset[str]
    pdf: "PdfRenderer | None"

    def files(self, report: "Report", signer: "Signer | None" = None) -> dict[str, bytes]:
        """report.json is always among them: every other file is made from it."""
        from reportgen.archive.manifest import FILE_NAMES, REPORT

        files = {REPORT: report.to_json()}
        if self.formats <= {"json"}:
            return files
        from reportgen.render.html import render_html

        def add_html() -> None:
            if "html" in self.formats and FILE_NAMES["html"] not in files:
                files[FILE_NAMES["html"]] = render_html(report).encode()

        for kind in sorted(self.formats.intersection(PDF_FORMATS)):
            assert self.pdf
            content = print_pdf(self.pdf, report, summary=kind == "summary", meanwhile=add_html)
            files[FILE_NAMES[kind]] = signer.sign(content) if signer else content
        add_html()
        return files

    def rendered_by(self) -> dict[str, str]:
        """What made the pages of `files`, for the manifest."""
        from reportgen.fingerprint import page_makers

        return {} if self.formats <= {"json"} else page_makers() | (self.pdf.libraries if self.pdf else {})

    def refuse_without_pango(self) -> None:
        """Ask the worker now, rather than after a long scan, unless its libraries are plainly there."""
        if self.pdf is None:
            return
        import ctypes

        try:
            for library in ("libpangoft2-1.0.so.0", "libharfbuzz-subset.so.0"):
                ctypes.CDLL(library)
        except OSError:
            from reportgen.pipeline.clock import now

            self.pdf.render('<html lang="en"><title>Test</title></html>', created=now())


@contextmanager
def printing(formats: Iterable[str]) -> Iterator[Printer]:
    """Enter it first: WeasyPrint then loads in its own process while the data is read."""
    chosen = frozenset(formats)
    if unknown := sorted(chosen.difference(DEFAULT_FORMATS, PDF_FORMATS)):
        raise ConfigError(f"{unknown[0]!r} is not a format; choose from pdf, html, json and summary.")
    with ExitStack() as stack:
        renderer = None
        if chosen.intersection(PDF_FORMATS):
            from reportgen.render.pdf import PdfRenderer

            renderer = stack.enter_context(PdfRenderer())
        yield Printer(chosen, renderer)


def print_pdf(
    renderer: "PdfRenderer",
    report: "Report",
    *,
    summary: bool,
    meanwhile: Callable[[], object] = lambda: None,
) -> bytes:
    from reportgen.archive.manifest import REPORT
    from reportgen.render.pdf.pages import print_pages

    attachments = {REPORT: report.to_json(), CONFIG_ATTACHMENT: config_attachment(report)}
    typeset = partial(renderer.render, created=report.created, attachments=attachments, meanwhile=meanwhile)
    return print_pages(report, typeset, summary=summary).content


@contextmanager
def within_limits(report: "Report", renderer: "PdfRenderer | None" = None) -> Iterator[None]:
    """Render a stored report in here: it may come from anyone."""
    from reportgen.render.confined import confining_templates

    # A report that is long in its own right, and not by its templates' doing, is given longer.
    seconds = TYPESETTING_SECONDS * min(1 + len(report.to_json()) / 1_000_000, 5)
    with confining_templates(), renderer.limited(seconds) if renderer else nullcontext():
        yield


def config_attachment(report: "Report") -> bytes:
    import yaml

    return yaml.safe_dump(report.config, sort_keys=False, allow_unicode=True).encode()
