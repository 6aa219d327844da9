"""Each example config, through the command line, against figures worked out from its data."""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from pypdf import PdfReader
from sklearn.metrics import accuracy_score, balanced_accuracy_score

pytestmark = pytest.mark.slow

CONFIGS = Path(__file__).parents[2] / "configs"
DATA = CONFIGS / "data"


def tumours():
    return [1] * 9 + [0] * 91, [1] + [0] * 8 + [1] + [0] * 90


def columns(frame, actual, predicted):
    return frame[actual], frame[predicted]


def fraud(month=None):
    frame = pd.read_parquet(DATA / "fraud-synthetic.parquet")
    return columns(frame[frame.timestamp.dt.month == month] if month else frame, "outcome", "prediction")


EXAMPLES = {
    "tumour": (0, tumours),
    "tumeur": (0, tumours),
    "wisconsin": (0, lambda: columns(pd.read_csv(DATA / "wisconsin.csv"), "diagnosis", "prediction")),
    "digits": (0, lambda: columns(pd.read_csv(DATA / "digits.csv"), "digit", "prediction")),
    "fraud": (0, fraud),
    "monthly-audit": (0, lambda: fraud(11)),
    "etude-diagnostique": (
        3,
        lambda: columns(
            pd.read_csv(DATA / "diagnostic-synthetic.csv", sep=";").dropna(), "référence", "résultat"
        ),
    ),
}


@pytest.mark.parametrize("name", sorted(path.stem for path in CONFIGS.glob("*.yaml")))
def test_example(name, tmp_path):
    status, labels = EXAMPLES[name]
    command = ["build", CONFIGS / f"{name}.yaml", "--out", tmp_path, "--as-of", "2026-12-01"]
    run = subprocess.run([sys.executable, "-m", "reportgen", *command], capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (status, "")

    metrics = next(iter(json.loads((tmp_path / "report.json").read_bytes())["datasets"].values()))["metrics"]
    assert metrics["accuracy"]["value"] == pytest.approx(accuracy_score(*labels()))
    assert metrics["balanced_accuracy"]["value"] == pytest.approx(balanced_accuracy_score(*labels()))
    page_one = PdfReader(tmp_path / "report.pdf").pages[0].extract_text()
    assert "".join(run.stdout.splitlines()[0].split()) in "".join(page_one.split())
    assert all((tmp_path / file).stat().st_size < 300_000 for file in ("report.pdf", "report.html"))
