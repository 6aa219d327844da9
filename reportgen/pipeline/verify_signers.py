"""Who signed a PDF, and does that vouch for it?"""

from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

from reportgen.archive.remark import Remark, differs, holds, unchecked
from reportgen.archive.signing import SignatureCheck, check_signatures
from reportgen.archive.stored_pdf import StoredPdf
from reportgen.errors import DataError, MachineError
from reportgen.report import Report


def check_signers(
    pdf: StoredPdf, report: Report, trust_roots: Sequence[Path]
) -> Generator[Remark, None, bool]:
    """Returns whether a given root vouches for every byte."""
    remarks = list(_remarks(pdf, report, trust_roots))
    yield from remarks
    return bool(trust_roots) and not any(remark.outcome == "differs" for remark in remarks)


def _remarks(pdf: StoredPdf, report: Report, trust_roots: Sequence[Path]) -> Iterator[Remark]:
    try:
        signatures = check_signatures(pdf.content, trust_roots)
    except DataError as error:
        yield differs(str(error))
        return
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
        elif fault := _distrust(signature, report):
            yield differs(f"{pdf.origin} is signed by {signature.signer}, {fault}.")
        else:
            yield holds(f"{pdf.origin} is signed by {signature.signer}, whom a given root vouches for.")
            expired = " The certificate has expired since." if signature.expired else ""
            yield unchecked(f"The time of signing, and whether the certificate was revoked.{expired}")


def _distrust(signature: SignatureCheck, report: Report) -> str | None:
    if not signature.trusted:
        return "whom no given root vouches for"
    if not signature.for_documents:
        return "whose certificate is not meant for signing documents"
    # The chain is checked at this time, so an early date would bring an expired certificate back to life.
    if signature.signed_at and signature.signed_at.timestamp() < report.created.timestamp():
        return (
            f"but dated {signature.signed_at.isoformat(' ')}, "
            f"before the report was created ({report.created.isoformat(' ')})"
        )
    return None
