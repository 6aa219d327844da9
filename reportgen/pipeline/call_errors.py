"""The pipeline's errors speak of a config. Here they are reworded for a caller of `evaluate`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from reportgen.errors import ConfigError, DataError, Problem
from reportgen.pipeline.call import DATASET

_REWORDED: dict[str, Any] = {
    rf"^{DATASET}, row (\d+)": lambda row: f"At position {int(row[1]) - 1}",
    rf"^(datasets\.)?{DATASET}(: |$)": "",
    rf"^{DATASET} has nothing": "There is nothing",
    rf"datasets\.{DATASET}\.": "",
    r"challengers\.(.+?)(\.(?:probabilit\w+|logits|score|confidence|threshold))?(?=: |$)": r"challengers[\1]",
    r"missing: exclude": 'missing="exclude"',
    r"ordered: true": "ordered=True",
    r"Declare it under classes, as a class or as a spelling of one": "Add it to classes",
    r"under (?=no_answer|missing_values)": "in ",
    r"^probability: 'probabilities'": "probabilities",
    r" If it is a sampling weight.*| If the truth is not known yet.*| If its row is a total.*": "",
    r"(?<=[Ww]rite )score\b": "scores",
    r"^probability\b|(?<=[Ww]rite )probability\b|(?<=place of )probability\b": "probabilities",
    r"(?<=needs )predicted\b|(?<=threshold or )predicted\b": "y_pred",
    r"a score or probability column": "scores or probabilities",
    r"a probability column": "probabilities",
    r", the column (that holds it|of answers)": "",
    r"a dataset with ": "",
    r"models and datasets": "models",
    r"\b[Ww]rite (?=[a-z]+[ =.])(?!how|one)": lambda verb: "Pass " if verb[0][0] == "W" else "pass ",
}


def _reworded(text: str) -> str:
    for pattern, replacement in _REWORDED.items():
        text = re.sub(pattern, replacement, text)
    return text


@contextmanager
def in_terms_of_arguments() -> Iterator[None]:
    try:
        yield
    except (ConfigError, DataError) as error:
        problems = [
            Problem(_reworded(one.message), _reworded(one.key or "") or None) for one in error.problems
        ]
        told = "\n".join(f"{one.key}: {one.message}" if one.key else one.message for one in problems)
        raise (ConfigError if isinstance(error, ConfigError) else DataError)(told, *problems) from None
