import copy
import html
import pickle
import re
import subprocess
import sys
from datetime import date, datetime
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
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


@pytest.mark.slow
def test_a_report_knows_its_files_and_loads_from_each(tmp_path):
    report = reportgen.build(CONFIG, DATA, out="mine")
    assert report.files == {kind: tmp_path / f"mine/report.{kind}" for kind in ("pdf", "html", "json")}
    assert report.to_json() == report.files["json"].read_bytes()
    assert str(report.files["pdf"]) in repr(report)
    assert reportgen.load("mine") == reportgen.load("mine/report.json") == report
    assert reportgen.load(report.files["pdf"].rename("alone.pdf")) == report


def test_a_notebook_gets_the_whole_page_inside_a_frame():
    report = reportgen.build(CONFIG, DATA, formats="html", out="out")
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
        ({"formats": ["pptx"]}, reportgen.ConfigError),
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


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))])
def test_a_result_survives_copying_with_its_files(duplicate):
    report = reportgen.build(CONFIG, DATA, formats="json")
    twin = duplicate(report)
    assert (type(twin), twin.to_json(), twin.files) == (reportgen.Result, report.to_json(), report.files)
    assert twin.files["json"].exists()


def test_an_error_carries_its_problems_even_through_pickle(tmp_path):
    (tmp_path / "a.yaml").write_text(
        "classes: [a, b]\npositive: b\ndatasets:\n  d: {path: d.csv, actual: y, predcted: p}\nprevalence: 2"
    )
    with pytest.raises(reportgen.ConfigError) as caught:
        reportgen.build("a.yaml")
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.problems == (
        reportgen.Problem("unknown key. Did you mean 'predicted'?", "datasets.d.predcted", "a.yaml", 4),
        reportgen.Problem("'2' must be below 1.", "prevalence", "a.yaml", 5),
    )
    assert str(error) == str(caught.value)


@pytest.mark.slow
def test_a_mistake_in_a_users_style_sheet_is_reported(tmp_path):
    (tmp_path / "style.html").write_text("<style>h1 { colour: red }</style>")
    with pytest.warns(UserWarning, match="colour: ?red.*unknown property"):
        reportgen.build(CONFIG | {"document": {"templates": tmp_path}}, DATA, formats="summary")


AS_IT_WAS = """
import csv, gc, logging, os, signal, sys, warnings
import duckdb, numpy, pypdf, scipy.special, scipy.stats, urllib.request

def state():
    loggers = [logging.root, *(logging.getLogger(name) for name in ("pypdf", "pyhanko", "weasyprint"))]
    return (
        csv.field_size_limit(), gc.get_threshold(), gc.get_freeze_count(), dict(os.environ), list(sys.path),
        list(warnings.filters), [list(one.handlers) for one in loggers], signal.getsignal(signal.SIGINT),
        list(numpy.__all__), numpy.geterr(),
    )

before = state()
import reportgen
dataset = {"path": "d.csv", "actual": "y", "predicted": "p"}
report = reportgen.build({"classes": ["a", "b"], "positive": "b", "datasets": {"d": dataset}})
assert reportgen.load(report.files["pdf"]).lead.rows.evaluated == 2
assert state() == before, [pair for pair in zip(before, state()) if pair[0] != pair[1]]
"""


@pytest.mark.slow
def test_a_build_leaves_the_process_as_it_was(tmp_path):
    (tmp_path / "d.csv").write_text(f"y,p,note\na,a,{'x' * 200_000}\nb,a,\n")
    done = subprocess.run([sys.executable, "-c", AS_IT_WAS], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize("hold", [dict, pd.DataFrame, pl.LazyFrame, pa.table])
def test_one_dataset_takes_a_bare_frame(hold):
    assert (
        reportgen.build(CONFIG, hold(DATA["d"] | {"d": [1, 2, 3, 4]}), formats=()).to_dict()["recall"] == 0.5
    )


def test_several_datasets_must_be_named():
    config = CONFIG | {"datasets": dict.fromkeys("de", CONFIG["datasets"]["d"])}
    with pytest.raises(reportgen.ConfigError, match="data maps dataset names to frames"):
        reportgen.build(config, DATA["d"], formats=())
    report = reportgen.build(config, DATA | {"e": {"y": ["no", "yes"], "p": ["no", "yes"]}}, formats=())
    assert (report.to_dict()["accuracy"], report.to_frame("e").value["accuracy"]) == (0.75, 1)


def test_a_misspelt_dataset_is_not_taken_for_a_column():
    with pytest.raises(reportgen.ConfigError, match="'dd', which is not a dataset"):
        reportgen.build(CONFIG, {"dd": DATA["d"]}, formats=())


def test_the_yaml_of_a_built_report_gives_its_figures_again(tmp_path):
    report = reportgen.build(CONFIG, DATA, formats=())
    pd.DataFrame(DATA["d"]).to_csv("d.csv")
    (tmp_path / "again.yaml").write_text(report.to_yaml("d.csv"))
    assert reportgen.build("again.yaml", formats=()).lead.metrics == report.lead.metrics


@pytest.mark.slow
def test_the_examples_of_the_python_page_run(tmp_path):
    page, names = (Path(__file__).parents[1] / "docs" / "python.md").read_text(encoding="utf-8"), {}
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert {names[name].to_dict()["recall"] for name in ("report", "again", "built")} == {0.5}
    assert (tmp_path / "report.pdf").is_file() and (tmp_path / "fraud-report" / "report.pdf").is_file()
