"""Which earlier runs a report is compared with."""

from reportgen.archive.editions import originals, subject
from reportgen.archive.manifest import Manifest, describe_run, is_summary_of, model_identity
from reportgen.archive.run import Run
from reportgen.archive.store import Archive, Entry
from reportgen.compute.compare.shift import shift
from reportgen.errors import DataError
from reportgen.report import Report
from reportgen.report.earlier_runs import History

TREND_RUNS = 24


def find_history(report: Report, archive: Archive, model: str | None) -> tuple[History | None, list[str]]:
    """The history, and the names of the runs that were found damaged and left out of it.

    `model` is as in the manifest.
    """
    names = {entry.name for entry in archive.intact()}
    damaged = archive.unreadable + [entry.name for entry in archive.entries if entry.name not in names]
    current = describe_run(report, {}, None)
    candidates = [
        entry
        for entry in originals(archive)
        if _precedes(entry.manifest, current, report.lead_name) and _same_model(archive, entry, model)
    ]
    while earlier := _without_repeats(candidates):
        last = earlier[-1]
        if before := _stored_report(archive, last):
            was, now = before.lead.source, report.lead.source
            shown = earlier[-TREND_RUNS:]
            first = _stored_report(archive, shown[0]) if shown[1:] else None
            history = History(
                runs=[entry.manifest.summary for entry in shown],
                since_first=shift(first.lead, report.lead, report.level) if first else None,
                change=shift(before.lead, report.lead, report.level),
                same_data=now.window is None
                and was.tally_sha256 == now.tally_sha256
                and [file.sha256 for file in was.files] == [file.sha256 for file in now.files],
            )
            return history, damaged
        damaged.append(last.name)
        candidates = [entry for entry in candidates if entry is not last]
    return None, damaged


def _same_model(archive: Archive, entry: Entry, model: str | None) -> bool:
    """A config file has its archive to itself. Mappings share one, so only a name can link their runs."""
    if model and entry.manifest.model is None:  # 0.1.0 named no model in the manifest
        stored = _stored_report(archive, entry)
        return stored is not None and model_identity(stored) == model
    return model != "" and entry.manifest.model == model


def _precedes(run: Manifest, current: Manifest, lead: str) -> bool:
    """By the days covered, not the day built, so that a back-filled month never follows a later one."""
    if run.comparison_key != current.comparison_key or lead not in run.inputs:
        return False
    if run.summary.window and current.summary.window:
        return run.summary.window[1] < current.summary.window[1]
    return run.summary.as_of <= current.summary.as_of and subject(run) != subject(current)


def _without_repeats(entries: list[Entry]) -> list[Entry]:
    latest = {subject(entry.manifest): entry for entry in entries}
    return [entry for entry in entries if entry is latest[subject(entry.manifest)]]


def _stored_report(archive: Archive, entry: Entry) -> Report | None:
    try:
        report = Run(archive.folder / entry.name, entry.manifest).report()
    except DataError:
        return None
    return report if is_summary_of(report, entry.manifest.summary) else None
