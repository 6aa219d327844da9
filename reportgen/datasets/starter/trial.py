"""The config is tried on the data before it is written, so that `check` accepts it."""

from dataclasses import replace
from datetime import date

from reportgen.config import load_config
from reportgen.datasets.model_scores import ConfidenceError
from reportgen.datasets.read import read_dataset
from reportgen.datasets.starter import Starter
from reportgen.datasets.starter.files import draft


def try_out(starter: Starter) -> Starter:
    """Raises what a build would; otherwise notes how many cases a build has to leave out."""
    config = draft(starter)
    ((name, dataset),) = config["datasets"].items()
    dataset["missing"] = "exclude"
    try:
        rows = read_dataset(load_config(config), name, as_of=date.min).rows  # no window needs the day
    except ConfidenceError:
        choices = replace(starter.choices, probability=None, confidence=starter.choices.probability)
        roles = {"confidence" if key == "probability" else key: ref for key, ref in starter.roles.items()}
        return try_out(replace(starter, choices=choices, roles=roles))
    excluded = rows.excluded or {}
    return replace(starter, left_out=sum(cases for reason, cases in excluded.items() if reason != "blank"))
