"""A model that gives scores alone is judged on its ranking."""

from math import log

from msgspec.structs import asdict, replace

from reportgen.compute.inference.tails import normal_tails
from reportgen.metrics import METRICS
from reportgen.report.evaluation import Baseline, Evaluation, Skill, Verdict
from reportgen.report.record import Level, Metric

_NO_ANSWERS = Metric(None, reason="no_cut_off")
_NEAR_END = 1e-12


def log_odds(auc: Metric, level: Level, towards: float) -> tuple[float, float] | None:
    """Its logit, and the standard error that its limit on the side of `towards` implies."""
    if auc.value is None or auc.low is None or auc.high is None:
        return None
    shares = (
        min(max(x, _NEAR_END), 1 - _NEAR_END)
        for x in (auc.value, auc.low if auc.value > towards else auc.high)
    )
    value, limit = (log(share / (1 - share)) for share in shares)
    return value, max(abs(value - limit) / level.z, _NEAR_END)


def ranking_verdict(auc: Metric, level: Level) -> Verdict:
    if auc.value is None:
        return Verdict("not_assessable", "not_distinguishable", None)
    if (found := log_odds(auc, level, 0.5)) is None:
        return Verdict("not_shown", "not_distinguishable", None)
    above, below = normal_tails(*found)
    skill: Skill = "shown" if above < level.tail else "inverted" if below < level.tail else "not_shown"
    return Verdict(skill, "not_distinguishable", above, "delong")


def without_answers(evaluation: Evaluation, level: Level) -> Evaluation:
    def of_answers(name: str) -> bool:
        return name in METRICS and not METRICS[name].from_scores and name != "prevalence"

    return replace(
        evaluation,
        confusion={},
        metrics={name: metric for name, metric in evaluation.metrics.items() if not of_answers(name)},
        per_class={
            class_: replace(
                own, predicted=0, **{name: _NO_ANSWERS for name in asdict(own) if of_answers(name)}
            )
            for class_, own in evaluation.per_class.items()
        },
        baseline=Baseline(None, None, None, None, None, _NO_ANSWERS, 0, 0),
        verdict=ranking_verdict(evaluation.metrics["auc"], level),
        weighted=evaluation.weighted and replace(evaluation.weighted, confusion={}),
    )
