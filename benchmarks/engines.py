"""reportgen on PostgreSQL and Spark against a bare GROUP BY: python -m benchmarks.engines [ROWS]

Both are started here, on the loopback address. Start-up is what the same report takes on 1,000 rows.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil
import psycopg

from benchmarks.data import Data
from tests.support.servers import postgres_server, spark_session

FEW = 1_000
MASTER = "local[*]"
LABELS = {"actual": "actual", "predicted": "predicted"}
PARTS = {"slices": ["region"], "date": "day", "period": "month"}
# What each job adds to the config, and the least that an engine must group by for it.
BIN = "floor(p * 10000)"
JOBS = {
    "labels": ({}, "actual, predicted"),
    "slice, months": (PARTS, "actual, predicted, region, day"),
    "probability": ({"probability": "p"}, f"actual, predicted, {BIN}"),
    "all three": (
        PARTS | {"probability": "p"},
        f"actual, predicted, region, extract(month FROM day), {BIN}",
    ),
}


def build(dataset: dict[str, object]) -> tuple[float, float]:
    """Seconds to HTML and JSON, and the peak megabytes of reportgen's process, without Spark's."""
    with tempfile.TemporaryDirectory() as folder:
        config = {"classes": ["genuine", "fraud"], "positive": "fraud", "datasets": {"d": LABELS | dataset}}
        Path(folder, "c.yaml").write_text(json.dumps(config))
        command = [sys.executable, "-m", "reportgen", "build", "c.yaml", "--format", "html,json"]
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
        if process.returncode:
            sys.exit(f"reportgen failed with status {process.returncode}.")
        return time.perf_counter() - start, peak / 1e6


def timed(run: Callable[[str], object], table: str) -> Iterator[float]:
    for _, keys in JOBS.values():
        start = time.perf_counter()
        run(f"SELECT {keys}, count(*) FROM {table} GROUP BY {keys}")
        yield time.perf_counter() - start


def compare(engine: str, bare: list[float], few: dict[str, object], many: dict[str, object]) -> None:
    for (job, (keys, _)), query in zip(JOBS.items(), bare, strict=True):
        overhead, (seconds, megabytes) = build(few | keys)[0], build(many | keys)
        figures = [f"{figure:.1f} s" for figure in (query, overhead, seconds)]
        print(f"| {engine} | {job} | {' | '.join(figures)} | {megabytes:.0f} MB |", flush=True)


def on_postgres(rows: int) -> None:
    with postgres_server() as url, psycopg.connect(url, autocommit=True) as connection:
        columns = "id bigint, actual text, predicted text, p float8, region text, day date"
        connection.execute(f"CREATE UNLOGGED TABLE many ({columns})")
        with (
            connection.cursor().copy("COPY many FROM STDIN (FORMAT csv, HEADER)") as copy,
            Data().path(rows).open("rb") as file,
        ):
            while block := file.read(1 << 20):
                copy.write(block)
        connection.execute(f"CREATE TABLE few AS SELECT * FROM many LIMIT {FEW}")
        connection.execute("VACUUM ANALYZE")
        bare = list(timed(lambda sql: connection.execute(sql).fetchall(), "many"))
        compare("PostgreSQL", bare, {"database": url, "table": "few"}, {"database": url, "table": "many"})


def on_spark(rows: int) -> None:
    few, many = (str(Data(suffix="parquet").path(size)) for size in (FEW, rows))
    with spark_session(MASTER) as session:
        session.read.parquet(few).groupBy(
            "actual"
        ).count().collect()  # start-up is counted once, on 1,000 rows
        bare = list(timed(lambda sql: session.sql(sql).collect(), f"parquet.`{many}`"))
    compare("Spark", bare, {"spark": MASTER, "path": few}, {"spark": MASTER, "path": many})


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 10_000_000
    print("| engine | job | bare GROUP BY | start-up | reportgen | its memory |\n|---|---|--:|--:|--:|--:|")
    on_postgres(size)
    on_spark(size)
