"""Input past a limit is refused by a process that is short of time and memory."""

import gzip
import resource
import subprocess
import sys

import pytest
from support.files import write

SCRIPT = """
import sys
from datetime import date
from reportgen.config import load_config
from reportgen.counting.count import count_dataset
from reportgen.counting.roles import plan_of
from reportgen.errors import DataError
dataset = {"path": sys.argv[1], "actual": "y", "predicted": "p"}
config = load_config({"classes": ["a", "b"], "positive": "a", "datasets": {"d": dataset}})
try:
    count_dataset(plan_of(config, "d", date(2026, 1, 1)))
except DataError as error:
    print(error)
with open("/proc/self/status") as status:
    print(next(line for line in status if line.startswith("VmHWM")).split()[1])
"""
MOST_KILOBYTES = 400_000
MOST_CPU_SECONDS = 20

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="peak memory is read from /proc")


def capped_refusal(file):
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT, file],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (MOST_CPU_SECONDS, MOST_CPU_SECONDS)),
    )
    assert done.returncode == 0, done.stderr
    message, peak = done.stdout.splitlines()
    assert int(peak) < MOST_KILOBYTES
    return message


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "start"),
    [("d.csv", "y,p\n" + "a,b\n" * 999), ("d.jsonl", '{"y":"a","p":"b"}\n' * 1000 + '{"y":"')],
    ids=["csv", "json"],
)
def test_a_line_of_a_gigabyte(tmp_path, name, start):
    with write(tmp_path / name, start).open("ab") as stream:
        stream.truncate(10**9)  # sparse, so it takes no room
    assert "line 1001 is over the limit of 2,000,000 bytes" in capped_refusal(tmp_path / name)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "start"),
    [("d.csv.gz", "y,p\n" + "a,b\n" * 99_999), ("d.jsonl.gz", '{"y":"a","p":"b"}\n' * 100_000)],
    ids=["csv", "json"],
)
def test_a_small_archive_that_holds_a_line_of_ten_gigabytes(tmp_path, name, start):
    file = write(tmp_path / name, gzip.compress(start.encode()) + gzip.compress(b"x" * 10**7) * 1000)
    assert "line 100001 is over the limit" in capped_refusal(file)


@pytest.mark.slow
def test_a_million_ids_given_as_the_truth(tmp_path):
    file = write(tmp_path / "d.csv", "y,p\n" + "".join(f"{number},a\n" for number in range(10**6)))
    message = capped_refusal(file)
    assert "different values" in message
    assert len(message) < 300
