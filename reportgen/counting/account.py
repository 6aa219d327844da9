"""Every case is evaluated, left out for one reason, or stops the run."""

from collections import Counter
from datetime import date
from functools import cached_property
from math import ceil, fsum, log2

import numpy as np

from reportgen.compute.tally import MASS, Floats, Ints
from reportgen.config.dataset import ANY_ANSWER, MAX_CASES
from reportgen.counting.blanks import BLANK
from reportgen.counting.faults import Locator, cases_of, refuse_bad_numbers, shown
from reportgen.counting.query import UNDECIDED, USABLE, Query, State
from reportgen.counting.raw_counts import Mask, RawCounts
from reportgen.counting.raw_values import (
    EMPTY,
    UNKNOWN,
    first_and_last,
    read_classes,
    read_count,
    read_dates,
    unknown_label,
)
from reportgen.counting.roles import Predictor
from reportgen.counting.spelling import Labels, is_empty, meaning
from reportgen.counting.weights import EMPTY_BAND, FAULTY, ZERO, bases
from reportgen.errors import DataError
from reportgen.report.evaluation import ON_PURPOSE, Exclusion, Rows
from reportgen.report.source import Merge
from reportgen.sources.columns import title
from reportgen.sources.join import Joined
from reportgen.sources.sql import identity, text
from reportgen.sources.table import Column

_NO_TRUTH_YET = "If the truth is not known yet, leave out actual: stability is then measured alone."
_EXCLUDE = "To leave such cases out, and say so on page one, write missing: exclude."


class Account:
    """Arrays have one item an entry."""

    def __init__(self, query: Query, raw: RawCounts, window: tuple[date, date] | None) -> None:
        self.raw, self.window, self.query = raw, window, query
        self.roles = roles = query.roles
        self.locator = Locator(query, raw)
        self._labels = {
            key: Labels(roles.plan.classes, ref.values, roles.dataset.missing_values)
            for key, ref in roles.labels.items()
        }
        self._excluded: Counter[Exclusion] = Counter()
        self.left_out: dict[Exclusion, Mask] = {}
        repeats = raw.keys["repeats"].map(read_count) if roles.dataset.count else np.ones_like(raw.rows)
        # A row that is left out anyway need not have a count, and is then one case.
        self.repeats: Ints = np.where(repeats < 0, 1, repeats)
        if float(raw.rows @ self.repeats.astype(np.float64)) > MAX_CASES:
            raise DataError(f"{roles.table.name}: the counts add up to more than {MAX_CASES:,} cases.")
        self.cases: Ints = raw.rows * self.repeats
        self.evaluated: Mask = self.cases > 0
        self._declined = {key: self._declines(key) for key in roles.labels}
        self.classes = self._classes()
        self.bands = raw.keys["band"].integers(EMPTY_BAND) if roles.dataset.weight else None
        self.days: Ints | None = None

        self._leave_out_the_irrelevant()
        self._refuse_faults(repeats)
        self._leave_out_the_incomplete()
        if not self.evaluated.any():
            raise self._nothing_left()

    @property
    def rows(self) -> Rows:
        return Rows(int(self.cases[self.evaluated].sum()), int(self.cases.sum()), dict(self._excluded))

    @cached_property
    def weighing(self) -> tuple[Floats, float] | None:
        """Each entry's mass, and what a mass of 1 is to the user."""
        if self.bands is None or self.raw.ratios is None:
            return None
        weights = self.raw.ratios * bases(self.bands) * self.repeats
        purposeful = np.logical_or.reduce(
            [self.bands >= ZERO, *(self.left_out[why] for why in ON_PURPOSE if why in self.left_out)]
        )
        scale = 2.0 ** ceil(log2(fsum(weights[~purposeful].tolist()))) / MASS
        return np.where(purposeful, 0, weights) / scale, scale

    @property
    def rounded_probabilities(self) -> int:
        """The evaluated cases in which a probability, a hair outside 0 to 1, was clipped."""
        rounded = np.zeros_like(self.evaluated)
        for model in self.roles.models:
            if model.scores:
                rounded |= self.raw.keys[model.state_key].integers() == State.ROUNDED
        return int(self.cases[rounded & self.evaluated].sum())

    def merges(self) -> list[Merge]:
        merges = {}
        for key, labels in self._labels.items():
            column = title(self.roles[self.roles.labels[key]])
            for value, cases in self.raw.keys[key].cases(self.evaluated, self.cases).items():
                if value and value not in labels.declared:
                    name = labels.names[labels.candidates(value)[0]]
                    merges[column, value, name] = Merge(column, value, name, cases)
        return [merges[key] for key in sorted(merges)]

    def _classes(self) -> dict[str, Ints]:
        keys = self.raw.keys
        classes = {
            model.predicted_key: np.where(
                self._unscored(model), EMPTY, keys[model.predicted_key].integers(EMPTY)
            )
            for model in self.roles.models
            if not model.answers.predicted
        }
        classes["actual"] = np.zeros_like(self.cases)  # if there is no truth yet
        for key, labels in self._labels.items():
            lacking = self._lacks(self.roles[self.roles.labels[key]])
            classes[key] = np.where(lacking | self._declined[key], EMPTY, read_classes(keys[key], labels))
        return classes

    def _declines(self, key: str) -> Mask:
        words, labels = self.roles.dataset.no_answer, self._labels[key]
        if not words or key == "actual":
            return np.zeros(len(self.cases), dtype=bool)
        meant = set(map(meaning, words))

        def declines(value: str | None) -> bool:
            return (words == ANY_ANSWER or meaning(value or "") in meant) and not labels.candidates(
                value or ""
            )

        declined: Mask = self.raw.keys[key].map(declines, bool)
        return declined & ~self._lacks(self.roles[self.roles.labels[key]])

    def _unscored(self, model: Predictor) -> Mask:
        return ~np.isin(self.raw.keys[model.state_key].integers(), USABLE)

    def _lacks(self, column: Column) -> Mask:
        """The entries that a join matched with no row of the column's file."""
        table = self.roles.table
        if not isinstance(table, Joined):
            return np.zeros(len(self.cases), dtype=bool)
        lacking: Mask = self.raw.keys["lacking"].integers() == table.side(column)
        return lacking

    @property
    def _not_blank(self) -> str:
        """SQL that keeps a message from pointing at a blank row, whose labels are just as empty."""
        return f"NOT {self.roles.table.is_blank}" if "blank" in self.left_out else "TRUE"

    def _leave_out(self, reason: Exclusion, chosen: Mask) -> None:
        if cases := int(self.cases[chosen & self.evaluated].sum()):
            self._excluded[reason] += cases
            self.left_out[reason] = self.left_out.get(reason, False) | (chosen & self.evaluated)
            self.evaluated = self.evaluated & ~chosen

    def _leave_out_the_irrelevant(self) -> None:
        keys = self.raw.keys
        if "kept" in keys:
            self._leave_out("filtered", keys["kept"].integers() == 0)
        empty = [keys[key].map(is_empty, bool) for key in self._labels]
        empty += [
            keys[model.state_key].integers() == State.EMPTY for model in self.roles.models if model.scores
        ]
        unread = [self.classes[key] == EMPTY for key in self._labels] + empty[len(self._labels) :]
        complete = ~np.logical_or.reduce(unread)
        # Where every column declares the empty value a class, an empty row is a case.
        self._unlabelled: Mask = np.logical_and.reduce(empty) & ~complete
        if BLANK in keys:
            self._leave_out("blank", self._unlabelled & (keys[BLANK].integers() == 1))
        undecided = np.zeros_like(complete)
        if "kept" in keys:
            # A filter such as p <> 'error' must not carry the missing predictions off with it.
            undecided = (keys["kept"].integers() == UNDECIDED) & (complete | self._unlabelled)
        if self.roles.dataset.date:
            aside = self.evaluated & (undecided | self._unlabelled)
            self.days = days = read_dates(
                self.roles, keys["day_key"], self.evaluated & ~aside, aside, self.cases, self.locator
            )
            if self.window:
                first, last = (day.toordinal() for day in self.window)
                self._leave_out("outside_window", (days != EMPTY) & ((days < first) | (days > last)))
                if self._excluded["outside_window"] and not (self.evaluated & (days != EMPTY)).any():
                    raise self._nothing_left()
        self._leave_out("filter_undecided", undecided)
        if self.bands is not None:
            self._leave_out("zero_weight", self.bands == ZERO)

    def _refuse_faults(self, repeats: Ints) -> None:
        roles, chosen = self.roles, self.evaluated
        if isinstance(roles.table, Joined):
            roles.table.refuse_duplicates(self.locator.condition(chosen))
        uncounted = chosen & (repeats < 0) & ~self._unlabelled
        if roles.dataset.count and (faulty := uncounted & ~self._lacks(roles[roles.dataset.count])).any():
            column = roles[roles.dataset.count]
            place = self.locator.first(faulty, column.sql)
            raise DataError(
                f"{place.where}: {shown(place.value)} in {title(column)!r} is not a count. "
                "Write a whole number, 0 or more, with no separator of thousands. "
                "If it is a sampling weight, write weight in place of count."
            )
        if roles.dataset.weight and self.bands is not None:
            column = roles[roles.dataset.weight]
            # A case that was never checked need not have a weight: the checked ones then stand for it.
            empty = (self.bands == EMPTY_BAND) & (self.classes["actual"] != EMPTY)
            if (faulty := chosen & (empty | (self.bands == FAULTY))).any():
                place = self.locator.first(faulty, column.sql)
                raise DataError(
                    f"{place.where}: {shown(place.value)} in {title(column)!r} is not a weight "
                    f"({cases_of(int(self.cases[faulty].sum()))} in all). Write how many cases of the "
                    "population the row stands for, or 0 to leave it out."
                )
        for key, labels in self._labels.items():
            if (faulty := chosen & (self.classes[key] == UNKNOWN)).any():
                name = title(roles[roles.labels[key]])
                raise unknown_label(name, self.raw.keys[key], labels, faulty, self.cases, self.locator)
        refuse_bad_numbers(self.query, self.raw, chosen, self.cases, self.locator)

    def _leave_out_the_incomplete(self) -> None:
        roles, dataset = self.roles, self.roles.dataset
        if dataset.actual:
            truth = roles[dataset.actual]
            self._unmatched("no_matching_truth", [truth])
            self._missing("missing_actual", self.classes["actual"] == EMPTY, title(truth), self._not_blank)
        for model in roles.models:
            self._unanswered(model)
        if dataset.date and self.days is not None:
            self._missing("missing_date", self.days == EMPTY, title(roles[dataset.date]))
        if dataset.cluster and self.raw.clusters is not None:
            column = roles[dataset.cluster]
            empty = f"{identity(text(column.sql))} IS NULL"
            self._missing("missing_cluster", self.raw.clusters < 0, title(column), empty)

    def _unanswered(self, model: Predictor) -> None:
        predicted = [self.roles[ref] for ref in [model.answers.predicted] if ref]
        scores = model.columns
        reason: Exclusion = "missing_challenger" if model.name else "missing_prediction"
        self._unmatched(reason if model.name else "no_matching_prediction", predicted + scores)
        for column in predicted:
            self._leave_out(reason if model.name else "no_answer", self._declined[model.predicted_key])
            self._missing(reason, self.classes[model.predicted_key] == EMPTY, title(column))
        if scores:
            self._missing(reason, self._unscored(model), model.score_key if scores[1:] else title(scores[0]))

    def _unmatched(self, reason: Exclusion, columns: list[Column]) -> None:
        table = self.roles.table
        if not isinstance(table, Joined):
            return
        for column in {table.side(column): column for column in columns}.values():
            lone = self.evaluated & self._lacks(column)
            if lone.any() and self.roles.dataset.missing == "refuse":
                place = self.locator.first(lone, table.key_text, also=self._not_blank)
                raise DataError(
                    f"{place.where}: {table.key_name} {shown(place.value)} is not in "
                    f"{table.file_of(column)}, so {title(column)!r} is missing "
                    f"({cases_of(int(self.cases[lone].sum()))} in all). {_EXCLUDE}"
                )
            self._leave_out(reason, lone)

    def _missing(self, reason: Exclusion, empty: Mask, column: str, also: str = "TRUE") -> None:
        empty = empty & self.evaluated
        if empty.any() and self.roles.dataset.missing == "refuse":
            message = f"a value of {column!r} is missing ({cases_of(int(self.cases[empty].sum()))} in all)."
            if reason == "missing_actual" and np.array_equal(empty, self.evaluated):
                raise self.locator.error(empty, f"{message} {_NO_TRUTH_YET}", also=also)
            if (empty & self._unlabelled).any():
                message += " Some rows hold data but no label at all: is a key renamed, or a note among them?"
            raise self.locator.error(empty, f"{message} {_EXCLUDE}", also=also)
        self._leave_out(reason, empty)

    def _nothing_left(self) -> DataError:
        name = self.roles.table.name
        reasons = ", ".join(
            f"{cases:,} {reason.replace('_', ' ')}" for reason, cases in self._excluded.items()
        )
        account = f"Of {cases_of(int(self.cases.sum()))} read: {reasons}." if reasons else "It has no cases."
        if "missing_actual" in self._excluded:
            account += f" {_NO_TRUTH_YET}"
        if not self.window:
            return DataError(f"{name} has nothing to evaluate. {account}")
        dated = np.empty(0, np.int64) if self.days is None else self.days[self.days != EMPTY]
        covered = " Its dates run from {} to {}.".format(*first_and_last(dated)) if len(dated) else ""
        first, last = self.window
        return DataError(
            f"{name} has nothing to evaluate in the window {first} to {last}.{covered} {account}"
        )
