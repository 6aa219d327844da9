"""A report to the bytes of its files."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from reportgen.archive.manifest import FILE_NAMES, REPORT
from reportgen.errors import ConfigError
from reportgen.report import Report

if TYPE_CHECKING:
    from reportgen.archive.signing import Signer
    from reportgen.render.pdf import PdfRenderer

CONFIG_ATTACHMENT = "config.yaml"
_PDFS = ("pdf", "summary")


@dataclass(frozen=True)
class Printer:
    formats: frozenset[str]
    pdf: "PdfRenderer | None"

    def files(self, report: Report, signer: "Signer | None" = None) -> dict[str, bytes]:
        """report.json is always among them: every other file is made from it."""
        files = {REPORT: report.to_json()}
        if self.formats == {"json"}:
            return files
        from reportgen.render.html import render_html, render_print

        if "html" in self.formats:
            files[FILE_NAMES["html"]] = render_html(report).encode()
        if self.pdf:
            attachments = {REPORT: files[REPORT], CONFIG_ATTACHMENT: config_yaml(report)}
            for kind in sorted(self.formats.intersection(_PDFS)):
                pages = render_print(report, summary=kind == "summary")
                content = self.pdf.render(pages, created=report.created, attachments=attachments).content
                files[FILE_NAMES[kind]] = signer.sign(content) if signer else content
        return files


@contextmanager
def printing(formats: Iterable[str]) -> Iterator[Printer]:
    """Enter it first: WeasyPrint then loads in its own process while the data is read."""
    chosen = frozenset(formats)
    if unknown := sorted(chosen - FILE_NAMES.keys()):
        raise ConfigError(f"{unknown[0]!r} is not a format; choose from {', '.join(FILE_NAMES)}.")
    with ExitStack() as stack:
        renderer = None
        if chosen.intersection(_PDFS):
            from reportgen.render.pdf import PdfRenderer

            renderer = stack.enter_context(PdfRenderer())
        yield Printer(chosen, renderer)


def config_yaml(report: Report) -> bytes:
    import yaml

    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    return yaml.dump(report.config, Dumper=dumper, sort_keys=False, allow_unicode=True).encode()
