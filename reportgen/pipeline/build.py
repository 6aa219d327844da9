"""A config to a stored run, or to a trial that writes nothing."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from reportgen.archive.durable import refuse_unwritable, refuse_url, sha256
from reportgen.archive.manifest import FILE_NAMES, model_identity
from reportgen.archive.out import refuse_out, write_out
from reportgen.archive.store import INDEX, extending
from reportgen.config import Config
from reportgen.errors import MachineError, ReportgenError
from reportgen.pipeline.clock import day_of, now
from reportgen.pipeline.outputs import Printer
from reportgen.report import Report

if TYPE_CHECKING:
    from reportgen.archive.signing import Signer

Progress = Callable[[str, float | None], None]


@dataclass(frozen=True)
class Built:
    report: Report
    folder: Path
    files: dict[str, Path]  # by format
    warnings: list[str] = field(default_factory=list)
    pdf_digests: dict[str, str] = field(default_factory=dict)  # SHA-256 by file name


def evaluate_config(
    config: Config,
    *,
    as_of: date | None = None,
    frames: Mapping[str, object] | None = None,
    progress: Progress | None = None,
) -> Report:
    """Read the data and judge it; write nothing."""
    from reportgen.pipeline.assemble import assemble

    created = now()
    return assemble(
        config, created=created, as_of=as_of or day_of(created), frames=frames or {}, progress=progress
    )


def build_run(
    config: Config,
    printer: Printer,
    *,
    out: Path | None = None,
    as_of: date | None = None,
    frames: Mapping[str, object] | None = None,
    progress: Progress | None = None,
) -> Built:
    if out is None:
        refuse_unwritable(archive_folder(config))
    else:
        refuse_out(out)
    signer = signer_of(config) if printer.pdf else None
    if any(dataset.counts is None for dataset in config.datasets.values()):
        printer.refuse_without_pango()
    report = evaluate_config(config, as_of=as_of, frames=frames, progress=progress)
    if progress:
        progress("Writing the report", None)
    if out is None:
        return _archive(report, config, archive_folder(config), printer, signer)
    files = printer.files(report, signer)
    write_out(out, report, files, printer.rendered_by(), config.sha256, config.file)
    return Built(report, out, paths_by_format(out, files), printer.warnings(), _pdf_digests(files))


def archive_folder(config: Config) -> Path:
    refuse_url(Path(config.output))
    return Path(os.path.realpath(config.resolve(config.output) / config.name))


def signer_of(config: Config) -> "Signer | None":
    signature = config.signature
    if signature is None:
        return None
    from reportgen.archive.signing import load_signer

    variable = signature.passphrase_env
    if variable and variable not in os.environ:
        raise MachineError(f"The variable {variable}, which signature.passphrase_env names, is not set.")
    passphrase = os.environ[variable] if variable else None
    return load_signer(config.resolve(signature.pkcs12), passphrase, signature.reason)


def paths_by_format(folder: Path, names: Mapping[str, object]) -> dict[str, Path]:
    return {kind: folder / name for kind, name in FILE_NAMES.items() if name in names}


def _pdf_digests(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: sha256(content) for name, content in files.items() if name.endswith(".pdf")}


def _archive(
    report: Report, config: Config, folder: Path, printer: Printer, signer: "Signer | None"
) -> Built:
    from reportgen.pipeline.assemble import with_findings
    from reportgen.pipeline.history import find_history
    from reportgen.render.index import render_index

    model = None if config.file else model_identity(report)
    with extending(folder) as archive:
        history, damaged = find_history(report, archive, model)
        report = with_findings(replace(report, history=history))
        files = printer.files(report, signer)
        manifest = archive.describe_next(report, files, config.sha256)
        manifest = replace(manifest, rendered_by=printer.rendered_by(), model=model)
        listed = [*(entry.manifest for entry in archive.intact()), manifest]
        index = render_index(report, [(run.summary, list(run.outputs), run.model) for run in listed])
        run = archive.add(manifest, files, index, config.file)
        warnings = (
            [] if archive.owns_index() else [f"{folder / INDEX} is not reportgen's and was left alone."]
        )
    if damaged:
        warnings.append(
            f"Damaged earlier runs were left out of the history: {', '.join(damaged[:3])}"
            f"{' and more' if damaged[3:] else ''}. Run `reportgen verify` on {folder}."
        )
    return Built(report, run, paths_by_format(run, files), warnings + printer.warnings(), _pdf_digests(files))


def check_config(config: Config, as_of: date | None, progress: Progress | None) -> tuple[Report, list[str]]:
    """The report, and what this machine lacks: a config is often checked where its secrets are not."""
    from reportgen.pipeline.send import prepare_delivery

    archive = archive_folder(config)
    report = evaluate_config(config, as_of=as_of, progress=progress)
    if report.document.templates:
        Printer(frozenset({"html"}), None).files(report)
    warnings = []
    attempts: tuple[tuple[str, Callable[[], object]], ...] = (
        ("Archiving", lambda: refuse_unwritable(archive)),
        ("Signing", lambda: signer_of(config)),
        ("Sending", lambda: prepare_delivery(config, dry_run=False) if config.email else None),
    )
    for task, attempt in attempts:
        try:
            attempt()
        except ReportgenError as error:
            warnings.append(f"{task} would fail here. {error}")
    return report, warnings
