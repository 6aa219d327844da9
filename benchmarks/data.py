"""Synthetic predictions, written once. Each value is seeded or a hash of its row number, and repeats."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np

WORK = Path(__file__).resolve().parent / ".work"

_MACROS = """
CREATE MACRO draw(i, k) AS ((hash(i * 256 + k) >> 11) + 0.5) / 2 ** 53;
CREATE MACRO pick(i, k, n) AS floor(draw(i, k) * n)::INTEGER;
CREATE MACRO positive(i) AS draw(i, 0) < 0.04;
CREATE MACRO probability(i) AS
    round(1 / (1 + exp(4 - 4 * positive(i)::INTEGER - 0.8 * ln(draw(i, 1) / (1 - draw(i, 1))))), 8);
CREATE MACRO word(yes) AS if(yes, 'fraud', 'genuine');
CREATE MACRO answer(i, n) AS if(draw(i, 1) < 0.8, pick(i, 0, n), pick(i, 2, n));
"""


def binary(*, word: str = "word({})", groups: int = 8, days: int = 365, key: str = "i") -> str:
    """Six columns and 4% positives."""
    return (
        f"{key} AS id, {word.format('positive(i)')} AS actual, "
        f"{word.format('probability(i) >= 0.5')} AS predicted, probability(i) AS p, "
        f"'region ' || pick(i, 2, {groups}) AS region, DATE '2023-01-01' + pick(i, 3, {days}) AS day"
    )


def moment(spelling: str) -> str:
    """Any second of a year."""
    return f"strftime(TIMESTAMP '2025-01-01' + to_seconds(pick(i, 7, 31000000)), '{spelling}')"


def multiclass(classes: int, groups: int = 8) -> str:
    return (
        f"'c' || pick(i, 0, {classes}) AS actual, 'c' || answer(i, {classes}) AS predicted, "
        f"'region ' || pick(i, 3, {groups}) AS region"
    )


def probabilities(classes: int) -> str:
    """Each row adds up to 1."""
    top = "(0.3 + 0.6 * draw(i, 4))"
    columns = (
        f"round(if(answer(i, {classes}) = {k}, {top}, (1 - {top}) / {classes - 1}), 8) AS c{k}"
        for k in range(classes)
    )
    return f"'c' || pick(i, 0, {classes}) AS actual, {', '.join(columns)}"


def logits(rows: int, classes: int) -> tuple[Path, Path]:
    """NumPy files of the truth and of 32-bit logits, with classes of equal size."""
    folder = WORK / "data" / f"logits-{rows}-{classes}"
    truth_file, logits_file = folder / "truth.npy", folder / "logits.npy"
    if not truth_file.exists():
        random = np.random.default_rng(0)
        truth = random.permutation(np.arange(rows) % classes)
        matrix = 2 * random.standard_normal((rows, classes), dtype=np.float32)
        matrix[np.arange(rows), truth] += 7
        folder.mkdir(parents=True, exist_ok=True)
        np.save(logits_file, matrix)
        np.save(truth_file, truth)
    return truth_file, logits_file


@dataclass(frozen=True)
class Data:
    columns: str = binary()
    suffix: str = "csv"
    options: str = ""
    """Of DuckDB's COPY."""

    def path(self, rows: int) -> Path:
        recipe = hashlib.sha256(f"{_MACROS}{self}".encode()).hexdigest()[:8]
        path = WORK / "data" / f"{rows}-{recipe}.{self.suffix}"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_name(f"draft-{path.name}")
            self._write(rows, draft)
            draft.rename(path)
        return path

    def _write(self, rows: int, path: Path) -> None:
        query = f"SELECT {self.columns} FROM range({rows}) AS numbers(i)"
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
            connection.execute(_MACROS)
            if self.suffix == "xlsx":
                connection.sql(query).df().to_excel(path, index=False)
            else:
                options = f"({self.options})" if self.options else ""
                connection.execute(f"COPY ({query}) TO ? {options}", [str(path)])
