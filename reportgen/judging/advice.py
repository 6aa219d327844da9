"""The line of config that would state an assumption about each kind of missing value."""

import json
import re
from collections.abc import Iterable, Sequence

from reportgen.compute.missing_truth import MissingTruth
from reportgen.config.dataset import Dataset
from reportgen.judging.worst_case import UNANSWERED
from reportgen.report.judgements import Gap


def lines_to_assume(gaps: Iterable[Gap], datasets: Sequence[tuple[Dataset, MissingTruth]]) -> list[str]:
    """Gives only lines that the data would not withdraw at once. `datasets` starts with the one judged."""
    config, lines = datasets[0][0], []
    for gap in gaps:
        if gap in UNANSWERED:
            lines.append("among: answered")
        elif gap == "group" and not config.missing_group:
            lines.append("missing_group: random")
        elif gap == "filter":
            lines.append("where: (…) IS TRUE")
        elif gap == "date":
            dated = next(each for each, _ in datasets if each.window and each.date)
            lines.append(f"where: {'… AND ' if dated.where else ''}{_plain(str(dated.date))} IS NOT NULL")
        elif gap == "truth":
            lines += filter(None, (_of_truths(truths) for _, truths in datasets))
    return list(dict.fromkeys(lines))


def _of_truths(truths: MissingTruth) -> str | None:
    if truths.is_complete:
        return None
    columns = [column for column in truths.adjusted if not truths.by_column(column).unmatched]
    if len(columns) < len(truths.adjusted):
        return None  # some cases are like none that was checked
    if not columns:
        return None if truths.assumptions else "missing_truth: random"
    named = ", ".join(map(_plain, [*truths.depends_on, columns[0]]))
    return f"missing_truth: {{depends_on: [{named}]}}"


def _plain(name: str) -> str:
    """Quotes a name, as both YAML and SQL do, unless it is one plain word."""
    return name if re.fullmatch(r"[^\W\d]\w*", name) else json.dumps(name, ensure_ascii=False)
