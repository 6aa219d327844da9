"""Which class a value in a label column stands for."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches

from reportgen.datasets.spelling import fold, meaning, tidy

# From the strictest reading to the loosest: the first that finds a class decides.
_READINGS: tuple[Callable[[str], object], ...] = (str, tidy, fold, meaning)


class Labels:
    def __init__(
        self, classes: Mapping[str, Sequence[str]], values: Mapping[str, str], missing: Sequence[str] = ()
    ) -> None:
        """`values` are one column's own spellings, and win over those of the classes."""
        self._missing = {meaning(value) for value in missing}
        self.names = list(classes)
        index = {name: at for at, name in enumerate(classes)}
        own = {spelling: index[name] for spelling, name in values.items()}
        shared = {spelling: index[name] for name, others in classes.items() for spelling in (name, *others)}
        self.declared = shared | own
        self._known: list[dict[object, set[int]]] = []
        for reading in _READINGS:
            known: dict[object, set[int]] = {}
            for spellings in (shared, own):
                found = defaultdict(set)
                for spelling, at in spellings.items():
                    found[reading(spelling)].add(at)
                known |= found
            self._known.append(known)

    def candidates(self, value: str) -> list[int]:
        """The classes that a value could be; it is a label only if there is exactly one."""
        for reading, known in zip(_READINGS, self._known, strict=True):
            if found := known.get(reading(value)):
                return sorted(found)
        return []

    def is_missing(self, value: str | None) -> bool:
        return not tidy(value or "") or meaning(value or "") in self._missing

    def nearest(self, value: str) -> str | None:
        folded = {fold(spelling): at for spelling, at in self.declared.items()}
        close = get_close_matches(fold(value)[:200], folded, n=1, cutoff=0.5)
        return self.names[folded[close[0]]] if close else None
