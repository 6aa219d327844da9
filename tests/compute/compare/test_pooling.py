"""No group or period of a few people can be read out of a report. All the data is synthetic."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from support.evidence import RECALL, built, checked, findings, frame_of, table
from support.pages import render_html
from support.tally import AS_OF

from reportgen.config import load_config
from reportgen.counting.count import count_dataset
from reportgen.counting.roles import plan_of
from reportgen.render.mail import render_mail
from reportgen.render.words import plain
from reportgen.report.parts import AND

AYR, BUTE = table(100, 1, 1, 100, "Ayr"), table(45, 0, 0, 45, "Bute")


def by_place(rows, *requirements, **top):
    return checked(frame_of("y p n g", rows), *requirements, slices=["g"], top=top)


def sizes(parts):
    return {name: part.rows.evaluated for name, part in parts.items()}


def test_a_lone_small_group_joins_the_next_smallest():
    report = by_place([*AYR, *BUTE, (1, 0, 1, "Zetland")])
    assert sizes(report.lead.slices["g"]) == {"Ayr": 202, "Bute": 91}
    page = render_html(report)
    assert "Bute and 1 other case" in plain(page)
    assert "Zetland" not in page + report.to_json().decode() + render_mail(report).html


def test_small_groups_that_are_enough_together_are_pooled():
    report = by_place([*AYR, (1, 0, 6, "Yell"), (0, 0, 4, "Zetland")])
    assert sizes(report.lead.slices["g"]) == {"Ayr": 202, "(pooled groups)": 10}


def test_the_pool_does_not_take_the_name_of_a_real_group():
    report = by_place([*table(9, 9, 9, 9, "(pooled groups)"), (1, 0, 6, "Yell"), (0, 0, 4, "Zetland")])
    assert list(sizes(report.lead.slices["g"]).values()) == [36, 10]


def test_on_request_every_group_is_shown():
    assert sizes(by_place([*AYR, (1, 0, 1, "Zetland")], min_group=1).lead.slices["g"])["Zetland"] == 1


@pytest.mark.slow
def test_the_digest_does_not_depend_on_a_hidden_group():
    one = by_place([*AYR, (1, 0, 1, "Zetland")])
    other = by_place([*table(99, 1, 2, 100, "Ayr"), (1, 1, 1, "Yell")])
    assert one.lead.source.tally_sha256 == other.lead.source.tally_sha256


@pytest.mark.slow
def test_pooling_never_makes_a_requirement_met():
    each = RECALL | {"each": "g"}
    assert by_place([*AYR, *BUTE], each).requirements[0].status == "met"
    result = by_place([*AYR, *BUTE, (0, 1, 3, "Zetland")], each).requirements[0]
    assert (result.status, result.withheld) == ("inconclusive", "small_groups")


def test_a_group_keeps_its_failure_but_no_flag_that_its_row_does_not_show():
    rows = [*table(80, 0, 20, 500, "Ayr"), *table(2, 0, 8, 0, "Bute"), (1, 1, 9, "Zetland")]
    report = by_place(rows, {"metric": "recall", "min": 0.7, "each": "g"})
    assert report.requirements[0].groups["Bute"] == "not_met"
    assert report.lead.slices["g"]["Bute"].worse == []
    assert "group_worse" not in findings(report)


@pytest.mark.slow
def test_a_nested_slice_does_not_give_one_away():
    rows = [
        (*cell, region)
        for region, cells in {
            "north": [*AYR, *table(20, 5, 5, 20, "Oban"), (1, 0, 4, "Yell")],
            "south": [*BUTE, *table(20, 5, 5, 30, "Ross"), (0, 1, 7, "Zetland")],
        }.items()
        for cell in cells
    ]
    report = checked(frame_of("y p n g r", rows), slices=["g", "r"])
    assert sizes(report.lead.slices["g"]) == {"Ayr": 202, "Bute": 90, "Oban": 54, "Ross": 67}


def shown_rows(frame, slices):
    """Gives, by slice and row, the cells of the tally that the row holds; and the sizes of the cells."""
    dataset = {"actual": "y", "predicted": "p", "count": "n", "slices": slices}
    config = load_config({"classes": [0, 1], "positive": 1, "datasets": {"d": dataset}})
    tally = count_dataset(plan_of(config, "d", AS_OF, frame)).tally
    lines = [np.arange(len(each.names))[:, None] == each.codes for each in tally.slices.values()]
    return lines, tally.cells.count


def random_table(seed, empty=0.0):
    random = np.random.default_rng(seed)
    shape = random.integers(2, 7, 2)
    cases = np.where(
        random.random(shape) < 0.2, random.integers(1, 10, shape), random.integers(10, 60, shape)
    )
    cells = [cell for cell in np.ndindex(*shape) if cell[0] == cell[1] or random.random() >= empty]
    rows = [(at % 2, at % 2, int(cases[cell]), *map(str, cell)) for at, cell in enumerate(cells)]
    return frame_of("y p n a b", rows)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(30))
def test_no_small_cell_follows_from_the_totals_shown(seed):
    frame, slices = random_table(seed), ["a", "b", ["a", "b"]]
    if seed < 8:
        checked(frame, slices=slices)
    lines, cases = shown_rows(frame, slices)
    totals = np.concatenate(lines).astype(float)
    assert (totals @ cases).min() >= 10
    rank = np.linalg.matrix_rank(totals)
    for at in np.flatnonzero(cases < 10):
        assert np.linalg.matrix_rank([*totals, np.eye(len(cases))[at]]) > rank


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40))
def test_no_groups_of_one_slice_are_nearly_those_of_another(seed):
    """Tries every union of rows against every union in the other slice."""
    lines, cases = shown_rows(random_table(seed, empty=0.7), ["a", "b"])
    ours, theirs = (np.array(list(product([0, 1], repeat=len(each)))) @ each for each in lines)
    apart = (ours[:, None] != theirs) @ cases
    assert not ((apart > 0) & (apart < 10)).any()


def by_age(between, *requirements, **keys):
    rows = [
        *table(60, 10, 10, 60, "retired", 70),
        *table(80, 10, 10, 80, "working", 40),
        *table(30, 5, 5, 30, "student", 20),
        (*between, "working", 66),
    ]
    slices = [{"column": "age", "edges": [65]}, "status"]
    return checked(frame_of("y p n status age", rows), *requirements, slices=slices, **keys)


@pytest.mark.slow
def test_of_two_groups_that_differ_by_one_person_one_is_published():
    report = by_age((1, 0, 1), RECALL | {"min": 0.6, "each": "status"})
    assert sizes(report.lead.slices["age"]) == {"< 65": 250, "≥ 65": 141}
    assert sizes(report.lead.slices["status"]) == {f"retired{AND}working": 321, "student": 70}
    assert report.requirements[0].status == "met"
    assert "retired and working" in plain(render_html(report))
    assert list(by_age((1, 0, 10)).lead.slices["status"]) == ["retired", "student", "working"]


@pytest.mark.slow
def test_cases_with_no_truth_do_not_hide_the_one_who_has_one():
    rows = [
        *table(60, 10, 10, 60, "retired", "old"),
        *table(80, 10, 10, 80, "working", "young"),
        (None, 0, 50, "working", "old"),
        (1, 0, 1, "working", "old"),
    ]
    for between in (rows, [*rows[:-2], (None, 1, 1, "working", "old")]):
        slices = checked(frame_of("y p n status age", between), slices=["age", "status"]).lead.slices
        assert list(slices["status"]) == [f"retired{AND}working"]


def by_channel(isles_cases):
    recalls = {"card": 48, "phone": 18, "web": 48}
    rows = [
        cell
        for channel, found in recalls.items()
        for region in ("East", "North", "West")
        for cell in table(found, 0, 60 - found, 60, channel, region)
    ]
    rows += [(1, 1, cases, channel, "Isles") for channel, cases in zip(recalls, isles_cases, strict=True)]
    return checked(frame_of("y p n c r", rows), slices=["c", "r", ["c", "r"]])


@pytest.mark.slow
def test_a_small_category_is_merged_with_a_neighbour_and_both_are_named():
    report = by_channel([4, 4, 40])
    assert list(report.lead.slices["c × r"]) == [
        f"{channel} × {region}"
        for channel in ("card", "phone", "web")
        for region in (f"East{AND}Isles", "North", "West")
    ]
    page = plain(render_html(report))
    assert "phone × East and Isles" in page and "Pooled groups" not in page
    assert [each.facts["group"] for each in report.findings if each.code == "group_worse"] == ["phone"]


@pytest.mark.slow
def test_a_category_of_a_few_cases_in_all_is_not_named():
    report = by_channel([2, 3, 2])
    assert "phone × East and 3 other cases" in plain(render_html(report))
    assert b"Isles" not in report.to_json()


@pytest.mark.slow
def test_no_finding_is_about_a_nameless_pool():
    villages = [(1, 0, 8, f"village {at}") for at in range(12)]
    report = by_place([*AYR, *BUTE, *villages], favourable=1)
    assert report.lead.slices["g"]["(pooled groups)"].worse
    assert "pooled groups" not in str([each.facts for each in report.findings])


@pytest.mark.slow
@pytest.mark.parametrize(("kept", "slice_"), [(1200, "a × b"), (300, "a")])
def test_a_crossed_group_that_is_selected_less_is_found_unless_its_margin_is(kept, slice_):
    cells = {("x", "u"): (1200, 800), ("x", "v"): (1200, 800), ("z", "u"): (kept, 800), ("z", "v"): (60, 140)}
    rows = [row for cell, (yes, no) in cells.items() for row in ((1, 1, yes, *cell), (0, 0, no, *cell))]
    report = checked(frame_of("y p n a b", rows), slices=["a", "b", ["a", "b"]], top={"favourable": 1})
    assert [each.facts["slice"] for each in report.findings if each.code == "low_impact_ratio"] == [slice_]


def test_patients_by_postcode_and_age_cannot_be_read_out():
    random = np.random.default_rng(0)
    frame = {
        "y": random.integers(2, size=300),
        "s": random.random(300),
        "zip": [f"ZIP{at}" for at in random.integers(30, size=300)],
        "age": random.integers(20, 60, 300),
    }
    report = built(frame, predicted=None, probability="s", threshold=0.5, slices=[["zip", "age"]])
    assert b"ZIP" not in report.to_json()


def by_month(cases):
    rows = [(at % 2, at % 2, 1, f"2026-{month:02}-15") for month, size in cases.items() for at in range(size)]
    return checked(frame_of("y p n t", rows), date="t", period="month")


def test_a_small_period_keeps_its_place_without_figures():
    report = by_month({1: 40, 2: 50, 4: 60, 5: 70, 6: 3})
    periods = report.lead.periods
    assert list(sizes(periods).values()) == [40, 50, 0, 60, 73, 0]
    assert [name for name, period in periods.items() if period.hidden] == ["2026-06"]
    assert findings(report)["empty_periods"].facts["periods"] == ["2026-03"]
    assert "2026-05 and 3 other cases" in plain(render_html(report))


@pytest.mark.slow
def test_the_halves_of_the_trend_give_no_period_away():
    assert list(sizes(by_month({1: 6, 2: 50, 3: 60, 4: 7}).lead.periods).values()) == [0, 50, 60, 0]
    assert by_month({1: 6, 2: 50, 3: 60, 4: 7}).lead.trend.earlier == ("2026-02", "2026-02")
    assert by_month({1: 50, 2: 3}).lead.trend.shift is None


def test_many_small_periods_still_show_a_trend():
    report = by_month(dict.fromkeys(range(1, 13), 6))
    assert Counter(sizes(report.lead.periods).values()) == {0: 12}
    assert report.lead.trend.shift.differences["accuracy"].value == 0


def by_version(months, *requirements):
    rows = [(*cell, f"2026-{month:02}-15") for month, cells in months.items() for cell in cells]
    return checked(frame_of("y p n g t", rows), *requirements, slices=["g"], date="t", period="month").lead


def test_the_periods_do_not_give_away_what_a_group_took_in():
    old, new = table(10, 5, 5, 10, "v1"), table(40, 5, 5, 40, "v2")
    lead = by_version({1: old, 2: old, 3: new, 4: [*new, (1, 0, 1, "v3")]})
    assert sizes(lead.slices["g"]) == {"v1": 60, "v2": 181}


def test_one_case_hides_no_other_period_and_the_trend_does_not_give_it_away():
    old, new = table(40, 5, 5, 40, "v1"), table(40, 5, 5, 40, "v2")
    lead = by_version({1: old, 2: old, 3: [(1, 0, 1, "v2")], 4: new, 5: table(5, 5, 40, 40, "v2"), 6: new})
    assert list(sizes(lead.periods).values()) == [90, 90, 0, 91, 90, 90]
    assert lead.periods["2026-05"].worse and lead.trend.earlier == ("2026-01", "2026-02")


def test_a_pool_keeps_the_failure_of_a_large_member():
    rows = [*table(99, 1, 1, 99, "a", "x"), *table(99, 1, 1, 99, "b", "y"), *table(40, 1, 10, 99, "a", "y")]
    frame = frame_of("y p n g h", [*rows, (1, 1, 1, "b", "x")])
    report = checked(frame, RECALL | {"min": 0.92, "each": "g × h"}, slices=["g", "h", ["g", "h"]])
    assert report.requirements[0].groups == {f"a × x{AND}y": "not_met", f"b × x{AND}y": "inconclusive"}
