"""A stored run of synthetic data that every later release must open. Never make it again."""

import json
from pathlib import Path

import pytest
from support.runs import invoke

import reportgen
from reportgen.archive.run import open_run

RUN = Path(__file__).parent / "fixtures/format-1"


def test_it_opens_with_nothing_lost():
    report = reportgen.load(RUN)
    assert json.loads(report.to_json()) == json.loads((RUN / "report.json").read_bytes())
    assert json.loads(open_run(RUN).manifest.to_json()) == json.loads((RUN / "manifest.json").read_bytes())
    assert all(
        (report.lead.scores, report.lead.slices, report.lead.periods, report.requirements, report.history)
    )


@pytest.mark.slow
@pytest.mark.parametrize(("language", "formats"), [("en", "html,pdf"), ("fr", "html")])
def test_it_renders(tmp_path, language, formats):
    assert (
        invoke("render", RUN, "--language", language, "--format", formats, "--out", tmp_path).exit_code == 0
    )
    assert "Synthetic data" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_it_verifies():
    done = invoke("verify", RUN)
    assert done.exit_code == 0 and "follow from the counts" in done.stdout, done.output
