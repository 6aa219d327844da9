"""A first config for a data file. What the data cannot tell is asked, never guessed."""

import shlex
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace

from duckdb import DuckDBPyConnection

from reportgen.config.dataset import ANY_ANSWER, ColumnRef, FileSource
from reportgen.config.keys import suggest
from reportgen.counting.spelling import meaning, tidy
from reportgen.errors import ConfigError, DataError
from reportgen.sources.local_engine import connect
from reportgen.starter.classes import (
    FoundClass,
    find_classes,
    is_score,
    is_sentence,
    likely_refusals,
    missing_marks,
    pick_class,
    unpaired,
    without,
)
from reportgen.starter.first_look import Data

_IN_ANOTHER_FILE = "(in another file)"
_NO_ANSWER, _GAP, _OTHER = "(no answer)", "(missing)", "(something else)"
NO_THRESHOLD = "none"
_MOST_STRAYS = 10


@dataclass(frozen=True)
class Question:
    text: str
    flag: str  # that answers it without a terminal
    options: dict[str, str] = field(default_factory=dict)  # each with a remark; none if the answer is free
    default: str | None = None  # a safe answer, taken without a terminal


Ask = Callable[[Question], str]


@dataclass(frozen=True)
class Choices:
    data: str
    encoding: str | None = None
    sheet: str | None = None
    join: str | None = None
    key: str | None = None
    actual: str | None = None
    predicted: str | None = None
    probability: str | None = None
    confidence: str | None = None
    score: str | None = None
    threshold: float | None = None
    positive: str | None = None
    same: tuple[tuple[str, str], ...] = ()  # a value, and the class that it stands for
    missing: tuple[str, ...] = ()  # labels that stand for an empty cell
    no_answer: tuple[str, ...] = ()  # answers that are no class
    higher: str | None = None
    weight: str | None = None

    @property
    def scored(self) -> bool:
        return bool(self.probability or self.confidence or self.score)

    @property
    def binary(self) -> bool:
        return bool(self.positive or self.scored)


@dataclass(frozen=True)
class Starter:
    choices: Choices
    roles: dict[str, ColumnRef]  # by config key
    columns: list[str]
    classes: list[FoundClass]
    values: dict[str, dict[str, str]]  # config key -> value -> class
    missing_values: list[str]
    key: ColumnRef | None  # of the join
    left_out: int = 0  # cases that lack a label or a score


def survey(choices: Choices, ask: Ask) -> Starter:
    with connect() as connection:
        choices = _choose_columns(connection, choices, ask)
        data = _open(connection, choices)
        roles = {key: data.ref(name, key) for key, name in _roles(choices).items()}
        if len({data.column(ref, key) for key, ref in roles.items()}) < len(roles):
            raise ConfigError("The truth, the prediction and the score cannot be the same column.")
        key = data.ref(choices.key, "key") if choices.key else None
        counts = {key: data.labels(roles[key], key) for key in ("actual", "predicted") if key in roles}
    actual, predicted = counts["actual"], counts.get("predicted", Counter())
    choices = _explain_values(choices, actual, predicted, ask)
    classes, meanings = _classes(choices, actual, predicted)
    choices = replace(choices, positive=_choose_positive(choices, classes, ask))
    if choices.higher:
        choices = replace(
            choices, higher=pick_class(choices.higher, [found.name for found in classes], "--higher")
        )
    seen = actual + predicted
    spellings = sorted(set(map(tidy, seen - without(seen, choices.missing))))
    return Starter(
        choices, roles, [column.name for column in data.columns], classes, meanings, spellings, key
    )


def _classes(
    choices: Choices, actual: Counter[str], predicted: Counter[str]
) -> tuple[list[FoundClass], dict[str, dict[str, str]]]:
    return find_classes(
        without(actual, choices.missing), _answers(choices, actual, predicted), dict(choices.same)
    )


def _answers(choices: Choices, actual: Counter[str], predicted: Counter[str]) -> Counter[str]:
    declined: Collection[str] = choices.no_answer
    if declined == ANY_ANSWER:
        declined = without(predicted, [*actual, *dict(choices.same)])
    return without(predicted, [*choices.missing, *declined])


def _explain_values(choices: Choices, actual: Counter[str], predicted: Counter[str], ask: Ask) -> Choices:
    """Completes `same` and `missing` with every value that cannot be a class."""
    seen = actual + predicted
    named = () if choices.no_answer == ANY_ANSWER else choices.no_answer
    for flag, values in (
        ("--missing", choices.missing),
        ("--same", tuple(dict(choices.same))),
        ("--no-answer", named),
    ):
        for value in values:
            if meaning(value) not in map(meaning, seen):
                raise ConfigError(f"{flag}: {value!r} is in neither column. {suggest(value, seen)}")
    meant = [
        choices.positive or "",
        *(word for pair in choices.same for word in pair),
        *choices.missing,
        *named,
    ]
    marks = missing_marks(actual, predicted, meant, binary=choices.binary)
    choices = replace(choices, missing=(*choices.missing, *marks))
    codes, names = unpaired(
        without(actual, choices.missing), without(predicted, [*choices.missing, *named]), dict(choices.same)
    )
    for code in codes:
        choices = _ask_meaning(choices, code, f"Which class does {code!r} stand for?", names, ask)
    classes, _ = _classes(choices, actual, predicted)
    names = [found.name for found in classes if found.actual]
    strays = [found.name for found in classes if not found.actual]
    if refusals := likely_refusals(strays, names):
        free_text = len(refusals) > _MOST_STRAYS or any(map(is_sentence, refusals))
        text = f"Answers such as {refusals[0][:60]!r} look like no class. What are they?"
        options = {_NO_ANSWER: "count them as the model declining", _OTHER: ""}
        if ask(Question(text, "--no-answer", options, _NO_ANSWER)) == _NO_ANSWER:
            choices = replace(choices, no_answer=ANY_ANSWER if free_text else (*named, *refusals))
            strays = [] if free_text else [stray for stray in strays if stray not in refusals]
    if choices.binary and len(names) == 2 and len(strays) <= _MOST_STRAYS:
        # Leaving out what is only another word for a class would flatter or wrong the model.
        for stray in strays:
            text = f"{stray!r} is only ever predicted. What does it stand for?"
            choices = _ask_meaning(choices, stray, text, names, ask, is_answer=True)
    return choices


def _ask_meaning(
    choices: Choices, value: str, text: str, names: Sequence[str], ask: Ask, *, is_answer: bool = False
) -> Choices:
    typed = shlex.quote(value)
    flag = f"--same {typed}=CLASS, or --missing {typed} to leave those cases out"
    options = dict.fromkeys(names, "") | {_GAP: "leave those cases out, and count them"}
    if is_answer:
        flag += f", or --no-answer {typed} if the model declined"
        options[_NO_ANSWER] = "the model declined to answer"
    if (name := ask(Question(text, flag, options))) == _NO_ANSWER:
        return replace(choices, no_answer=(*choices.no_answer, value))
    if name == _GAP:
        return replace(choices, missing=(*choices.missing, value))
    return replace(choices, same=(*choices.same, (value, name)))


def _roles(choices: Choices) -> dict[str, str]:
    keys = ("actual", "predicted", "probability", "confidence", "score", "weight")
    return {key: name for key in keys if (name := getattr(choices, key))}


def _choose_columns(connection: DuckDBPyConnection, choices: Choices, ask: Ask) -> Choices:
    if not choices.actual:
        question = Question("Which column holds the truth?", "--actual", _open(connection, choices).preview())
        if not choices.join:
            question.options[_IN_ANOTHER_FILE] = ""
        if (actual := ask(question)) == _IN_ANOTHER_FILE:
            join = ask(Question("Which file holds the truth?", "--join"))
            return _choose_columns(connection, replace(choices, join=join), ask)
        choices = replace(choices, actual=actual)
    if choices.join and not choices.key:
        shared = dict.fromkeys(_open(connection, choices).shared_names(), "")
        key = ask(Question("Which column identifies a case in both files?", "--key", shared))
        choices = replace(choices, key=key)
    if not (choices.predicted or choices.scored):
        data = _open(connection, choices)
        options = {name: remark for name, remark in data.preview().items() if name != choices.actual}
        flag = "--predicted (or --probability or --score)"
        name = ask(Question("Which column holds the prediction, as a label or a score?", flag, options))
        if not is_score(data.sample(data.ref(name, "predicted"))):
            return replace(choices, predicted=name)
        kinds = {
            "probability": "of the positive class, from 0 to 1",
            "score": "any other number",
        }
        is_probability = ask(Question(f"What is {name!r}?", flag, kinds)) == "probability"
        choices = replace(choices, probability=name) if is_probability else replace(choices, score=name)
    if not choices.predicted and choices.threshold is None:
        text = "What is the threshold? Without one, the report judges the ranking."
        answer = ask(Question(text, "--threshold", default=NO_THRESHOLD))
        choices = replace(choices, threshold=None if answer == NO_THRESHOLD else float(answer))
    if not choices.score and choices.threshold is not None and not 0 <= choices.threshold <= 1:
        raise ConfigError(f"--threshold: {choices.threshold:g} is not a probability from 0 to 1.")
    return choices


def _choose_positive(choices: Choices, classes: Sequence[FoundClass], ask: Ask) -> str | None:
    names = [found.name for found in classes]
    listed = ", ".join(map(repr, names[:5])) + (", …" if len(names) > 5 else "")
    if len(names) < 2:
        raise DataError(f"A report needs two classes, and {choices.data} has {listed or 'no labels'}.")
    if len(names) > 2 and choices.binary:
        what = "A single score" if choices.scored else "--positive"
        raise DataError(
            f"{what} is for two classes, and there are {len(names):,}: {listed}. "
            "Name a value that is no class with --same or --missing."
        )
    if choices.positive is not None:
        return pick_class(choices.positive, names, "--positive")
    if len(names) > 2:
        return None
    options = {found.name: f"{found.actual:,} rows" for found in classes}
    return ask(Question("Which class is positive, the one to be found?", "--positive", options))


def _open(connection: DuckDBPyConnection, choices: Choices) -> Data:
    sources = {choices.data: FileSource(encoding=choices.encoding, sheet=choices.sheet)}
    if choices.join:
        if choices.join == choices.data:
            raise ConfigError("--join names the data file itself.")
        sources[choices.join] = FileSource(encoding=choices.encoding)
    names = [name for name in (*_roles(choices).values(), choices.key) if name]
    return Data(connection, sources, names if len(names) > 1 else [])  # one name could be found in a title
