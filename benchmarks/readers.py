"""CPU time and peak memory of counting one synthetic table, however it is saved: readers.py [ROWS]."""

import json
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from datetime import date
from multiprocessing import get_context
from pathlib import Path

LABELS = {"actual": "y", "predicted": "p"}
LOGITS = {"actual": "y", "logits": "z"}
BY_CLASS = {"actual": "y", "logits": {"0": "z0", "1": "z1", "2": "z2"}}
SECOND = {"predicted": "value", "actual": {"column": "value", "from": "join"}}
DATED = {**LABELS, "date": "t", "period": "month"}
STAMPS = {
    "iso.csv": "%Y-%m-%d %H:%M:%S",
    "offset.csv": "%Y-%m-%d %H:%M:%S +0000",
    "mail.csv": "%a, %d %b %Y %H:%M:%S GMT",
    "log.csv": "%d/%b/%Y:%H:%M:%S +0200",
}
JOBS = {
    **dict.fromkeys(["l.csv", "l.zip", "l.arff", "l.npz", "l.feather", "l.json"], LABELS),
    "p.npy": {**SECOND, "join": {"path": "y.npy", "by": "position"}},
    "p.txt": {
        "header": False,
        "join": {"path": "y.txt", "by": "position"},
        "predicted": {"position": 1},
        "actual": {"position": 2},
    },
    "p.json": {**SECOND, "join": {"path": "y.json", "key": "key"}},
    "columns.csv": BY_CLASS,
    **dict.fromkeys(["z.csv", "printed.csv", "z.jsonl", "z.npz", "z.parquet", "z.feather"], LOGITS),
    **dict.fromkeys(STAMPS, DATED),
}


def save(rows: int) -> None:
    import numpy as np
    import polars as pl

    random = np.random.default_rng(0)
    z, y = random.normal(size=(rows, 3)).astype(np.float32), random.integers(0, 3, rows)
    p = z.argmax(1)
    labels, lists = pl.DataFrame({"y": y, "p": p}), pl.DataFrame({"y": y, "z": z})
    labels.write_csv("l.csv")
    labels.write_ipc("l.feather")
    labels.to_pandas().to_csv("l.zip", index=False)
    header = "@relation r\n@attribute y {0,1,2}\n@attribute p {0,1,2}\n@data\n"
    Path("l.arff").write_text(header + labels.write_csv(include_header=False))
    Path("l.json").write_text(json.dumps(labels.to_dict(as_series=False)))
    np.savez("l.npz", y=y, p=p)
    for name, values in (("y", y), ("p", p)):
        np.save(name, values)
        labels.select(name).write_csv(f"{name}.txt", include_header=False)
        Path(f"{name}.json").write_text(json.dumps(dict(enumerate(values.tolist()))))
    pl.DataFrame(z, schema=["z0", "z1", "z2"]).with_columns(y=y).write_csv("columns.csv")
    for name, between in (("z.csv", ", "), ("printed.csv", " ")):
        items = pl.col("z").cast(pl.List(pl.String)).list.join(between)
        lists.with_columns(z=pl.format("[{}]", items)).write_csv(name)
    lists.write_ndjson("z.jsonl")
    lists.write_parquet("z.parquet")
    lists.write_ipc("z.feather")
    np.savez("z.npz", y=y, z=z)
    moments = pl.from_epoch(pl.Series(1_735_689_600 + random.integers(0, 31_000_000, rows)))
    for name, spelling in STAMPS.items():
        labels.with_columns(t=moments.dt.strftime(spelling)).write_csv(name)


def count(path: str) -> str:
    from reportgen.config import load_config
    from reportgen.counting import local  # noqa: F401 (its import is not timed)
    from reportgen.counting.count import count_dataset
    from reportgen.counting.roles import plan_of

    config = load_config({"classes": [0, 1, 2], "datasets": {"d": {"path": path, **JOBS[path]}}})
    start = time.process_time()
    count_dataset(plan_of(config, "d", date.today()))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return f"{path:12} {time.process_time() - start:5.2f} s {megabytes:5} MB"


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        chdir(folder),
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh,
    ):
        fresh.submit(save, int(sys.argv[1]) if sys.argv[1:] else 1_000_000).result()
        for line in fresh.map(count, JOBS):
            print(line, flush=True)
