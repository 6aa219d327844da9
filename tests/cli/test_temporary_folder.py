"""What a build leaves in the temporary folder, and what it says when that is full."""

import gzip
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing

import pytest

from reportgen.errors import MachineError
from reportgen.sources.local_engine import connect
from reportgen.sources.scratch import private_folder, remove_abandoned

# The real command, held at the moment when it has made its working copy.
HELD = """import sys
from reportgen.cli import main
from reportgen.counting.local import LocalTallier
count = LocalTallier.count
def held(self):
    print("counting", flush=True)
    sys.stdin.readline()
    return count(self)
LocalTallier.count = held
main()
"""


def start(folder, temporary, program=("-m", "reportgen"), format_="json", rows=10, **dataset):
    (folder / "d.csv.gz").write_bytes(gzip.compress(b"y,p\n" + b"a,a\nb,b\n" * rows))
    if "counts" not in dataset:
        dataset = {"actual": "y", "predicted": "p"} | (dataset or {"path": "d.csv.gz"})
    config = {"classes": ["a", "b"], "positive": "b", "datasets": {"d": dataset}}
    (folder / "c.yaml").write_text(json.dumps(config))
    return subprocess.Popen(
        [sys.executable, *program, "build", "c.yaml", "--format", format_],
        cwd=folder,
        env=os.environ | {"TMPDIR": str(temporary)},
        text=True,
        **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
    )


@pytest.fixture
def held(tmp_path):
    """Starts a build in a folder of that name. All share tmp_path / "tmp"."""
    (tmp_path / "tmp").mkdir()
    processes = []

    def hold(name):
        (tmp_path / name).mkdir()
        processes.append(process := start(tmp_path / name, tmp_path / "tmp", ("-c", HELD)))
        assert process.stdout.readline() == "counting\n"
        return process

    yield hold
    for process in processes:
        with process:
            process.kill()


@pytest.mark.slow
def test_the_next_build_removes_a_killed_builds_rows_and_spares_a_running_ones(tmp_path, held):
    temporary = tmp_path / "tmp"
    running = held("running")
    in_use = list(temporary.rglob("copy-*"))
    killed = held("killed")
    killed.kill()
    killed.wait()
    assert len(list(temporary.rglob("copy-*"))) == 2
    following = start(tmp_path, temporary, counts={"tp": 5, "fp": 1, "fn": 1, "tn": 5})
    assert following.communicate()[1] == ""
    assert list(temporary.rglob("copy-*")) == in_use
    running.communicate("\n")
    assert running.returncode == 0
    assert not list(temporary.glob("reportgen*"))


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="no SIGHUP")
def test_a_closed_terminal_leaves_nothing(tmp_path, held):
    inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # as under nohup it is ignored
    process = held("hung up")
    signal.signal(signal.SIGHUP, inherited)
    process.send_signal(signal.SIGHUP)
    assert process.wait(30) == 128 + signal.SIGHUP
    assert not list((tmp_path / "tmp").iterdir())


def test_a_folder_in_use_in_this_process_and_a_link_are_spared(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (tmp_path / "mine" / "rows").mkdir(parents=True)
    (tmp_path / "mine" / "lock").touch()
    (tmp_path / "reportgen-rows-link").symlink_to(tmp_path / "mine")
    with private_folder() as folder:
        remove_abandoned()
        assert folder.is_dir()
    assert (tmp_path / "mine" / "rows").is_dir()


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "small"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=16k", "tmpfs", disk]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("A small disk cannot be mounted")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def assert_refused(process, disk):
    said = process.communicate()[1]
    assert process.returncode == 2, said
    assert "Set TMPDIR to a folder with room" in said
    assert not list(disk.iterdir())


@pytest.mark.slow
def test_no_room_for_a_working_copy(tmp_path, small_disk):
    assert_refused(start(tmp_path, small_disk, rows=10_000), small_disk)


@pytest.mark.slow
def test_no_room_while_the_pages_are_made(tmp_path, small_disk):
    process = start(tmp_path, small_disk, format_="html")
    said = process.communicate()[1]
    assert process.returncode == 2
    assert "Set TMPDIR to a folder with room" in said


@pytest.mark.slow
def test_no_room_for_the_pdfs_fonts(tmp_path, small_disk):
    subprocess.run(["mount", "-o", "remount,size=8m", small_disk], check=True)
    start(tmp_path, small_disk, format_="html").communicate()  # leaves the compiled templates
    (small_disk / "filler").write_bytes(bytes(shutil.disk_usage(small_disk).free - 8192))
    process = start(tmp_path, small_disk, format_="pdf")
    assert "The temporary folder is full" in process.communicate()[1]
    assert process.returncode == 2


@pytest.mark.slow
def test_no_room_for_sqlite_to_sort(tmp_path, small_disk):
    with closing(sqlite3.connect(tmp_path / "d.db")) as connection, connection:
        connection.execute("CREATE TABLE t (y, p)")
        connection.executemany("INSERT INTO t VALUES (?, ?)", [("a", "b"), ("b", "b")] * 300_000)
    assert_refused(start(tmp_path, small_disk, database="sqlite:///d.db", table="t"), small_disk)


def test_no_room_for_the_engine_to_spill(small_disk, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(small_disk))
    spilling = "SET memory_limit = '30MB'; CREATE TEMP TABLE t AS SELECT md5(range::TEXT) FROM range(3000000)"
    with pytest.raises(MachineError, match=r"is full\. Set TMPDIR"), connect() as connection:
        connection.execute(spilling)
    assert not list(small_disk.iterdir())
