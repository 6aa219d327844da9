import re

import pytest
from support.runs import LABELS, invoke, snapshot, write_config

import reportgen


def test_check_accounts_for_the_rows_and_writes_nothing(tmp_path):
    (tmp_path / "feed.csv").write_text("truth,answer\nbenign,Benign\nmalignant,\nmalignant,malignant\n")
    config = write_config(
        tmp_path, LABELS | {"missing": "exclude"}, requirements=[{"metric": "recall", "min": 0.9}]
    )
    done = invoke("check", config)
    assert done.exit_code == 0
    assert (
        "2 of 3 cases" in done.stdout and "missing prediction: 1" in done.stdout and "'Benign'" in done.stdout
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["audit.yaml", "feed.csv"]


def test_check_refuses_bad_data(tmp_path):
    (tmp_path / "feed.csv").write_text("truth,answer\nbenign,unsure\n")
    done = invoke("check", write_config(tmp_path, LABELS))
    assert done.exit_code == 2 and "unsure" in done.stderr


def test_check_only_warns_of_a_secret_that_is_not_on_this_machine(tmp_path):
    done = invoke("check", write_config(tmp_path, signature={"pkcs12": "k.p12", "passphrase_env": "NOT_SET"}))
    assert done.exit_code == 0 and "NOT_SET" in done.stderr


@pytest.fixture
def run(tmp_path):
    return reportgen.build(write_config(tmp_path), formats=["html"]).folder


def test_render_gives_the_same_file_or_another_language(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = snapshot(run.parent)
    assert invoke("render", run / "report.json", "--format", "html").exit_code == 0
    unlinked = re.sub(b'<p class="back">.*?</p>', b"<!-- archive -->", (run / "report.html").read_bytes())
    assert (tmp_path / "report-en/report.html").read_bytes() == unlinked
    assert invoke("render", run, "--language", "fr", "--format", "html", "--out", "fr").exit_code == 0
    assert 'lang="fr"' in (tmp_path / "fr/report.html").read_text(encoding="utf-8")
    assert invoke("verify", "fr").exit_code == 0
    assert snapshot(run.parent) == before


def test_nothing_is_written_into_an_archived_run(run, tmp_path, monkeypatch):
    before = snapshot(run.parent)
    monkeypatch.chdir(run)
    for call in (
        ["render", "report.json"],
        ["render", run, "--out", run],
        ["build", tmp_path / "audit.yaml", "--out", "."],
    ):
        done = invoke(*call, "--format", "json")
        assert done.exit_code == 2 and "never changed" in done.stderr
    assert snapshot(run.parent) == before


def test_render_refuses_what_it_cannot_trust_or_do(run, tmp_path):
    def refusal(source, *options):
        done = invoke("render", source, "--format", "json", "--out", tmp_path / "o", *options)
        assert done.exit_code == 2 and not (tmp_path / "o").exists()
        return done.stderr

    assert "en, fr" in refusal(run, "--language", "xx")
    assert "not a reportgen report" in refusal(tmp_path / "audit.yaml")
    assert "cannot be read" in refusal(tmp_path / "absent.json")
    (run / "report.json").write_bytes((run / "report.json").read_bytes() + b" ")
    assert "has changed" in refusal(run / "report.json")
