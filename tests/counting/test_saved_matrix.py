"""A confusion matrix in a file, as scikit-learn and pandas make it."""

import json
import re
from collections import Counter
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix
from support.files import write, write_workbook
from support.tally import configure, confusion, read, refusal

from reportgen.config.dataset import FileSource
from reportgen.config.shareable import analysis_part
from reportgen.starter.matrix import matrix_classes

Y, P = np.random.default_rng(3).choice(list("abc"), (2, 200), p=[0.6, 0.3, 0.1])
MATRIX = confusion_matrix(Y, P)
CROSSED = pd.crosstab(pd.Series(Y, name="y_true"), pd.Series(P, name="y_pred"), margins=True)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(path, classes="abc", rows="actual", **keys):
    return read(classes=classes, actual=None, predicted=None, counts={"path": path, "rows": rows, **keys})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "save", "keys"),
    [
        ("m.npy", lambda name: np.save(name, MATRIX), {}),
        ("m.npy", lambda name: np.save(name, MATRIX.T), {"rows": "predicted"}),
        ("m.txt", lambda name: np.savetxt(name, MATRIX), {"header": False}),
        ("m.json", lambda name: write(Path(name), json.dumps(MATRIX.tolist())), {}),
        ("m.csv", CROSSED.to_csv, {}),
        ("m.csv", CROSSED.T.iloc[[2, 0, 1]].to_csv, {"rows": "predicted"}),
        ("m.csv", lambda name: pd.DataFrame(MATRIX, columns=list("ABC")).to_csv(name, index=False), {}),
        ("m.xlsx", CROSSED.to_excel, {}),
        ("m.xlsx", lambda name: CROSSED.to_excel(name, startrow=2, startcol=2), {}),
        ("m.parquet", CROSSED.to_parquet, {}),
    ],
)
def test_the_counts_of_the_rows_that_it_was_made_from(name, save, keys):
    save(name)
    reading = saved(name, **keys)
    assert confusion(reading, "abc") == Counter(map("".join, zip(Y, P, strict=True)))
    assert reading.source.tally_sha256 == read({"y": Y, "p": P}, classes="abc").source.tally_sha256
    assert [(f.name, f.sha256) for f in reading.source.files] == [
        (name, sha256(Path(name).read_bytes()).hexdigest())
    ]


def test_spellings_are_added_up_and_a_class_may_be_absent():
    write(Path("m.csv"), ",a\na,1\nb,2\nworse,3\n")
    assert confusion(saved("m.csv", {"a": [], "b": ["worse"]})) == {"aa": 1, "ba": 5}


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (",0,1|0,0.9,0.1|1,0.2,0.8", "shares has lost the number of cases"),
        (",0,1|0,1.000,1|1,2,8", "'1.000' in the row '0' is not a count"),
        (",0,1|0,5,-1|1,2,8", "'-1' in the row '0' is not a count"),
        (",0,1|0,0,0|1,0,0", "adds up to 0 cases"),
        (",0,2|0,5,1|1,2,8", "the label '2' is not a class"),
        (",0,1|0,5,1|0,2,8", "the label '0' twice"),
        (",0,1,All|0,5,1,6|1,2,8,11", "'All' is not a class, and not the sum"),
        ("Predicted,0,1|0,5,1|1,2,8", "Write rows: predicted"),
        ("90,1|0,1", "header: false"),
        ("1,0|0,1", "header: false"),
    ],
)
def test_a_doubtful_matrix_is_refused(content, says):
    write(Path("m.csv"), content.replace("|", "\n"))
    assert says in refusal(saved, "m.csv", "01")


def test_a_matrix_with_no_labels_is_in_the_order_of_the_classes():
    np.save("m.npy", MATRIX)
    assert "their numbers suggest the reverse" in refusal(saved, "m.npy", "021")
    assert "needs 2 rows of 2 counts, and has 3 of 3" in refusal(saved, "m.npy", "01")


def test_a_report_does_not_carry_the_folder():
    def carried(classes, counts):
        config = configure(classes, actual=None, predicted=None, counts=counts)
        return analysis_part(config)["datasets"]["d"]["counts"]

    assert carried("ab", {"path": "/home/me/m.csv", "rows": "actual"}) == {"path": "m.csv", "rows": "actual"}
    assert carried(["path", "road"], {"path": {"road": 1}}) == {"path": {"road": 1}}


PLAIN = ",a,b|a,60,5|b,10,25"
DRESSED = [
    ",,Predicted,|,,a,b|Actual,a,60,5|,b,10,25",
    ",,Predicted,Predicted|,,a,b|Actual,a,60,5|Actual,b,10,25",
    "Actual vs predicted,,,|,,Model,|,,a,b|,a,60,5|Biopsy,b,10,25|,,,|Accuracy,85%,,",
    ",a,b,,Note|a,60,5,Actual,checked|b,10,25,,",
    ",,a,b|Actual,a,60,5|,b,10,25|Total,,70,30",
    "Predicted,a,b|Actual,,|a,60,5|b,10,25",
    ",Predicted: a,Predicted: b|Actual: a,60,5|Actual: b,10,25",
    ",pred_a,pred_b|true_a,60,5|true_b,10,25",
    ",a,b,Total,Recall|a,60,5,65,0.92|b,10,25,35,71%|Total,70,30,100,|Precision,0.86,0.83,,",
    PLAIN + "|,,|Accuracy,0.85,|Recall,0.714,",
    PLAIN + "|,,|Cases,100,|Support,65,35",
    PLAIN + "||Accuracy,0.85|Source: the registry",
    PLAIN + "|,,|,precision,recall|a,0.86,0.92|b,0.83,0.71",
]


def save_dressed(name, content):
    if name.endswith(".csv"):
        write(Path(name), content.replace("|", "\n"))
    else:
        rows = [row.split(",") for row in content.split("|")]
        write_workbook(name, One=[[int(c) if c.isdecimal() else c or None for c in row] for row in rows])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["m.csv", "m.xlsx"])
@pytest.mark.parametrize("classes", ["ab", "01"])
@pytest.mark.parametrize("content", DRESSED)
def test_titles_and_figures_around_a_matrix_are_passed_over(content, classes, name):
    save_dressed(name, re.sub(r"(?<![a-zA-Z])[ab](?![a-z])", lambda at: classes["ab".index(at[0])], content))
    assert confusion(saved(name, classes)) == {"aa": 60, "ab": 5, "ba": 10, "bb": 25}
    assert [found.name for found in matrix_classes(FileSource(), name)] == list(classes)


@pytest.mark.parametrize("name", ["m.csv", "m.xlsx"])
@pytest.mark.parametrize(
    ("content", "says"),
    [
        (",,Actual,|,,a,b|Predicted,a,60,5|,b,10,25", "Write rows: predicted"),
        (",True class,|,a,b|a,60,5|b,10,25", "heads its columns 'True class'"),
        (",a,b|Predicted a,60,5|Predicted b,10,25", "heads its rows 'Predicted'"),
        (PLAIN + "|c,1,2", "the label 'c' is not a class"),
        (PLAIN + "|,,|c,1,2", "the label 'c' is not a class"),
        (",a,b|a,60,5|Second site,,|b,1.250,25", "'1.250' in the row 'b' is not a count"),
        (",a,b|a,60,5|Second site,,|bb,10,25", "the label 'bb' is not a class"),
        (PLAIN + "|c,1,", "is not a count"),
        (PLAIN + "|,,|Old model,,|a,50,15|b,10,25", "twice"),
        (",a,b,c|a,60,5,1|b,10,25,0", "the label 'c' is not a class"),
    ],
)
def test_what_may_be_cases_or_the_other_way_round_is_refused(content, says, name):
    save_dressed(name, content)
    assert says in refusal(saved, name, "ab")
