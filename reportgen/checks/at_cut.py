"""The figure of a requirement that fixes its own cut."""

from typing import cast

from reportgen.compute.scores.cuts import Cuttable, Held
from reportgen.compute.scores.estimates import Sample
from reportgen.compute.scores.score_rows import ScoreRows
from reportgen.compute.tally import Settings, Tally
from reportgen.compute.usefulness import net_benefits
from reportgen.config.requirement import Requirement
from reportgen.report.record import Metric


def figure_at_cut(
    requirement: Requirement, tally: Tally, settings: Settings, prevalence: float | None
) -> Metric:
    """For beating the baseline, the gain over it."""
    assert requirement.at is not None and settings.positive is not None
    ((held, share),) = requirement.at.given.items()
    sample = Sample(tally.cells, settings)
    if not sample.support.all():
        return Metric(None, reason="one_class" if sample.cases else "no_cases")
    column = tally.scores and ScoreRows.of(tally.scores.columns[settings.positive])
    cuttable = column and Cuttable.of(column, sample, settings.positive)
    if cuttable and held != "threshold":
        return cuttable.best_while(cast(Held, held), share)
    slack = cuttable.ranking.largest_bin if cuttable else 0
    (point,) = net_benefits(sample, tally.scores, [share], prevalence, slack)
    return point.gain if requirement.beats else point.model
