"""What a run says of the runs before it, through a real archive."""

import json

import pytest

import reportgen
from reportgen.render.mail import render_mail
from reportgen.render.terminal import verdict_lines


@pytest.fixture
def audit(tmp_path):
    def run(month, found, cases=1000):
        day = f"2026-{month:02}-01"
        cells = [(1, 1, found), (1, 0, cases - found), (0, 0, 9 * cases), (0, 1, cases // 10)]
        (tmp_path / "d.csv").write_text("y,p,n,t\n" + "".join(f"{y},{p},{n},{day}\n" for y, p, n in cells))
        dataset = {"path": "d.csv", "actual": "y", "predicted": "p", "count": "n", "date": "t"}
        dataset |= {"arrives": "monthly"}  # or one day's cases would not cover the window
        config = {"classes": [0, 1], "positive": 1, "datasets": {"d": dataset | {"window": "previous month"}}}
        (tmp_path / "audit.yaml").write_text(json.dumps(config))
        report = reportgen.build(tmp_path / "audit.yaml", as_of=f"2026-{month + 1:02}-01", formats=["json"])
        return report, " ".join(" ".join(verdict_lines(report)).split())

    return run


def test_a_fall_is_named_with_its_month_and_leads_the_subject(audit, tmp_path):
    audit(1, 900)
    report, said = audit(2, 800)
    assert "Against January 2026, beyond chance: accuracy −1.0 pts, recall −10.0 pts" in said
    assert report.needs_attention
    assert render_mail(report).subject.startswith("Worse than the last run")
    index = (tmp_path / "output/audit/index.html").read_text(encoding="utf-8")
    assert "February\u00a02026" in index
    assert index.count("Worse than the last run") == 1


def test_a_fall_too_small_to_matter_raises_no_alarm(audit):
    audit(1, 900_000, 1_000_000)
    report, said = audit(2, 890_000, 1_000_000)
    assert "recall −1.0 pts" in said
    assert not report.needs_attention


@pytest.mark.slow
def test_a_slow_slide_shows_against_the_first_run(audit):
    for month, found in enumerate((900, 880, 860, 840), 1):
        _, said = audit(month, found)
    assert "Against March 2026, no change is beyond chance. Against January 2026: recall −6.0 pts" in said


def test_page_one_names_every_change_that_the_table_calls_beyond_chance(tmp_path):
    config = {"classes": [0, 1], "positive": 1, "title": "t", "output": str(tmp_path)}
    config["datasets"] = {"d": {"actual": "y", "probability": "s", "count": "n"}}
    for day, share in (("2026-01-01", 1), ("2026-02-01", 0.5)):
        rows = {
            "y": [1, 0, 1, 0],
            "s": [each * share for each in (0.8, 0.8, 0.1, 0.1)],
            "n": [800, 200, 100, 900],
        }
        report = reportgen.build(config, rows, as_of=day, formats="json, md")
    assert "beyond chance: observed over expected" in report.to_markdown()
