"""The files that models write, saved by the libraries that write them."""

import gzip
import json
import pickle
import sys
import zipfile
from collections import Counter
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy.io import arff, savemat
from scipy.special import softmax
from sklearn.externals import _arff as liac_arff
from support.files import cells, refusal, where_is, write
from support.tally import confusion, read

import reportgen
from reportgen.errors import MachineError
from reportgen.sources.files import json_document, zips

RANDOM = np.random.default_rng(16)
CLASSES = ["é", "not sure", "it's"]
LOGITS = RANDOM.normal(0, 2, (60, 3))
Y, P = np.array(CLASSES)[RANDOM.integers(0, 3, 60)], np.array(CLASSES)[LOGITS.argmax(1)]
FRAME = pd.DataFrame({"y": Y, "p": P, "z": list(LOGITS)})
LISTS = {"y": Y.tolist(), "p": P.tolist(), "z": LOGITS.tolist()}
EXPECTED = Counter(map("".join, zip(Y, P, strict=True)))


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def zipped(name, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(name, "w", method) as archive:
        for member, content in members.items():
            archive.writestr(member, content)
    return Path(name).absolute()


def as_arff():
    columns = [("y", CLASSES), ("p", "STRING"), ("z", "STRING")]
    rows = [[y, p, json.dumps(z)] for y, p, z in zip(*LISTS.values(), strict=True)]
    return liac_arff.dumps({"relation": "run", "description": "A run", "attributes": columns, "data": rows})


def as_stream(name):
    table = pa.table(LISTS)
    with pa.ipc.new_stream(name, table.schema) as writer:
        writer.write_table(table, max_chunksize=7)


def as_records(name):
    records = np.empty(60, [("y", "U9"), ("p", "U9"), ("z", ">f8", 3)])
    records["y"], records["p"], records["z"] = Y, P, LOGITS
    np.save(name, records)


SAVINGS = {
    "plain.npz": lambda name: np.savez(name, y=Y, p=np.char.encode(P), z=LOGITS),
    "extras.npz": lambda name: np.savez_compressed(
        name, classes=CLASSES, loss=0.3, info={"a": 1}, x=np.zeros((60, 2, 2)), y=Y, p=P[:, None], z=LOGITS
    ),
    "records.npy": as_records,
    "pandas.feather": lambda name: FRAME.astype({"y": "category"}).to_feather(name),
    "polars.arrow": lambda name: pl.DataFrame({"y": Y, "p": P, "z": LOGITS}).write_ipc(
        name, compression="zstd"
    ),
    "stream.arrow": as_stream,
    "pandas.parquet": FRAME.to_parquet,
    "pandas.csv.zip": pd.DataFrame(LISTS).to_csv,
    "mac.zip": lambda name: zipped(
        name, {"run/": "", "run/d.parquet": FRAME.to_parquet(), "__MACOSX/run/._d.parquet": "x"}
    ),
    "polars.jsonl": pl.DataFrame(LISTS).write_ndjson,
    "columns.json": lambda name: write(Path(name), json.dumps({"model": "m", "classes": CLASSES} | LISTS)),
    "indented.json.gz": lambda name: write(Path(name), gzip.compress(json.dumps(LISTS, indent=2).encode())),
    "openml.arff": lambda name: write(Path(name), as_arff()),
    "windows.arff.gz": lambda name: write(
        Path(name), gzip.compress(as_arff().replace("\n", "\r\n").encode())
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", SAVINGS)
def test_the_same_counts_and_scores_however_saved(name):
    SAVINGS[name](name)
    reading = read(path=name, classes=CLASSES, logits="z")
    assert confusion(reading, CLASSES) == EXPECTED
    assert reading.source.tally_sha256 == read(LISTS, classes=CLASSES, logits="z").source.tally_sha256
    assert [(file.name, file.size) for file in reading.source.files] == [(name, Path(name).stat().st_size)]


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in SAVINGS if not name.endswith((".arff", ".jsonl"))])
def test_a_truncated_file_is_refused(name, tmp_path):
    SAVINGS[name](name)
    whole = Path(name).read_bytes()
    for share in (0.03, 0.5, 0.9):
        assert name in refusal(write(tmp_path / name, whole[: int(len(whole) * share)]))


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "g"])
def test_two_arrays_as_a_trainer_saves_them(dtype):
    np.save("p.npy", softmax(LOGITS, axis=1).astype(dtype))
    np.save("y.npy", Y)
    keys = {
        "path": "p.npy",
        "join": {"path": "y.npy", "by": "position"},
        "classes": CLASSES,
        "predicted": None,
    }
    by_class = {name: {"position": at} for at, name in enumerate(CLASSES, 1)}
    for columns in ("value", by_class):
        reading = read(**keys, actual={"column": "value", "from": "join"}, probabilities=columns)
        assert confusion(reading, CLASSES) == EXPECTED


def test_half_precision_in_arrow():
    pd.DataFrame({"y": Y, "z": list(LOGITS.astype("f2")), "s": np.ones(60, "f2")}).to_feather("d.feather")
    assert confusion(read(path="d.feather", classes=CLASSES, logits="z", predicted=None), CLASSES) == EXPECTED


def test_a_matrix_is_a_table_too(tmp_path):
    np.save("d.npy", np.column_stack([Y, P]))
    assert cells(tmp_path / "d.npy", [1, 2]) == list(zip(Y, P, strict=True))
    np.save("d.npy", np.zeros((2, 2, 2)))
    assert "has the shape (2, 2, 2)" in refusal(tmp_path / "d.npy", [1])
    np.savez("d.npz", y=Y, p=P[:9])
    assert "'y' has 60, 'p' has 9" in refusal(tmp_path / "d.npz")


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("sprung").absolute(),)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("d.npy", lambda name: np.save(name, np.array([Trap()]))),
        ("d.npz", lambda name: np.savez(name, y=np.array([Trap()]), p=[1])),
        ("d.npy", lambda name: write(Path(name), pickle.dumps(Trap(), 2))),
        ("d.csv", lambda name: write(Path(name), pickle.dumps(Trap()))),
        ("d.pkl.gz", lambda name: pd.to_pickle(Trap(), name)),
        ("d.joblib", lambda name: joblib.dump(Trap(), name, compress=3)),
        ("d.pt", lambda name: zipped(name, {"d/data.pkl": pickle.dumps(Trap()), "d/version": "3"})),
        ("d.zip", lambda name: zipped(name, {"d.bin": pickle.dumps(Trap())})),
    ],
)
def test_nothing_is_unpickled(name, save, tmp_path):
    save(name)
    assert "run code" in refusal(tmp_path / name)
    assert not Path("sprung").exists()


@pytest.mark.parametrize(
    ("name", "save", "says"),
    [
        ("d.dta", FRAME[["y"]].to_stata, "a Stata file. Export it as CSV, or in Python: pandas.read_stata"),
        ("d.bin", lambda name: FRAME[["y"]].to_stata(name, version=118), "a Stata file"),
        ("d.sav", lambda name: write(Path(name), "$FL2@(#) IBM SPSS"), "an SPSS file"),
        ("d.sas7bdat", lambda name: write(Path(name), bytes(32)), "pandas.read_sas"),
        ("d.mat", lambda name: savemat(name, {"y": [1]}), "a MATLAB file"),
        ("d.zip", lambda name: zipped(name, {"a.csv": "y,p", "b.csv": "y,p"}), "2 files: 'a.csv', 'b.csv'"),
        ("d.zip", lambda name: zipped(name, {"a": zipped("a", {"b": "y,p"}).read_bytes()}), "another zip"),
        ("d.zip", lambda name: zipped(name, {"a.csv": "y,p"}, zipfile.ZIP_BZIP2), "an unusual way"),
    ],
)
def test_what_is_not_read_is_named(name, save, says, tmp_path):
    save(name)
    assert says in refusal(tmp_path / name)


@pytest.mark.parametrize("members", [{}, {".DS_Store": "x"}])
def test_a_zip_with_no_table_says_so(members):
    assert "d.zip is a zip file with no table in it" in refusal(zipped("d.zip", members))


def test_a_one_hot_truth_is_named():
    with pytest.raises(reportgen.DataError, match="Of one-hot rows, save argmax"):
        read({"y": np.eye(2), "p": [0, 1]}, classes="01")
    with pytest.raises(reportgen.DataError, match="is not a class"):
        read({"y": ["[UNK]", "1"], "p": [0, 1]}, classes="01")


def test_a_zip_writes_nowhere_that_it_names(tmp_path):
    assert cells(zipped("d.zip", {f"../..{tmp_path}/out.csv": "y,p\n1,2\n"})) == [("1", "2")]
    assert [file.name for file in tmp_path.iterdir()] == ["d.zip"]


def test_what_is_expanded_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(zips, "MAX_EXPANDED", 1000)
    monkeypatch.setattr(json_document, "MAX_CHARACTERS", 300_000)
    np.savez_compressed("d.npz", y=np.zeros(100), p=np.zeros(100))
    for file in (tmp_path / "d.npz", zipped("d.zip", {"d.csv": "y,p\n" * 999})):
        assert "over the limit of 1,000" in refusal(file)
    assert "limit of 300,000 characters" in refusal(write(tmp_path / "d.json", json.dumps([0] * 200_000)))


def test_arrow_without_its_library_names_the_extra(tmp_path, monkeypatch):
    FRAME.to_feather("d.feather")
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(MachineError, match="needs the extra 'arrow'"):
        cells(tmp_path / "d.feather")


@pytest.mark.parametrize("indent", [None, 2])
def test_json_of_id_to_label_or_to_list(indent):
    ids = [f"case {at}" for at in range(60)]
    pd.Series(Y, ids).sample(frac=1, random_state=1).to_json("y.json", indent=indent)
    keys = {"join": {"path": "y.json", "key": "key"}, "actual": {"column": "value", "from": "join"}}
    for values, role in ((P.tolist(), "predicted"), (LOGITS.tolist(), "logits")):
        write(Path("p.json"), json.dumps(dict(zip(ids, values, strict=True)), indent=indent))
        reading = read(path="p.json", classes=CLASSES, **keys, **{"predicted": None, role: "value"})
        assert confusion(reading, CLASSES) == EXPECTED


def test_json_of_bare_values(tmp_path):
    file = tmp_path / "d.json"
    assert cells(write(file, '[null, 1, "a", true]'), ["value"]) == [(None,), ("1",), ("a",), ("True",)]
    assert "the same key twice: 'a'" in refusal(write(file, '{"a": 1, "a": 0}'), ["value"])
    assert cells(write(file, '{"y": "a", "p": "b"}')) == [("a", "b")]


WEKA = """% It's a run, "of sorts"
@RELATION 'a run'
@Attribute 'true label' {ok,'not ok'}
@attribute y\t{ok,'not ok'}
@attribute s real

@DATA
ok,ok,0.5
% between, rows
ok, 'not ok', ?

'not ok',?,1e-3
%
"""


@pytest.mark.parametrize("quote", ["'", '"'])
def test_arff_as_weka_writes_it(tmp_path, quote):
    file = write(tmp_path / "d.arff", WEKA.replace("'", quote))
    expected = [("ok", "ok", "0.5"), ("ok", "not ok", None), ("not ok", None, "1e-3")]
    assert cells(file, ["true label", "y", "s"]) == expected
    assert where_is(file, "not ok") == "d.arff, line 10"


def test_arff_agrees_with_scipy():
    file = Path(arff.__file__).with_name("tests") / "data" / "iris.arff"
    rows, _ = arff.loadarff(file)
    found = cells(file, ["petalwidth", "class"])
    assert [(float(width), name.encode()) for width, name in found] == rows[["petalwidth", "class"]].tolist()


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (WEKA + "{0 ok}\n", "sparse"),
        (WEKA + "ok,ok,1,{2}\n", "line 14 gives its row the weight"),
        (WEKA[:90], "@data"),
    ],
)
def test_faulty_arff_is_refused(tmp_path, content, says):
    assert says in refusal(write(tmp_path / "d.arff", content), ["y", "s"])


@pytest.mark.parametrize("name", ["d.npz", "d.json"])
def test_classes_saved_beside_the_lists_must_be_in_the_declared_order(name, tmp_path):
    arrays = {"class_names": np.array(CLASSES), "y": Y, "z": LOGITS}
    if name == "d.npz":
        np.savez(name, **arrays)
    else:
        write(Path(name), json.dumps({key: array.tolist() for key, array in arrays.items()}))

    def built(classes):
        dataset = {"path": str(tmp_path / name), "actual": "y", "logits": "z"}
        return reportgen.build({"classes": classes, "datasets": {"d": dataset}}, formats=())

    assert built(CLASSES).lead.metrics["accuracy"].count == (Y == P).sum()
    with pytest.raises(reportgen.DataError, match="'class_names' has another: é, not sure, it's"):
        built(sorted(CLASSES))


def test_a_compressed_copy_beside_its_file_is_refused(tmp_path):
    write(Path("d.csv"), "y,p\na,b\n")
    Path("d.csv.gz").write_bytes(gzip.compress(b"y,p\na,b\n"))
    assert "d.csv.gz looks like a compressed copy of d.csv" in refusal(tmp_path)
