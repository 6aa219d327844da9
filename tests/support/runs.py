"""Small synthetic audits, and the command line in this process or in its own."""

import html
import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import yaml
from click.testing import CliRunner

from reportgen.archive.durable import sha256
from reportgen.cli import main

COMMAND = [sys.executable, "-m", "reportgen"]
TUMOUR = {"tp": 1, "fp": 1, "fn": 8, "tn": 90}
GOOD = {"tp": 90, "fp": 10, "fn": 10, "tn": 890}


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def spawn(*arguments, env=None, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | (env or {}), **options)


def write_config(folder, dataset=None, **keys):
    config = {
        "classes": ["benign", "malignant"],
        "positive": "malignant",
        "datasets": {"live": dataset or {"counts": TUMOUR}},
    }
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "audit.yaml"
    path.write_text(yaml.safe_dump(config | keys, sort_keys=False), encoding="utf-8")
    return path


def write_months(path, months, cases=120):
    """Synthetic predictions for some months of 2026. A month's rows are the same in any file."""
    lines = ["truth,answer,p,old,site,patient,day"]
    for month in months:
        draw = random.Random(month)
        for case in range(cases):
            ill = draw.random() < 0.3
            p, old = (min(max(draw.gauss(0.7 if ill else 0.3, spread), 0.01), 0.99) for spread in (0.17, 0.3))
            truth, answer, rival = ("malignant" if yes else "benign" for yes in (ill, p >= 0.5, old >= 0.5))
            day = f"2026-{month:02}-{case % 28 + 1:02}"
            lines.append(f"{truth},{answer},{p:.3f},{rival},{draw.choice('AB')},{month}-{case // 3},{day}")
    path.write_text("\n".join(lines) + "\n")


LABELS = {"path": "feed.csv", "actual": "truth", "predicted": "answer"}
MONTHLY = LABELS | {"date": "day", "window": "previous month"}
EVERYTHING = LABELS | {
    "probability": "p",
    "slices": ["site"],
    "date": "day",
    "period": "month",
    "challengers": {"old": {"predicted": "old"}},
}


def after(month):
    """The day on which a month of 2026 is audited."""
    return f"{2026 + month // 12}-{month % 12 + 1:02}-02"


def snapshot(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def edit_json(path, place, value):
    """Set the value at a dotted path."""
    whole = node = json.loads(path.read_bytes())
    *parents, last = (int(key) if key.isdigit() else key for key in place.split("."))
    for key in parents:
        node = node[key]
    node[last] = value
    path.write_text(json.dumps(whole))


def rehash(run, name):
    """Make the manifest agree with an edited file."""
    manifest = json.loads((run / "manifest.json").read_bytes())
    manifest["outputs"][name] = sha256((run / name).read_bytes())
    (run / "manifest.json").write_text(json.dumps(manifest))


def review(run, *options, role="Validator", name="Ann", decision="approved"):
    return invoke("review", run, "--role", role, "--name", name, "--decision", decision, *options)


def folder_of(done):
    """Of the run that a command has just written."""
    return Path(
        next(line for line in done.stdout.splitlines() if line.endswith("report.json"))
    ).parent.absolute()


def stored_json(run):
    return json.loads((run / "report.json").read_bytes())


def shown_text(page):
    """What an HTML file says."""
    body = page.read_text(encoding="utf-8").partition("<body")[2].partition(">")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())
