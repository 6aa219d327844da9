"""Findings, requirements and the change since the last run, put into words."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from markupsafe import Markup

from reportgen.render.changes import against_challengers, since_last_run
from reportgen.render.figures import Figure
from reportgen.render.view import View
from reportgen.render.words import sentences
from reportgen.report.judgements import Finding, RequirementResult
from reportgen.report.metrics import Metric

# Said of the lead dataset only: for the others, the side-by-side table shows the same at a glance.
_ROUTINE = (
    "imbalanced",
    "mostly_false_alarms",
    "false_alarms_in_use",
    "class_absent",
    "small_gain",
    "costs_more_than_constant",
)
_MOST_CHALLENGERS = 2
_RANK = {"alert": 0, "caution": 1, "note": 2}


class Remark(NamedTuple):
    title: Markup
    text: Markup
    severity: str


class RequirementLine(NamedTuple):
    declared: Markup
    figure: Figure
    judged_on: str
    status: str
    remark: Markup
    spoken: Markup  # all of it in one line


def remarks(view: View, *, with_history: bool = True) -> list[Remark]:
    """What to look at, most pressing first, without what the verdict has already said."""
    words, lead = view.words, view.report.lead_name
    found = [finding for finding in view.report.findings if _adds_something(view, finding)]
    left_out = [one for one in found if one.code == "cases_left_out" and one.dataset == lead]
    found.sort(key=lambda one: (one not in left_out, _RANK[one.severity], one.dataset != lead))
    worded = [_remark(view, finding) for finding in found]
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
    return worded


def _adds_something(view: View, finding: Finding) -> bool:
    if finding.dataset != view.report.lead_name:
        return finding.code not in _ROUTINE
    in_verdict = view.binary and finding.facts.get("class") == view.positive
    return not (finding.code == "class_mostly_missed" and in_verdict)


def _remark(view: View, finding: Finding) -> Remark:
    words, key = view.words, f"findings.{finding.code}"
    facts: dict[str, Any] = dict(finding.facts)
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
    said = [words(f"{key}.text", **facts, n=facts.get("support", 0))]
    # A sentence named after a fact is added when that fact has something to say.
    for name, value in facts.items():
        if words.has(f"{key}.{name}") and value is not None and value != [] and (value or name != "others"):
            said.append(words(f"{key}.{name}", **facts, **({"n": value} if type(value) is int else {})))
    if words.has(f"{key}.binary") and view.document.reference_standard:
        said.append(words(f"{key}.{'binary' if facts['rarest'] == view.report.positive else 'multiclass'}"))
    text = sentences(said)
    if finding.dataset != view.report.lead_name:
        text = sentences([text, words("findings.in_dataset", dataset=finding.dataset)])
    return Remark(words(f"{key}.title"), text, finding.severity)


def requirement_lines(view: View) -> list[RequirementLine]:
    return [_requirement(view, result) for result in view.report.requirements]


def _requirement(view: View, result: RequirementResult) -> RequirementLine:
    words, figures = view.words, view.figures
    if result.beats:
        form = "beats_baseline" if result.beats == "baseline" else "beats_challenger"
        figure = figures.difference(result.metric, result.observed)
    else:
        form = "max" if result.min is None else "min" if result.max is None else "between"
        figure = figures.metric(result.metric, result.observed, bounds=(result.min, result.max))
    limits = {
        key: figures.bound(result.metric, limit)
        for key, limit in (("min", result.min), ("max", result.max))
        if limit is not None
    }
    name = words(f"metrics.{result.metric}.name")
    declared = [words(f"requirements.{form}", name=name, rival=result.beats, **limits)]
    dataset = result.dataset if result.dataset != view.report.lead_name else None
    for key, value in (("class", result.class_), ("each", result.each), ("dataset", dataset)):
        if value is not None:
            declared.append(words(f"requirements.{key}", name=value))
    if result.group is not None and result.status != "met":
        declared.append(words("requirements.deciding", group=result.group))
    on_estimate = result.basis == "estimate"
    if on_estimate:
        declared.append(words("requirements.on_estimate"))
    judged_on = figure.value if on_estimate else figure.interval or figure.value
    text = sentences(declared)
    spoken = words(
        "requirements.spoken",
        status=words(f"status.{result.status}"),
        declared=text,
        measured=figure.with_interval,
    )
    return RequirementLine(text, figure, judged_on, result.status, _explained(view, result), spoken)


def _explained(view: View, result: RequirementResult) -> Markup:
    words = view.words
    said = []
    if result.group is not None:
        met = sum(status == "met" for status in result.groups.values())
        said.append(words("requirements.groups", n=met, of=len(result.groups), group=result.group))
    if result.reason:
        why = words(f"reasons.{result.reason}", classes=result.observed.classes)
        said.append(words("requirements.reason", why=why))
    if result.cases_to_settle:
        said.append(
            words(
                "requirements.to_settle_group" if result.each else "requirements.to_settle",
                cases=result.cases_to_settle,
            )
        )
    return sentences(said)


def statuses_outcome(view: View, statuses: Sequence[str]) -> Markup:
    """One phrase for all the requirements; empty if there are none."""
    for status in ("not_met", "inconclusive", "met"):
        if status in statuses:
            return view.words(f"requirements.outcome.{status}", n=statuses.count(status))
    return Markup()
