"""The keys that say what is assumed of missing values, as people type them."""

import pytest
from support.tally import configure, refusal

from reportgen.config.assumptions import truth_strata

DATASET = {"slices": ["Study site"], "date": "day"}


@pytest.mark.parametrize(
    ("written", "strata"),
    [
        (None, None),
        ("random", ()),
        ({"depends_on": "P"}, ("p",)),
        ({"depends_on": ["study_site", " STUDY SITE", "day"]}, ("Study site", "day")),
    ],
)
def test_depends_on_names_columns_as_the_other_keys_do(written, strata):
    assert truth_strata(configure(missing_truth=written, **DATASET).datasets["d"]) == strata


def test_columns_whose_names_fold_alike_stay_apart():
    dataset = configure(slices=["a b", "a_b"], missing_truth={"depends_on": ["a b"]}).datasets["d"]
    assert truth_strata(dataset) == ("a b",)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"missing_truth": "site"}, "such as {depends_on: [prediction, site]}"),
        ({"missing_truth": ["p"]}, "such as {depends_on: [prediction, site]}"),
        ({"missing_truth": {"depends_on": ["y"]}}, "'y' is not a column of answers, scores, groups"),
        ({"missing_truth": {"depends_on": ["age"]}}, "For another column, add it to slices"),
        ({"missing_group": "random", "slices": []}, "missing_group: needs slices"),
        ({"arrives": "weekly"}, "arrives: says which days a window should have"),
        ({"window": "previous month", "closed": "weekends"}, "is not a date like"),
    ],
)
def test_a_refusal_says_what_to_write(keys, said):
    assert said in refusal(configure, **DATASET | keys)
