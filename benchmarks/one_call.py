"""`reportgen.evaluate`, warm, on synthetic arrays: python benchmarks/one_call.py [PYTHON].

PYTHON is that of another environment, which has evalsuite-python. The two take turns.
"""

import json
import subprocess
import sys
import time
from statistics import median

import numpy as np

SIZES = (10_000, 1_000_000)
ROUNDS, CALLS = 3, 5


def jobs(library, cases):
    random = np.random.default_rng(0)
    y = (random.random(cases) < 0.1).astype(int)
    p, *others = (1 / (1 + np.exp(2 - 2 * y - random.normal(size=cases))) for _ in range(5))
    said = (p >= 0.5).astype(int)
    y10 = random.integers(10, size=cases)
    powers = np.exp(random.normal(size=(cases, 10)) + 2 * np.eye(10)[y10])
    p10, said10 = powers / powers.sum(axis=1, keepdims=True), powers.argmax(axis=1)
    key = "probabilities" if library.__name__ == "reportgen" else "y_prob"
    yield "two classes, labels", lambda: library.evaluate(y, said)
    yield "two classes, probabilities", lambda: library.evaluate(y, said, **{key: p})
    yield "ten classes, probabilities", lambda: library.evaluate(y10, said10, **{key: p10})
    if key == "probabilities":
        rivals = {str(at): (each >= 0.5).astype(int) for at, each in enumerate(others)}
        yield "labels, and a leaderboard of five", lambda: library.evaluate(y, said, challengers=rivals)


def timed(call):
    """Wall and processor time, in ms."""
    wall, processor = time.perf_counter(), time.process_time()
    call()
    return 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - processor)


def measure(name):
    """The first call of each job only warms it."""
    return {
        f"{job} | {cases:,}": [timed(call) for _ in range(1 + CALLS)][1:]
        for cases in SIZES
        for job, call in jobs(__import__(name), cases)
    }


def compare(pythons):
    times = {}
    for _ in range(ROUNDS):
        for name, python in pythons.items():
            for job, calls in json.loads(
                subprocess.check_output([python, __file__, "--measure", name])
            ).items():
                times.setdefault(job, {}).setdefault(name, []).extend(calls)
    print("| call | cases |", " | ".join(pythons), "|\n|---|--:|" + "--:|" * len(pythons))
    for job, own in times.items():
        cells = ("{:,.0f} ({:,.0f})".format(*map(median, zip(*calls, strict=True))) for calls in own.values())
        print(f"| {job} |", " | ".join(cells), "|")


if sys.argv[1:2] == ["--measure"]:
    print(json.dumps(measure(sys.argv[2])))
else:
    compare(dict(zip(("reportgen", "evalsuite"), (sys.executable, *sys.argv[1:2]), strict=False)))
