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
    firsts = by_period(own[0] for own in editions.values())
    replaced = superseded(firsts)
    return [
        Listed(
            first.manifest.summary,
            standing(archive, own[-1]),
            [(entry.name, list(entry.manifest.outputs)) for entry in own],
            first.manifest.model,
            first.name in replaced,
            first.manifest.comparison_key == newest.comparison_key,
        )
        for first in firsts
        for own in [editions[edition_of(first.name).original]]
    ]
