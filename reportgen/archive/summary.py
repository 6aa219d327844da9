"""What a later run needs to know of this one: its key figures, and whether it measured the same thing."""

import msgspec

from reportgen.archive.files import sha256
from reportgen.report import Report
from reportgen.report.history import RunSummary

_TRACKED = ("accuracy", "balanced_accuracy", "recall", "precision", "specificity", "prevalence", "auc")
# The keys of a dataset that decide which cases count, and what counts as their truth and prediction.
_MEANING = (
    "actual",
    "predicted",
    "probability",
    "probabilities",
    "confidence",
    "score",
    "threshold",
    "count",
    "missing",
    "missing_values",
    "where",
    "table",
    "query",
)


def summarise(report: Report, run: str) -> RunSummary:
    lead = report.lead
    return RunSummary(
        run=run,
        created=report.created,
        as_of=report.as_of,
        evaluated=lead.rows.evaluated,
        baseline_accuracy=lead.baseline.accuracy,
        verdict=lead.verdict,
        requirements=[requirement.status for requirement in report.requirements],
        metrics={name: lead.metrics[name] for name in _TRACKED if name in lead.metrics},
        window=lead.source.window,
        alerts=sum(finding.severity == "alert" for finding in report.findings) + report.worse_than_last_run,
    )


def model_identity(report: Report) -> str:
    """What tells this model from others that share an archive. Empty if nothing does."""
    document = report.document
    return document.model.id or document.model.name or document.title or ""


def comparison_key(report: Report) -> str:
    """Equal for runs that can be compared. Paths, dates, groups, requirements and looks may differ."""
    dataset = report.config["datasets"][report.lead_name]
    spellings = report.config["classes"] if isinstance(report.config["classes"], dict) else {}
    meaning = {
        "classes": {name: sorted(spellings.get(name, ())) for name in report.classes},
        "positive": report.positive,
        "dataset": report.lead_name,
        "join": dataset.get("join", {}).get("key"),
        "window_on": dataset["date"] if "window" in dataset else None,
    } | {key: dataset[key] for key in _MEANING if key in dataset}
    return sha256(msgspec.json.encode(meaning, order="sorted"))
