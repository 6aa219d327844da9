"""Each formula with this report's own numbers in it, so that a reader can redo it by hand."""

from typing import NamedTuple

from markupsafe import Markup

from reportgen.render.view import View

# Symbols in braces become either their names or their counts.
_TWO_CLASSES = {
    "accuracy": "({tp} + {tn}) / ({tp} + {tn} + {fp} + {fn})",
    "recall": "{tp} / ({tp} + {fn})",
    "precision": "{tp} / ({tp} + {fp})",
    "specificity": "{tn} / ({tn} + {fp})",
    "npv": "{tn} / ({tn} + {fn})",
    "balanced_accuracy": "({tp} / {P} + {tn} / {N}) / 2",
    "f1": "2 × {tp} / (2 × {tp} + {fp} + {fn})",
    "mcc": "({tp} × {tn} − {fp} × {fn}) / √({P} × {N} × {P_} × {N_})",
    "kappa": "2 × ({tp} × {tn} − {fp} × {fn}) / ({P_} × {N} + {P} × {N_})",
    "lr_pos": "({tp} / {P}) / ({fp} / {N})",
    "lr_neg": "({fn} / {P}) / ({tn} / {N})",
}
_MORE_CLASSES = {
    "accuracy": "{c} / {n}",
    "balanced_accuracy": "{R} / {K}",
    "kappa": "({c} × {n} − {S}) / ({n}² − {S})",
    "mcc": "({c} × {n} − {S}) / √(({n}² − {Sp}) × ({n}² − {St}))",
}


class Formula(NamedTuple):
    name: Markup
    symbols: str
    numbers: str
    result: str


def formulas(view: View) -> list[Formula]:
    lead, numbers = view.lead, view.numbers
    counts = _two_class_counts(view) if view.binary else _sums(view)
    counts |= {"n": lead.rows.evaluated, "m": lead.per_class[lead.imbalance.commonest].support}
    names = {key: str(view.words(f"formulas.symbols.{key}")) for key in counts}
    values = {key: numbers.fixed(count, 6, trim=True) for key, count in counts.items()}

    def worked(name: Markup, pattern: str, value: float | None) -> Formula:
        result = view.figures.undefined if value is None else numbers.decimal(value, 4, trim=True)
        return Formula(name, pattern.format(**names), pattern.format(**values), result)

    patterns = dict(_TWO_CLASSES if view.binary else _MORE_CLASSES)
    if view.binary and not (counts["P"] and counts["N"]):
        del patterns["balanced_accuracy"]  # it then covers the one class that occurs
    rows = [
        worked(view.words(f"metrics.{name}.name"), pattern, lead.metrics[name].value)
        for name, pattern in patterns.items()
        if view.shows(name)
    ]
    rows.insert(1, worked(view.words("formulas.baseline"), "{m} / {n}", lead.baseline.accuracy))
    return rows


def _two_class_counts(view: View) -> dict[str, float]:
    cells = view.cells(view.lead)
    tp, fn, fp, tn = cells.values()
    return {**cells, "P": tp + fn, "N": fp + tn, "P_": tp + fp, "N_": fn + tn}


def _sums(view: View) -> dict[str, float]:
    classes = view.lead.per_class.values()
    return {
        "c": view.lead.metrics["accuracy"].count or 0,
        "K": sum(1 for one in classes if one.support),
        "R": sum(one.recall.value or 0 for one in classes),
        "S": sum(one.support * one.predicted for one in classes),
        "St": sum(one.support**2 for one in classes),
        "Sp": sum(one.predicted**2 for one in classes),
    }
