import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.files import cells, refusal, write, write_workbook

WRITERS = {
    "csv": lambda file, rows: write(file, "y,p\n" + "a,b\n" * rows),
    "parquet": lambda file, rows: pq.write_table(pa.table({"y": ["a"], "p": ["b"]})[:rows], file),
    "xlsx": lambda file, rows: write_workbook(file, s=[["y", "p"], *[["a", "b"]] * rows]),
}


def copied(folder, suffix, rows, *names):
    first, *others = files = [folder / "f" / f"{name}.{suffix}" for name in names]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
    WRITERS[suffix](first, rows)
    for file in others:
        shutil.copy(first, file)


@pytest.mark.slow
@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("names", [("a - Copy", "a"), ("a", "backup/a"), ("k=1/a", "k=1/b")])
def test_a_copy_stops_the_run(tmp_path, suffix, names):
    copied(tmp_path, suffix, 1, *names)
    for path in ("f", f"f/**/*.{suffix}"):
        message = refusal(path, folder=tmp_path)
        assert "f/{0}.{2} and f/{1}.{2} are the same".format(*names, suffix) in message


@pytest.mark.parametrize("suffix", WRITERS)
def test_files_with_no_rows_are_no_copies(tmp_path, suffix):
    copied(tmp_path, suffix, 0, "saturday", "sunday")
    copied(tmp_path, suffix, 1, "monday")
    assert cells("f", folder=tmp_path) == [("a", "b")]


@pytest.mark.parametrize("suffix", WRITERS)
def test_nor_are_those_in_different_partitions(tmp_path, suffix):
    copied(tmp_path, suffix, 1, "site=x/a", "site=z/a")
    assert cells("f", folder=tmp_path) == [("a", "b")] * 2
