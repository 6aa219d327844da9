"""A model that gives scores alone is judged on its ranking."""

from math import log

from reportgen.compute.arrays import sum_by
from reportgen.compute.counts.count_table import CountTable
from reportgen.compute.counts.evaluate import prevalence
from reportgen.compute.counts.sampled import weighted_totals
from reportgen.compute.inference.tails import normal_tails
from reportgen.report.evaluation import Baseline, ClassResult, Evaluation, Rows, Skill, Verdict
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


def evaluate_truths(table: CountTable) -> Evaluation:
    """Gives all that the truths say without answers: the class sizes and, of two, the prevalence."""
    names = table.settings.classes
    sizes = sum_by(table.actual, table.count, len(names)).tolist()
    return Evaluation(
        rows=Rows(sum(sizes)),
        confusion={},
        metrics={} if table.settings.positive is None else {"prevalence": prevalence(table)},
        per_class={
            name: ClassResult(size, 0, *[_NO_ANSWERS] * 5) for name, size in zip(names, sizes, strict=True)
        },
        baseline=Baseline(None, None, None, None, None, _NO_ANSWERS, 0, 0),
        verdict=Verdict("not_assessable", "not_distinguishable", None),
        weighted=None if table.cells.scale is None else weighted_totals(table),
    )
