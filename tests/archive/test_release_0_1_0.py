"""An archive of synthetic data that reportgen 0.1.0 built, pages included. Never make it again."""

import json
import shutil
from pathlib import Path

import pytest
from support.runs import invoke, snapshot

import reportgen
from reportgen.archive.run import open_run

pytestmark = pytest.mark.slow

PROJECT = Path(__file__).parent / "fixtures/release-0.1.0"
ARCHIVE = PROJECT / "output/audit"
JANUARY, FEBRUARY = RUNS = ARCHIVE / "2026-02-02T060000Z", ARCHIVE / "2026-03-02T060000Z"


@pytest.mark.parametrize("path", [ARCHIVE, *RUNS, FEBRUARY / "report.json", FEBRUARY / "report.pdf"])
def test_it_verifies(path):
    done = invoke("verify", path)
    assert done.exit_code == 0 and "follow from the counts" in done.stdout, done.output


def test_its_pdf_alone_is_not_accused_and_passes_with_its_digest(tmp_path):
    pdf = Path(shutil.copy(FEBRUARY / "report.pdf", tmp_path))
    done = invoke("verify", pdf)
    assert "follow from the counts" in done.stdout and "Differences:" not in done.stdout
    assert invoke("verify", pdf, "--sha256", open_run(FEBRUARY).manifest.outputs[pdf.name]).exit_code == 0


@pytest.mark.parametrize("run", RUNS)
def test_it_opens_with_nothing_lost(run):
    report = reportgen.load(run)
    assert report.versions["reportgen"] == "0.1.0"
    assert json.loads(report.to_json()) == json.loads((run / "report.json").read_bytes())
    assert json.loads(open_run(run).manifest.to_json()) == json.loads((run / "manifest.json").read_bytes())


@pytest.mark.parametrize(
    ("source", "language", "formats"),
    [(FEBRUARY / "report.pdf", "en", "html,pdf"), (JANUARY, "fr", "html")],
)
def test_it_renders_and_the_result_verifies(tmp_path, source, language, formats):
    done = invoke("render", source, "--language", language, "--format", formats, "--out", tmp_path)
    assert done.exit_code == 0, done.output
    assert "Screening audit (synthetic data)" in (tmp_path / "report.html").read_text(encoding="utf-8")
    done = invoke("verify", tmp_path)
    assert done.exit_code == 0, done.output


def test_a_new_build_extends_it(tmp_path):
    project = shutil.copytree(PROJECT, tmp_path / "project")
    feed = project / "feed.csv"
    feed.write_text(feed.read_text().replace("2026-01-", "2026-03-"))
    march = reportgen.build(project / "audit.yaml", formats="html", as_of="2026-04-02")
    assert [run.run for run in march.history.runs] == [run.name for run in RUNS]
    assert all(snapshot(march.folder.with_name(run.name)) == snapshot(run) for run in RUNS)
    done = invoke("verify", march.folder.parent)
    assert done.exit_code == 0 and "to run 3" in done.stdout, done.output
