"""A run appears whole or not at all, and nobody else's file is touched."""

import os
import resource
import shutil
import signal
import subprocess
import sys
from itertools import count

import pytest
from support.runs import COMMAND, GOOD, invoke, review, snapshot, spawn, write_config

import reportgen
from reportgen.archive.durable import locked
from reportgen.archive.run import open_run
from reportgen.archive.store import read_archive
from reportgen.verify.integrity import check_files

_CHANGES = {"os.mkdir", "os.rename", "os.remove", "os.rmdir"}


def killed_at(step, folder, build):
    """Build in a child that gets SIGKILL just before its nth change below `folder`, if it makes that many."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL)
        return bool(status)
    steps = count(1)

    def watch(event, arguments):
        writes = event in _CHANGES or (event == "open" and arguments[2] & os.O_CREAT)
        if writes and str(folder) in str(arguments[0]) and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    try:
        sys.addaudithook(watch)
        build()
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_kill_at_any_step_leaves_a_sound_archive(tmp_path):
    config, archive = write_config(tmp_path), tmp_path / "output/audit"
    first = reportgen.build(config, formats=["html"]).folder
    before = snapshot(first)
    for step in count(1):
        killed = killed_at(step, archive, lambda: reportgen.build(config, formats=["html"]))
        done = invoke("verify", archive)
        assert done.exit_code == 0, done.output
        if not killed:
            break
    assert step > 8 and snapshot(first) == before
    assert not list(archive.glob(".*"))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_kill_at_any_step_never_mixes_two_reports(tmp_path):
    old, new = write_config(tmp_path / "old"), write_config(tmp_path / "new", {"counts": GOOD})
    out = tmp_path / "out"
    for step in count(1):
        reportgen.build(old, out=out, formats=["html"])
        assert sorted(path.name for path in out.glob(".*")) == [".reportgen-config"]
        killed = killed_at(step, out, lambda: reportgen.build(new, out=out, formats=["html"]))
        run = open_run(out)
        assert all(run.file(path.name) for path in out.glob("report.*"))
        whole = [remark.outcome for remark in check_files(run)] == ["holds"]
        assert whole or (out / ".reportgen-ready/report.json").exists()
        if not killed:
            break
    assert step > 10 and reportgen.load(out).lead.rows.evaluated == 1000


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("given", ["run", "out"])
def test_the_next_review_finishes_what_a_killed_one_began(tmp_path, given):
    run, out = tmp_path / "run", tmp_path / "out"
    reportgen.build(write_config(tmp_path), out=run, formats=["md"])
    for step in count(1):
        shutil.rmtree(out, ignore_errors=True)
        review(run, "--out", out, name="Ann")
        killed = killed_at(step, out, lambda: review(run, "--out", out, name="Bob", decision="rejected"))
        waiting = (out / ".reportgen-ready/report.json").exists()
        assert ("was interrupted here" in invoke("verify", out).stdout) == waiting
        recorded = waiting or b"Bob" in (out / "report.json").read_bytes()
        done = review(tmp_path / given, "--out", out, name="Cat")
        assert done.exit_code == 0, done.output
        names = [each.name for each in reportgen.load(out).reviews]
        assert names == (["Ann", "Bob", "Cat"] if recorded else ["Ann", "Cat"])
        if not killed:
            break
    assert step > 10 and invoke("verify", out).exit_code == 0


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--out", "output/audit"]])
def test_a_full_disk_is_status_2_and_loses_nothing(tmp_path, options):
    build = ["build", write_config(tmp_path), "--format", "html", *options]
    assert spawn(*build, cwd=tmp_path).returncode == 0
    before = snapshot(tmp_path)
    room = max(map(len, before.values())) // 2
    done = spawn(
        *build, cwd=tmp_path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    )
    assert done.returncode == 2 and "Cannot write to" in done.stderr and "Traceback" not in done.stderr
    assert snapshot(tmp_path) == before


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--out", "output"]])
def test_builds_at_once_take_turns(tmp_path, options):
    config = write_config(tmp_path)
    env = os.environ | {"SOURCE_DATE_EPOCH": "1772323200"}  # all in the same second
    command = [*COMMAND, "build", config, "--format", "html", *options]
    builds = [subprocess.Popen(command, env=env, cwd=tmp_path, stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [build.wait() for build in builds] == [0, 0, 0]
    assert invoke("verify", tmp_path / "output").exit_code == 0
    if not options:
        assert [entry.chain.number for entry in read_archive(tmp_path / "output/audit").entries] == [1, 2, 3]


def test_a_writer_that_never_finishes_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("reportgen.archive.durable.LOCK_SECONDS", 0.2)
    config = write_config(tmp_path)
    with locked(tmp_path / "output/audit"), pytest.raises(reportgen.MachineError, match="Another reportgen"):
        reportgen.build(config, formats=["json"])


def test_out_replaces_its_own_files_and_no_others(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = write_config(tmp_path)
    for name in ("index.html", "report.docx", "message.eml", "letter.eml", "delivery.json"):
        (tmp_path / name).write_text("mine")
    mine = snapshot(tmp_path)
    reportgen.build(config, out=".", formats=["html"])
    reportgen.build(config, out=".", formats=["json"])
    assert mine.items() <= snapshot(tmp_path).items()
    assert snapshot(tmp_path).keys() - mine.keys() == {"report.json", "manifest.json", ".reportgen-config"}
    assert invoke("verify", ".").exit_code == 0


@pytest.mark.parametrize("built", [False, True])
@pytest.mark.parametrize("name", ["report.pdf", "report.html", "manifest.json"])
def test_a_foreign_or_edited_file_in_the_way_stops_the_build(tmp_path, name, built):
    config = write_config(tmp_path)
    if built:
        reportgen.build(config, out=tmp_path, formats=["html"])
    (tmp_path / name).write_text("mine")
    before = snapshot(tmp_path)
    with pytest.raises(reportgen.MachineError, match=f"{name} is in the way"):
        reportgen.build(config, out=tmp_path, formats=["html"])
    assert snapshot(tmp_path) == before


def test_the_users_own_index_is_left_alone(tmp_path):
    (tmp_path / "audit").mkdir()
    (tmp_path / "audit/index.html").write_text("mine")
    with pytest.warns(UserWarning, match="left alone"):
        reportgen.build(write_config(tmp_path, output="."), formats=["json"])
    assert (tmp_path / "audit/index.html").read_text() == "mine"


def test_a_run_finds_its_config_after_both_have_moved(tmp_path):
    reportgen.build(write_config(tmp_path / "here"), formats=["json"])
    moved = (tmp_path / "here").rename(tmp_path / "there")
    assert open_run(next(moved.glob("output/audit/2*"))).config_path() == moved / "audit.yaml"
