"""Findings, withheld passes and the change since the last run, put into words."""

from collections import defaultdict
from datetime import date
from typing import Any, NamedTuple

from markupsafe import Markup

from reportgen.render.changes import against_challengers, since_last_run
from reportgen.render.requirements import why_withheld
from reportgen.render.view import View
from reportgen.render.words import sentences
from reportgen.report.judgements import Finding, RequirementResult
from reportgen.report.record import Metric

# Said of the lead dataset only: for the others, the side-by-side table shows the same at a glance.
_ROUTINE = (
    "imbalanced",
    "mostly_false_alarms",
    "false_alarms_in_use",
    "class_absent",
    "small_gain",
    "costs_more_than_constant",
)
# The finding that already gives a reason for withholding a pass.
_EXPLAINED_BY = {"window": "window_not_covered", "never_checked": "truth_missing_unevenly"}
_MOST_CHALLENGERS = 2
_RANK = {"alert": 0, "caution": 1, "note": 2}


class Remark(NamedTuple):
    title: Markup
    text: Markup
    severity: str
    explains_status: bool = False  # of a requirement, so it belongs on page one


def remarks(view: View, *, with_history: bool = True) -> list[Remark]:
    """What to look at, most pressing first, without what the verdict has already said."""
    words, lead = view.words, view.report.lead_name
    found = [finding for finding in view.report.findings if _adds_something(view, finding)]
    left_out = [one for one in found if one.code == "cases_left_out" and one.dataset == lead]
    found.sort(key=lambda one: (one not in left_out, _RANK[one.severity], one.dataset != lead))
    withheld = _withheld(view)
    worded = [_remark(view, one, len(withheld.pop((one.dataset, one.code), ()))) for one in found]
    ahead = [
        one.facts["challenger"] for one in found if one.code == "challenger_better" and one.dataset == lead
    ]
    after_alerts = len(left_out) + sum(one.severity == "alert" for one in found)
    worded[after_alerts:after_alerts] = [
        Remark(words("challengers.title"), text, "caution")
        for name, text in against_challengers(view)
        if name not in ahead
    ][:_MOST_CHALLENGERS]
    if with_history and (since := since_last_run(view)):
        severity = "alert" if view.report.worse_than_last_run else "caution"
        worded.insert(len(left_out), Remark(words("history.since"), since, severity))
    explaining = [one for one in worded if one.explains_status]
    own = [_withheld_remark(view, results) for results in withheld.values()]
    return [*own, *explaining, *(one for one in worded if one not in explaining)]


def _withheld(view: View) -> dict[tuple[str, str], list[RequirementResult]]:
    """By dataset and reason, which is the code of a finding where one tells it."""
    results = defaultdict(list)
    for result in view.report.requirements:
        if result.withheld:
            results[result.dataset, _EXPLAINED_BY.get(result.withheld, result.withheld)].append(result)
    return results


def _withheld_remark(view: View, results: list[RequirementResult]) -> Remark:
    first, words = results[0], view.words
    said = [why_withheld(view, first), words("requirements.withheld.leaves", n=1)]
    said += [words("requirements.withheld.others", n=len(results) - 1)] if results[1:] else []
    text = _in_dataset(view, sentences(said), first.dataset)
    return Remark(words("requirements.withheld.title"), text, "alert", explains_status=True)


def _in_dataset(view: View, text: Markup, dataset: str) -> Markup:
    if dataset == view.report.lead_name:
        return text
    return sentences([text, view.words("findings.in_dataset", dataset=dataset)])


def _adds_something(view: View, finding: Finding) -> bool:
    if finding.dataset != view.report.lead_name:
        return finding.code not in _ROUTINE
    in_verdict = view.binary and finding.facts.get("class") == view.positive
    return not (finding.code == "class_mostly_missed" and in_verdict)


def _remark(view: View, finding: Finding, withholds: int) -> Remark:
    words, key = view.words, f"findings.{finding.code}"
    facts: dict[str, Any] = dict(finding.facts)
    if finding.code == "window_not_covered":
        facts |= {end: date.fromisoformat(facts[end]) for end in ("first", "last")}
    if finding.code == "low_impact_ratio":
        facts["answer"] = view.selected
    # A finding that has several faults names the one that fired.
    opening = facts.pop("fault", "text")
    if "metric" in facts and "change" in facts:
        size = view.figures.number(facts["metric"], abs(facts["change"]))
        facts["size"] = size if facts["metric"] == "auc" else words.styled(facts["change"], "points")
        facts["direction"] = words("higher" if facts["change"] > 0 else "lower")
    elif "change" in facts:
        facts["direction"] = words("higher" if facts["change"] > 0 else "lower")
    if finding.code == "challenger_better":
        dataset, metric = view.report.datasets[finding.dataset], facts["better_on"][0]
        theirs = dataset.challengers[facts["challenger"]].metrics[metric]
        figure = view.figures.metric(metric, theirs, dataset.metrics[metric].value)
        facts |= {
            "metric": metric,
            "theirs": figure.value,
            "ours": figure.beside,
            "better_on": facts["better_on"][1:],
        }
    if "constant_cost" in facts:
        figure = view.figures.metric("ratio", Metric(facts["cost"]), facts["constant_cost"])
        facts |= {"cost": figure.value, "constant_cost": figure.beside}
    if "skill" in facts:
        facts["skill"] = words(f"skill.{facts['skill']}.sentence")
    said = [words(f"{key}.{opening}", **facts, n=facts.get("support", 0))]
    # A sentence named after a fact is added when that fact has something to say.
    for name, value in facts.items():
        if words.has(f"{key}.{name}") and value is not None and value != [] and (value or name != "others"):
            said.append(words(f"{key}.{name}", **facts, **({"n": value} if type(value) is int else {})))
    if words.has(f"{key}.binary") and view.document.reference_standard:
        said.append(words(f"{key}.{'binary' if facts['rarest'] == view.report.positive else 'multiclass'}"))
    if withholds:
        said.append(words("requirements.withheld.leaves", n=withholds))
    text = _in_dataset(view, sentences(said), finding.dataset)
    return Remark(words(f"{key}.title"), text, finding.severity, bool(withholds))
