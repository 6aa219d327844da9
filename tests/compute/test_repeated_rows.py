"""A row that counts twice is two equal rows, whatever the design. All rows are synthetic."""

import numpy as np
import pytest
from msgspec.structs import replace
from support.evidence import built

from reportgen.verify.observations import differences


def rows(cases):
    random = np.random.default_rng(0)
    risk = random.uniform(0.02, 0.9, cases)
    return {
        "y": (random.random(cases) < risk) * 1,
        "s": risk,
        "w": random.choice([1, 2.5, 7], cases),
        "g": np.digitize(risk, [0.2, 0.5]),
        "site": np.zeros(cases, int),
    }


def lead_of(frame, **keys):
    return built(frame, predicted=None, probability="s", threshold=0.5, grades="g", **keys).lead


@pytest.mark.slow
@pytest.mark.parametrize("cases", [400, 6000])  # only twice the larger is over the limit of an exact fit
@pytest.mark.parametrize("design", [{}, {"weight": "w"}, {"weight": "w", "cluster": "site"}])
def test_counted_rows_and_repeated_rows_give_the_same_figures(cases, design):
    frame = rows(cases)
    counted = lead_of(frame | {"n": np.full(cases, 2)}, **design)
    repeated = lead_of({name: column.repeat(2) for name, column in frame.items()}, **design)
    assert list(differences(counted, replace(repeated, source=counted.source))) == []


@pytest.mark.slow
def test_one_cluster_of_weighted_cases_is_worth_one_case():
    lead = lead_of(rows(400), weight="w", cluster="site")
    rates = [lead.metrics[name] for name in ("recall", "specificity", "precision", "npv", "prevalence")]
    assert (
        min(rate.high - rate.low for rate in (*rates, lead.all_grades.observed)) > 0.79
    )  # Wilson's at n = 1
