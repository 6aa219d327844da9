"""Which column plays which part."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from reportgen.compute.tally import GRADES
from reportgen.config import Config
from reportgen.config.dataset import (
    Answers,
    ColumnRef,
    LabelRef,
    SliceRef,
    column_refs,
    models_of,
    slice_name,
)
from reportgen.errors import DataError
from reportgen.sources.columns import title, used_columns
from reportgen.sources.origin import Origin
from reportgen.sources.table import Column, SourceTable


@dataclass(frozen=True)
class Plan:
    """All that counting is told."""

    origin: Origin
    classes: Mapping[str, Sequence[str]]  # with their other spellings
    positive: int | None
    min_group: int


def plan_of(config: Config, name: str, as_of: date, frame: object | None = None) -> Plan:
    origin = Origin(name, config.datasets[name], config.folder, as_of, frame)
    return Plan(origin, config.classes, config.index_of(config.positive), config.min_group)


@dataclass(frozen=True)
class Predictor:
    """The model, whose name is None, or a challenger."""

    name: str | None
    number: int
    answers: Answers
    scores: dict[int, Column]  # by class, rising
    falling: bool  # a higher score points to the negative class

    @property
    def predicted_key(self) -> str:
        return f"predicted_{self.number}"

    @property
    def state_key(self) -> str:
        return f"state_{self.number}"

    @property
    def is_probability(self) -> bool:
        return self.answers.score is None


class Roles:
    def __init__(self, plan: Plan, table: SourceTable) -> None:
        self.plan, self.name, self.table = plan, plan.origin.name, table
        self.dataset = dataset = plan.origin.dataset
        self.classes, self.positive = list(plan.classes), plan.positive
        self._columns = used_columns(table, plan.origin)
        self.models = [
            Predictor(rival, number, answers, self._scores(answers), self._falls(answers))
            for number, (rival, answers) in enumerate(models_of(dataset))
        ]
        # The columns that hold class names, by their key in the query.
        given = {"actual": dataset.actual} | {one.predicted_key: one.answers.predicted for one in self.models}
        self.labels: dict[str, LabelRef] = {key: ref for key, ref in given.items() if ref}
        self.groupings = {slice_name(refs): refs for refs in dataset.slices}
        if dataset.grades:
            self.groupings[GRADES] = (dataset.grades,)
        distinct = dict.fromkeys(ref for crossed in self.groupings.values() for ref in crossed)
        self.slices: dict[SliceRef, str] = {ref: f"slice_{at}" for at, ref in enumerate(distinct)}
        self._refuse_shared_columns()

    def __getitem__(self, ref: ColumnRef) -> Column:
        return self._columns[ref.column, ref.position]

    @property
    def used(self) -> set[Column]:
        return set(self._columns.values())

    def named(self) -> dict[str, str]:
        """The main columns by role, as the source spells them."""
        plain = ((key, ref) for key, ref in column_refs(self.dataset) if "." not in key and key != "slices")
        return {key: title(self[ref]) for key, ref in plain}

    def _falls(self, answers: Answers) -> bool:
        return bool(answers.score and answers.score.higher not in (None, self.classes[self.positive or 0]))

    def _scores(self, answers: Answers) -> dict[int, Column]:
        if only := answers.probability or answers.confidence or answers.score:
            assert self.positive is not None
            return {self.positive: self[only]}
        given = answers.probabilities
        return {at: self[given[name]] for at, name in enumerate(self.classes)} if given else {}

    def _refuse_shared_columns(self) -> None:
        truth = self.dataset.actual and self[self.dataset.actual]
        for model in self.models:
            predicted = model.answers.predicted and self[model.answers.predicted]
            if truth and truth in (*model.scores.values(), predicted):
                raise DataError(
                    f"datasets.{self.name}: the column {title(truth)!r} is both the truth and a model's "
                    "answer, which would always be right."
                )
            if len(set(model.scores.values())) < len(model.scores):
                raise DataError(f"datasets.{self.name}: probabilities gives one column to two classes.")
