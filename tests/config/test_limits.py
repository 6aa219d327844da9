"""Past a limit, the refusal comes within a cap on memory and on processor time."""

import resource
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

ALIASES = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{level}: &a{level} [{', '.join([f'*a{level - 1}'] * 9)}]\n" for level in range(1, 12)
)
MERGES = "m0: &m0 {a: 1}\n" + "".join(
    f"m{level}: &m{level} {{<<: [{', '.join([f'*m{level - 1}'] * 9)}]}}\n" for level in range(1, 12)
)
DATASETS = "datasets: {d: {path: d.csv, actual: y, predicted: p}}\n"


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (500 << 20, 500 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        pytest.param("title: " + "x" * 2_000_000, "1,000,000 bytes", id="size"),
        pytest.param("a: " + "[" * 30 + "]" * 30, "20 levels", id="nesting"),
        pytest.param("a: " + "[" * 400_000, "nest", id="deep nesting"),
        pytest.param(ALIASES, "200,000 values", id="aliases"),
        pytest.param(MERGES, "200,000 values", id="merges"),
        pytest.param("a: &a [*a]", "or loop", id="cycle"),
        pytest.param(f"classes: {list(range(100_000))}\n{DATASETS}", "5,000 classes", id="classes"),
        pytest.param(f"classes: {[*range(100_000), 99_999]}\n{DATASETS}", "twice", id="late repeat"),
        pytest.param("".join(f"key{at}: 1\n" for at in range(60_000)), "more", id="unknown keys"),
    ],
)
def test_refused_quickly(tmp_path, text, words):
    (tmp_path / "c.yaml").write_text(text)
    command = [sys.executable, "-m", "reportgen", "check", tmp_path / "c.yaml"]
    run = subprocess.run(command, capture_output=True, text=True, preexec_fn=capped)
    assert run.returncode == 2
    assert words in run.stderr
    assert len(run.stderr) < 20_000
