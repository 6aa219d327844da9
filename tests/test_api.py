import html
import re
import subprocess
import sys
from datetime import date, datetime

import pytest
from support.runs import write_config

import reportgen

CONFIG = {
    "title": '"><b>Mine',
    "classes": ["no", "yes"],
    "positive": "yes",
    "datasets": {"d": {"actual": "y", "predicted": "p"}},
}
DATA = {"d": {"y": ["no", "no", "yes", "yes"], "p": ["no", "no", "yes", "no"]}}


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_no_formats_writes_nothing(tmp_path):
    report = reportgen.build(CONFIG, data=DATA, formats=())
    assert isinstance(report, reportgen.Report) and report.lead.metrics["accuracy"].value == 0.75
    assert (report.files, report.folder, list(tmp_path.iterdir())) == ({}, None, [])


def test_a_report_knows_its_files_and_loads_from_each(tmp_path):
    report = reportgen.build(CONFIG, DATA, out="mine")
    assert report.files == {kind: tmp_path / f"mine/report.{kind}" for kind in ("pdf", "html", "json")}
    assert report.to_json() == report.files["json"].read_bytes()
    assert str(report.files["pdf"]) in repr(report)
    assert reportgen.load("mine") == reportgen.load("mine/report.json") == report
    assert reportgen.load(report.files["pdf"].rename("alone.pdf")) == report


def test_a_notebook_gets_the_whole_page_inside_a_frame():
    report = reportgen.build(CONFIG, DATA, formats="html")
    frame = re.fullmatch(r'<iframe [^<>]*srcdoc="([^"<>]*)"[^<>]*></iframe>', report._repr_html_())
    assert html.unescape(frame[1]) == report.files["html"].read_text(encoding="utf-8")


@pytest.mark.parametrize("day", ["2026-03-02", date(2026, 3, 2), datetime(2026, 3, 2, 23, 59)])
def test_as_of_takes_any_kind_of_day(tmp_path, day):
    assert reportgen.build(write_config(tmp_path), formats=(), as_of=day).as_of == date(2026, 3, 2)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"data": [1]}, reportgen.ConfigError),
        ({"as_of": "March"}, reportgen.ConfigError),
        ({"formats": ["docx"]}, reportgen.ConfigError),
        ({"data": {"d": {"y": ["maybe"], "p": ["no"]}}}, reportgen.DataError),
    ],
)
def test_faults_raise_the_exported_errors(options, error):
    with pytest.raises(error):
        reportgen.build(CONFIG, **{"data": DATA, "formats": ()} | options)


def test_importing_the_package_loads_no_library():
    loaded = subprocess.check_output(
        [sys.executable, "-c", "import reportgen, sys; print(*sys.modules)"], text=True
    )
    assert not {"numpy", "pydantic", "msgspec", "click"} & set(loaded.split())
