"""Does a PDF show what it carries, and who signed it?"""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

import yaml

from reportgen.archive.manifest import REPORT
from reportgen.archive.remark import Remark, differs, holds, unchecked
from reportgen.archive.signing import check_signatures
from reportgen.archive.stored_pdf import StoredPdf
from reportgen.errors import DataError, MachineError, ReportgenError
from reportgen.pipeline.outputs import CONFIG_ATTACHMENT, print_pdf
from reportgen.render.html import render_html
from reportgen.render.pdf import PdfRenderer
from reportgen.report import Report
from reportgen.version import VERSION


def check_attachments(pdf: StoredPdf, report: Report) -> Iterator[Remark]:
    if pdf.report() != report:
        yield differs(f"{pdf.origin} carries another {REPORT} than the run holds.")
    try:
        same = yaml.safe_load(pdf.attachment(CONFIG_ATTACHMENT)) == report.config
    except (DataError, yaml.YAMLError, RecursionError):
        same = False
    if not same:
        yield differs(f"{CONFIG_ATTACHMENT} in {pdf.origin} is missing, or is not the config in {REPORT}.")


def check_pages(pdf: StoredPdf, report: Report, renderer: PdfRenderer) -> Iterator[Remark]:
    """Render the report again and compare."""
    if report.document.templates:
        yield unchecked("The author's own templates, which replace parts of the pages and may say anything.")
    for page in dict.fromkeys(pdf.annotated_pages()):
        yield differs(f"Page {page} of {pdf.origin} has an annotation laid over it.")
    try:
        # A full report that is cut down to its sections may have one page too.
        for summary in (True, False) if pdf.pages == 1 else (False,):
            again = StoredPdf(print_pdf(renderer, report, summary=summary), pdf.origin)
            if again.content == pdf.content:
                yield holds(f"{pdf.origin} is, byte for byte, what its {REPORT} renders to.")
                return
            pages = enumerate(zip_longest(pdf.page_texts(), again.page_texts()), 1)
            if not (changed := [number for number, (shown, due) in pages if shown != due]):
                yield holds(f"Every page of {pdf.origin} has the text that its {REPORT} renders to.")
                yield unchecked(f"The drawings in {pdf.origin}, or whether one covers any text.")
                return
    except DataError:
        raise
    except ReportgenError as error:
        yield unchecked(f"The pages of {pdf.origin}, which cannot be rendered here. {error}")
        return
    other_typesetter = pdf.producer.startswith("WeasyPrint") and pdf.producer != again.producer
    if other_typesetter or not _by_this_release(report):
        yield _other_release(pdf.origin, report, pdf.producer)
    else:
        yield differs(f"Page {changed[0]} of {pdf.origin} does not say what its {REPORT} says.")


def check_html(html: bytes, name: str, report: Report) -> Iterator[Remark]:
    if html == render_html(report).encode():
        yield holds(f"{name} is, byte for byte, what {REPORT} renders to.")
    elif _by_this_release(report):
        yield differs(f"{name} is not what {REPORT} renders to.")
    else:
        yield _other_release(name, report)


def _by_this_release(report: Report) -> bool:
    return report.versions.get("reportgen") == VERSION


def _other_release(name: str, report: Report, *others: str) -> Remark:
    makers = " and ".join([f"reportgen {report.versions.get('reportgen')}", *others])
    return unchecked(
        f"The pages of {name}: they are not as rendered here, but name other releases ({makers}). "
        "Verify with those, or compare by eye with the result of `reportgen render`."
    )


def check_signers(pdf: StoredPdf, trust_roots: Sequence[Path]) -> Iterator[Remark]:
    try:
        signatures = check_signatures(pdf.content, trust_roots)
    except MachineError as error:
        if trust_roots:
            raise
        yield unchecked(f"The signature of {pdf.origin}. {error}")
        return
    if not signatures and trust_roots:
        yield differs(f"{pdf.origin} is not signed.")
    elif not signatures:
        yield unchecked(f"Who made {pdf.origin}: it is not signed.")
    elif not signatures[-1].covers_whole_file:
        yield differs(f"{pdf.origin} was added to after it was signed.")
    for signature in signatures:
        if not signature.intact:
            yield differs(f"{pdf.origin} was changed after it was signed.")
        elif not trust_roots:
            yield holds(f"The signed part of {pdf.origin} is unchanged.")
            yield unchecked(
                f"That the signer of {pdf.origin} really is {signature.signer}: give --trust-root."
            )
        elif not signature.trusted:
            yield differs(f"{pdf.origin} is signed by {signature.signer}, whom no given root vouches for.")
        else:
            yield holds(f"{pdf.origin} is signed by {signature.signer}, whom a given root vouches for.")
            expired = " The certificate has expired since." if signature.expired else ""
            yield unchecked(f"The time of signing, and whether the certificate was revoked.{expired}")
