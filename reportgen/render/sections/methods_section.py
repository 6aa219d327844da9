"""The methods that this report used."""

from collections.abc import Iterator

from reportgen.render.blocks import (
    Block,
    Facts,
)
from reportgen.render.view import View


def blocks(view: View) -> Iterator[Block]:
    words, report, has = view.words, view.report, view.section
    used = {
        "intervals": True,
        "accuracy": report.cut_off,
        "skill": True,
        "missing": any(result.worst_case for result in report.requirements)
        or any(dataset.assumptions for dataset in report.datasets.values()),
        "weights": any(dataset.weighted for dataset in report.datasets.values()),
        "grades": report.ordered,
        "margins": any(result.margin for result in report.requirements),
        "clusters": any(dataset.clusters for dataset in report.datasets.values()),
        "scores": has("scores"),
        "risk": view.binary and has("scores"),
        "cuts": any(result.at.keys() - {"threshold"} for result in report.requirements),
        "calibration": view.binary and has("calibration"),
        "ratings": has("grades"),
        "usefulness": has("usefulness"),
        "stability": has("stability"),
        "groups": has("groups") or has("periods"),
        "challengers": has("challengers"),
        "changes": has("datasets") or has("history") or has("periods"),
        **dict.fromkeys(("rounding", "limits", "software"), True),
    }
    values = {
        "proportions": words(f"methods.{report.interval}"),
        "others": words("methods.two_classes" if view.binary else "methods.more_classes"),
        "p": view.lead.baseline.p_binomial,
        "test": words("methods.fisher" if view.binary else "methods.permutation"),
        "versions": ", ".join(map(" ".join, report.versions.items())),
        "time": report.created.strftime("%Y-%m-%d %H:%M %Z"),
    }
    rows = [
        (words(f"methods.{key}.title"), words(f"methods.{key}.text", **values)) for key in used if used[key]
    ]
    yield Facts(rows, "facts terms")
