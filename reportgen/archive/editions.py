"""Which run stands for which: a review makes an edition of a run, and a rebuild supersedes it."""

from collections.abc import Hashable, Iterable
from datetime import date
from itertools import takewhile

from reportgen.archive.manifest import Manifest, edition_of
from reportgen.archive.run import Run
from reportgen.archive.store import Archive, Entry
from reportgen.errors import DataError
from reportgen.report.standing import Standing, standing_of


def period_end(entry: Entry) -> date:
    summary = entry.manifest.summary
    return summary.window[1] if summary.window else summary.as_of


def by_period(entries: Iterable[Entry]) -> list[Entry]:
    """Oldest first."""
    return sorted(entries, key=lambda entry: (period_end(entry), entry.chain.number))


def originals(archive: Archive) -> list[Entry]:
    """The intact runs that are no editions."""
    return by_period(entry for entry in archive.intact() if not edition_of(entry.name).number)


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
    latest = {(entry.manifest.model, subject(entry.manifest)): entry.name for entry in named}
    return {entry.name for entry in named} - set(latest.values())


def newest_edition_name(archive: Archive, run: str) -> str:
    """Even if it is damaged or gone."""
    editions = map(edition_of, archive.known() | {run})
    return max(edition for edition in editions if edition.original == edition_of(run).original).name


def successor(archive: Archive, run: str) -> str | None:
    """What now stands for the run's period, if that is a later edition or a later run."""
    own = next((entry for entry in archive.entries if entry.name == run), None)
    repeats = of_period(originals(archive), own.manifest) if own else []
    newest = newest_edition_name(archive, repeats[-1] if repeats else run)
    return None if newest == run else newest


def rejection_before(archive: Archive, run: str) -> str | None:
    """The latest edition of an earlier run, if it is a rejection: building again does not answer that."""
    earlier = takewhile(
        lambda entry: edition_of(entry.name).original != edition_of(run).original, archive.entries
    )
    runs = {entry.name for entry in earlier}
    editions = [
        entry
        for entry in archive.entries
        if edition_of(entry.name).number and edition_of(entry.name).original in runs
    ]
    last = editions[-1].manifest.standing if editions else None
    return editions[-1].name if last and last.decision == "rejected" else None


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
