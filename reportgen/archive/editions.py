"""Which run stands for which: a review makes an edition of a run, and a rebuild supersedes it."""

from collections.abc import Hashable, Iterable
from datetime import date

from reportgen.archive.manifest import Manifest, edition_of, is_summary_of, model_identity
from reportgen.archive.run import Run
from reportgen.archive.store import Archive, Entry
from reportgen.errors import DataError
from reportgen.report import Report
from reportgen.report.earlier_runs import RunSummary
from reportgen.report.reviews import RecordedReview
from reportgen.report.standing import Standing, standing_of


def period_end(run: RunSummary | RecordedReview) -> date:
    return run.window[1] if run.window else run.as_of


def by_period(entries: Iterable[Entry]) -> list[Entry]:
    """Oldest first."""
    return sorted(entries, key=lambda entry: (period_end(entry.manifest.summary), entry.chain.number))


def originals(archive: Archive) -> list[Entry]:
    """The intact runs that are no editions."""
    return by_period(entry for entry in archive.intact() if not edition_of(entry.name).number)


def stored_report(archive: Archive, entry: Entry) -> Report | None:
    """Return a run's report, or None if it is damaged."""
    try:
        report = Run(archive.folder / entry.name, entry.manifest).report()
    except DataError:
        return None
    return report if is_summary_of(report, entry.manifest.summary) else None


def is_of_model(archive: Archive, entry: Entry, model: str | None) -> bool:
    """A config file has its archive to itself. Mappings share one, so only a name can link their runs."""
    if model and entry.manifest.model is None:  # 0.1.0 named no model in the manifest
        stored = stored_report(archive, entry)
        return stored is not None and model_identity(stored) == model
    return model != "" and entry.manifest.model == model


def source_keys(entries: Iterable[Entry], coming: str | None = None) -> dict[str, str | None]:
    """Map each of `entries`, which are no editions, to the key of its database.

    A run that recorded none, as none did before 0.4.0, is taken to be of the next database that was
    recorded. `coming` is that of a run that is about to be added.
    """
    keys, key = {}, coming
    for entry in sorted(entries, key=lambda entry: entry.chain.number, reverse=True):
        key = entry.manifest.source_key or key
        keys[entry.name] = key
    return keys


def of_source(entries: list[Entry], key: str | None) -> list[Entry]:
    """Keep the runs that were read from the database with this key."""
    keys = source_keys(entries, key)
    return [entry for entry in entries if keys[entry.name] == key]


def subject(manifest: Manifest) -> Hashable:
    """Equal for a run and its repeat."""
    counts = next((inputs.tally_sha256 for inputs in manifest.inputs.values()), None)
    return manifest.summary.window or (manifest.summary.as_of, counts)


def _period(manifest: Manifest) -> Hashable:
    return manifest.summary.window or manifest.summary.as_of


def of_period(entries: Iterable[Entry], manifest: Manifest) -> list[str]:
    """The names of those that cover the same window or, without one, the same day."""
    return [entry.name for entry in entries if _period(entry.manifest) == _period(manifest)]


def superseded(entries: list[Entry]) -> set[str]:
    """Those that were built again. Nothing shows that two unnamed mappings are one model."""
    named = [entry for entry in entries if entry.manifest.model != ""]
    keys = source_keys(named)
    latest = {
        (entry.manifest.model, keys[entry.name], subject(entry.manifest)): entry.name for entry in named
    }
    return {entry.name for entry in named} - set(latest.values())


def newest_edition_name(archive: Archive, run: str) -> str:
    """Even if it is damaged or gone."""
    editions = map(edition_of, archive.known() | {run})
    return max(edition for edition in editions if edition.original == edition_of(run).original).name


def successor(archive: Archive, run: str) -> str | None:
    """What now stands for the run's period, if that is a later edition or a later run."""
    own = next((entry for entry in archive.entries if entry.name == run), None)
    runs = originals(archive)
    alike = of_source(runs, source_keys(runs).get(edition_of(run).original))
    repeats = of_period(alike, own.manifest) if own else []
    newest = newest_edition_name(archive, repeats[-1] if repeats else run)
    return None if newest == run else newest


def newest_edition(archive: Archive, run: str) -> Run:
    """Raises rather than fall back on an earlier one, which lacks a review."""
    name = newest_edition_name(archive, run)
    entry = next((entry for entry in archive.intact() if entry.name == name), None)
    if entry is None:
        raise DataError(
            f"{archive.folder / name} is damaged or gone. Restore it: `reportgen verify` says more."
        )
    newest = Run(archive.folder / name, entry.manifest)
    for file in entry.manifest.outputs:
        newest.file(file)
    return newest


def standing(archive: Archive, entry: Entry) -> Standing | None:
    """Manifests before 0.3.0 lack it, so their report is read. None if that is damaged."""
    try:
        return entry.manifest.standing or standing_of(
            Run(archive.folder / entry.name, entry.manifest).stored()
        )
    except DataError:
        return None
