"""What an archive's index lists."""

from reportgen.archive.editions import by_period, standing, superseded
from reportgen.archive.manifest import Manifest, edition_of
from reportgen.archive.store import Archive, Entry
from reportgen.render.index import Listed


def listing(archive: Archive, newest: Manifest) -> list[Listed]:
    """As the archive will be once it holds `newest`."""
    assert newest.chain
    entries = [*archive.intact(), Entry(newest.summary.run, newest, newest.chain, "")]
    editions: dict[str, list[Entry]] = {}
    for entry in entries:
        editions.setdefault(edition_of(entry.name).original, []).append(entry)
    lost = archive.known() - {entry.name for entry in entries}
    incomplete = {edition_of(name).original for name in lost}  # what is left may lack a rejection
    firsts = by_period(own[0] for own in editions.values())
    replaced = superseded(firsts)

    def listed(first: Entry) -> Listed:
        original, manifest = edition_of(first.name).original, first.manifest
        return Listed(
            manifest.summary,
            None if original in incomplete else standing(archive, editions[original][-1]),
            [(entry.name, list(entry.manifest.outputs)) for entry in editions[original]],
            manifest.model,
            first.name in replaced,
            manifest.comparison_key == newest.comparison_key,
        )

    return list(map(listed, firsts))
