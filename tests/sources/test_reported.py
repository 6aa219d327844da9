"""What a report says of how its files were read, and that it verifies against them."""

from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from support.files import write

from reportgen.cli import main

CONFIG = """
classes: [0, 1]
positive: 1
language: {language}
datasets:
  paired: {{path: z.npy, join: {{path: y.txt, by: position}}, header: false, logits: value,
            actual: {{position: 1, from: join}}}}
  saved: {{counts: {{path: m.csv, rows: predicted}}}}
  live: {{path: z.npy, logits: value}}
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["first row with first row", "rows were read as the predictions", "Not known yet"]),
        (
            "fr",
            ["la première ligne avec la première", "prédictions sont lues en lignes", "Pas encore connue"],
        ),
    ],
)
def test_a_report_states_the_pairing_and_verifies(tmp_path, monkeypatch, language, sentences):
    def run(line):
        return CliRunner().invoke(main, line.split())

    monkeypatch.chdir(tmp_path)
    logits = np.random.default_rng(2).normal(size=(80, 2))
    np.save("z.npy", logits)
    np.savetxt("y.txt", logits[:, 1] > 0, "%d")
    write(Path("m.csv"), ",0,1\n0,50,8\n1,2,20\n")
    write(Path("c.yaml"), CONFIG.format(language=language))
    built = run("build c.yaml --format html --out run")
    assert built.exit_code == 0, built.output
    page = Path("run/report.html").read_text()
    assert [text for text in (*sentences, "m.csv", "y.txt") if text not in page] == []
    verified = run("verify run --config c.yaml")
    assert verified.exit_code == 0, verified.output
    write(Path("m.csv"), ",1,0\n0,8,50\n1,20,2\n")
    assert "not those that were read: m.csv" in run("verify run --config c.yaml").output
