"""What must hold between the keys of a dataset."""

from collections.abc import Iterable, Iterator

from reportgen.config.dataset import MAX_CASES, SCORE_KEYS, Answers, Dataset, LabelRef, slice_name
from reportgen.config.model import Config
from reportgen.config.problems import KeyPath, Problem, suggest
from reportgen.config.window import needs_window

_CELLS = ("tp", "fp", "fn", "tn")


def dataset_problems(dataset: Dataset, at: KeyPath, config: Config) -> Iterator[Problem]:
    given = {key for key in dataset.model_fields_set if getattr(dataset, key) is not None}
    if dataset.counts is not None:
        for key in sorted(given - {"counts", "description"}):
            yield Problem((*at, key), "needs rows, so it does not go with counts.")
        yield from _counts(dataset.counts, (*at, "counts"), config)
        return
    yield from _source(dataset, given, at)
    if dataset.actual is None:
        yield Problem(at, "needs actual, the column that holds the truth (or counts).", ("actual", "counts"))
    yield from _values(dataset.actual, (*at, "actual"), config)
    yield from _answers(dataset, at, config)
    for value in dataset.missing_values:
        if any(value in (name, *spellings) for name, spellings in config.classes.items()):
            yield Problem((*at, "missing_values"), f"{value!r} is also a class.")
    for name, challenger in dataset.challengers.items():
        if name == "baseline":
            yield Problem((*at, "challengers", name), "is the majority rule's name; choose another.")
        yield from _answers(challenger, (*at, "challengers", name), config)
    if dataset.date is None:
        for key in sorted(given & {"period", "window", "date_format", "timezone"}):
            yield Problem((*at, key), "needs date, the column that holds it.", ("date",))
    names = [slice_name(columns) for columns in dataset.slices]
    for index, name in enumerate(names):
        if name in names[:index]:
            yield Problem((*at, "slices", index), f"{name!r} is given twice.")


def _source(dataset: Dataset, given: set[str], at: KeyPath) -> Iterator[Problem]:
    """A dataset with no source at all is left for Python to pass a frame to."""
    if dataset.database and dataset.spark:
        yield Problem(at, "has both database and spark; keep one.")
    elif dataset.database or dataset.spark:
        ways = ("table", "query") if dataset.database else ("path", "table", "query")
        if len(given & {"path", "table", "query"}) != 1 or not given & set(ways):
            yield Problem(at, f"needs exactly one of {', '.join(ways)}.", ways)
        for key in sorted(given & {"sheet", "join"}):
            yield Problem((*at, key), "is for local files. On an engine, write a query.")
    else:
        for key in sorted(given & {"table", "query"}):
            yield Problem((*at, key), "needs database or spark.", ("database", "spark"))
    for place, source in ((at, dataset), ((*at, "join"), dataset.join)):
        if source and source.path and dataset.window is None and needs_window(source.path):
            yield Problem((*place, "path"), "uses {from} or {to}, which need a window.", ("window",))


def _counts(counts: dict[str, int | dict[str, int]], at: KeyPath, config: Config) -> Iterator[Problem]:
    rows = {actual: row for actual, row in counts.items() if isinstance(row, dict)}
    if rows and len(rows) < len(counts):
        yield Problem(at, "mixes two forms; write tp, fp, fn and tn, or actual: {predicted: count}.")
    elif rows:
        yield from _known_classes(rows, at, config)
        for actual, row in rows.items():
            yield from _known_classes(row, (*at, actual), config)
    elif len(config.classes) > 2:
        yield Problem(at, "with more than two classes is written actual: {predicted: count}.")
    else:
        for key in counts:
            if key not in _CELLS:
                yield Problem((*at, key), f"unknown key. {suggest(key, _CELLS)}")
        if lacking := [key for key in _CELLS if key not in counts]:
            yield Problem(at, f"lacks {', '.join(lacking)}. Write 0 where there are none.", _CELLS)
    total = sum(sum(row.values()) if isinstance(row, dict) else row for row in counts.values())
    if not 0 < total <= MAX_CASES:
        yield Problem(at, f"adds up to {total:,} cases; a report takes from 1 to {MAX_CASES:,}.")


def _answers(answers: Answers, at: KeyPath, config: Config) -> Iterator[Problem]:
    yield from _values(answers.predicted, (*at, "predicted"), config)
    scores = [key for key in SCORE_KEYS if getattr(answers, key)]
    keys = ("predicted", "threshold", "counts", *SCORE_KEYS)
    if len(scores) > 1:
        yield Problem(at, f"has both {scores[0]} and {scores[1]}; keep one.")
    elif not scores and answers.predicted is None:
        yield Problem(at, "needs predicted, or a score or probability with a threshold.", keys)
    elif answers.probabilities:
        yield from _known_classes(answers.probabilities, (*at, "probabilities"), config)
        if lacking := [name for name in config.classes if name not in answers.probabilities]:
            yield Problem((*at, "probabilities"), f"has no column for {', '.join(map(repr, lacking[:5]))}.")
    elif answers.confidence and len(config.classes) > 2:
        yield Problem(
            (*at, "confidence"),
            "is for two classes: with more, it does not give the probability of each. "
            "Write probabilities, with a column for each class, or leave it out.",
        )
    elif answers.confidence and answers.predicted is None:
        yield Problem((*at, "confidence"), "needs predicted, the class that it is the probability of.", keys)
    elif scores and len(config.classes) > 2:
        yield Problem((*at, scores[0]), "is for two classes; with more, write probabilities.")
    elif scores and answers.predicted is None and answers.threshold is None:
        yield Problem(at, "needs predicted or threshold: a threshold is never guessed.", keys)
    if answers.threshold is None:
        return
    if not scores or len(config.classes) > 2:
        yield Problem((*at, "threshold"), "needs two classes and a score or probability.", SCORE_KEYS)
    elif answers.score is None and not 0 <= answers.threshold <= 1:
        yield Problem((*at, "threshold"), f"{answers.threshold:g} is not a probability from 0 to 1.")


def _values(column: LabelRef | None, at: KeyPath, config: Config) -> Iterator[Problem]:
    for value, name in column.values.items() if column else ():
        if name not in config.classes:
            yield Problem((*at, "values", value), f"{name!r} is not a class. {suggest(name, config.classes)}")


def _known_classes(names: Iterable[str], at: KeyPath, config: Config) -> Iterator[Problem]:
    for name in names:
        if name not in config.classes:
            yield Problem((*at, name), f"is not a class. {suggest(name, config.classes)}")
