"""Everything that could stop a build, tried without writing anything."""

from collections.abc import Callable
from datetime import date

from reportgen.archive.files import refuse_unwritable
from reportgen.config import Config
from reportgen.errors import ReportgenError
from reportgen.pipeline.build import Progress, archive_folder, evaluate_config, signer_of
from reportgen.report import Report


def check_config(config: Config, as_of: date | None, progress: Progress | None) -> tuple[Report, list[str]]:
    """The report, and what this machine lacks: a config is often checked where its secrets are not."""
    from reportgen.pipeline.send import prepare_delivery

    archive = archive_folder(config)
    report = evaluate_config(config, as_of=as_of, progress=progress)
    if report.document.templates:
        from reportgen.render.html import render_html

        render_html(report)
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
