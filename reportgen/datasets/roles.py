"""Which column plays which part."""

from dataclasses import dataclass

from reportgen.config.dataset import Answers, ColumnRef, Dataset, LabelRef, SliceRef
from reportgen.config.model import Config
from reportgen.datasets.columns import find_column
from reportgen.datasets.table import Column, Table
from reportgen.errors import DataError


def column_refs(dataset: Dataset) -> list[tuple[str, ColumnRef]]:
    """Every column that the dataset names, after the config key that names it."""
    refs: list[tuple[str, ColumnRef | None]] = [("actual", dataset.actual)]
    for name, answers in _models(dataset):
        own = {key: getattr(answers, key) for key in ("predicted", "probability", "confidence", "score")}
        own |= {f"probabilities.{class_}": ref for class_, ref in answers.probabilities.items()}
        refs += [(f"challengers.{name}.{key}" if name else key, ref) for key, ref in own.items()]
    refs += [("count", dataset.count), ("date", dataset.date), ("cluster", dataset.cluster)]
    refs += [("slices", ref) for crossed in dataset.slices for ref in crossed]
    return [(key, ref) for key, ref in refs if ref is not None]


def _models(dataset: Dataset) -> list[tuple[str | None, Answers]]:
    return [(None, dataset), *dataset.challengers.items()]


@dataclass(frozen=True)
class Model:
    """The model, whose name is None, or a challenger."""

    name: str | None
    number: int
    answers: Answers
    scores: dict[int, Column]  # by class, rising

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
    def __init__(self, config: Config, name: str, table: Table) -> None:
        self.config, self.name, self.table = config, name, table
        self.dataset = dataset = config.datasets[name]
        self.classes = list(config.classes)
        self.positive = None if config.positive is None else self.classes.index(config.positive)
        self._columns = {
            (ref.column, ref.position): find_column(table, ref, f"datasets.{name}.{key}")
            for key, ref in reversed(column_refs(dataset))
        }
        self.models = [
            Model(rival, number, answers, self._scores(answers))
            for number, (rival, answers) in enumerate(_models(dataset))
        ]
        assert dataset.actual is not None
        # The columns that hold class names, by their key in the query.
        self.labels: dict[str, LabelRef] = {"actual": dataset.actual} | {
            model.predicted_key: model.answers.predicted for model in self.models if model.answers.predicted
        }
        distinct = dict.fromkeys(ref for crossed in dataset.slices for ref in crossed)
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

    def _scores(self, answers: Answers) -> dict[int, Column]:
        if only := answers.probability or answers.confidence or answers.score:
            assert self.positive is not None
            return {self.positive: self[only]}
        given = answers.probabilities
        return {at: self[given[name]] for at, name in enumerate(self.classes)} if given else {}

    def _refuse_shared_columns(self) -> None:
        truth = self[self.labels["actual"]]
        for model in self.models:
            if truth in (*model.scores.values(), model.answers.predicted and self[model.answers.predicted]):
                raise DataError(
                    f"datasets.{self.name}: the column {title(truth)!r} is both the truth and a model's "
                    "answer, which would always be right."
                )
            if len(set(model.scores.values())) < len(model.scores):
                raise DataError(f"datasets.{self.name}: probabilities gives one column to two classes.")


def title(column: Column) -> str:
    return column.name or f"column {column.position}"
