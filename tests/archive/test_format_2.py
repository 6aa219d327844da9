"""A condensed run of synthetic data that reportgen 0.3.1 built. Never make it again.

Its limit on a report's size was lowered, so that a small report has the format of a large one.
"""

import json
from pathlib import Path

import pytest
from statsmodels.stats.proportion import proportion_confint
from support.runs import invoke, shown_text

import reportgen

RUN = Path(__file__).parent / "fixtures/format-2"


def test_it_opens_with_nothing_lost():
    report, stored = reportgen.load(RUN), (RUN / "report.json").read_bytes()
    assert (report.format, report.to_json()) == (2, stored)
    assert json.loads(stored)["datasets"]["d"]["slices"]["site"]["south"]["per_class"] == {}
    recall = report.lead.slices["site"]["south"].per_class["b"].recall
    assert (recall.low, recall.high) == pytest.approx(proportion_confint(22, 31, method="wilson"))


@pytest.mark.slow
def test_it_renders(tmp_path):
    assert invoke("render", RUN, "--format", "html", "--out", tmp_path).exit_code == 0
    assert "Three classes at two sites" in shown_text(tmp_path / "report.html")


@pytest.mark.slow
def test_it_verifies():
    done = invoke("verify", RUN)
    assert done.exit_code == 0 and "follow from the counts" in done.stdout, done.output
