"""Scores, and numbers to slice on, that cannot be used."""

from decimal import Decimal

from reportgen.compute.tally import Ints
from reportgen.datasets.expressions import text
from reportgen.datasets.faults import Locator, cases_of, shown
from reportgen.datasets.groups import Groups, Mask
from reportgen.datasets.query import NOT_A_NUMBER, Query, State, total
from reportgen.datasets.readings import is_empty
from reportgen.datasets.roles import Model, title
from reportgen.datasets.spelling import meaning
from reportgen.errors import DataError


def refuse_bad_numbers(query: Query, groups: Groups, chosen: Mask, cases: Ints, locator: Locator) -> None:
    roles = query.roles

    def holding(key: str, code: int) -> Mask:
        found: Mask = chosen & groups.keys[key].map(lambda value: value == str(code), bool)
        return found

    for model in (model for model in roles.models if model.scores):
        if (faulty := holding(model.state_key, State.OUT_OF_RANGE)).any():
            truthless = all(map(is_empty, groups.keys["actual"].among(faulty)))
            raise _out_of_range(query, model, faulty, cases, locator, truthless=truthless)
        if (faulty := holding(model.state_key, State.WRONG_SUM)).any():
            values = [value.sql for value in query.model_numbers[model.number]]
            place = locator.first(faulty, query.inline(total(values)))
            raise DataError(
                f"{place.where}: the probabilities add up to {float(place.value or 'nan'):.4g}, not 1 "
                f"({cases_of(int(cases[faulty].sum()))} in all). Is each column the probability of its class?"
            )
    for ref, key in roles.slices.items():
        if ref.edges and (faulty := holding(key, NOT_A_NUMBER)).any():
            place = locator.first(faulty, roles[ref].sql)
            raise DataError(
                f"{place.where}: {shown(place.value)} in {title(roles[ref])!r} is not a number, "
                f"so edges cannot place it ({cases_of(int(cases[faulty].sum()))} in all). "
                "If it means no value, list it under missing_values."
            )
    for key, column in query.commas.items():
        if (faulty := holding(key, 1)).any() and not holding(key, 0).any():
            place = locator.first(faulty, column.sql)
            raise DataError(
                f"{place.where}: the comma of {shown(place.value)} in {title(column)!r} could mark "
                "decimals or thousands, and no other value settles it. "
                "Save the column with a decimal point and no separator."
            )
        if (faulty := holding(key, 2)).any() and holding(key, 0).any():
            place = locator.first(faulty, column.sql)
            raise DataError(
                f"{place.where}: {title(column)!r} has decimal commas, so the point of {shown(place.value)} "
                "may part thousands. Save the column with no separator of thousands."
            )


def _out_of_range(
    query: Query, model: Model, faulty: Mask, cases: Ints, locator: Locator, *, truthless: bool
) -> DataError:
    columns = list(model.scores.values())
    culprits = " ".join(
        f"WHEN {query.inline(value.is_faulty)} THEN '{at} ' || {text(column.sql)}"
        for at, (column, value) in enumerate(zip(columns, query.model_numbers[model.number], strict=True))
    )
    place = locator.first(faulty, f"CASE {culprits} END")
    at, _, value = (place.value or "0").partition(" ")
    kind = "a probability from 0 to 1" if model.is_probability else "a number"
    if "%" in value:
        advice = " Save the column as a plain number, without the % format."
    elif not isinstance(meaning(value), Decimal):
        advice = " If it means no answer, list it under missing_values."
    elif truthless:
        advice = " If its row is a total, remove it."
    else:
        advice = " For a number on another scale, write score." if model.answers.probability else ""
    return DataError(
        f"{place.where}: {shown(value)} in {title(columns[int(at)])!r} is not {kind} "
        f"({cases_of(int(cases[faulty].sum()))} in all).{advice}"
    )
