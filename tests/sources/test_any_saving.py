"""How a table is saved never changes its counts."""

import csv
import gzip
import io
import json
import random
import unicodedata
from collections import Counter
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zstandard
from support.files import write, write_workbook

from reportgen.config import load_config
from reportgen.counting.count import count_dataset
from reportgen.counting.roles import plan_of

pytestmark = pytest.mark.slow

CLASS_SETS = [["bénigne", "maligne"], ["0", "1"], ["None", "NA"], ["#1", 'a, "b"; c'], [">50K", "<=50K"]]
NAMES = ["réalité", "model said", "p", "note"]
NOTES = ["", "plain", 'said "no", twice', "two\nlines", "a;b|c\td", "# not a comment"]


def make_rows(chance, classes):
    return [
        [chance.choice(classes), chance.choice(classes), chance.randrange(11) / 10, chance.choice(NOTES)]
        for _ in range(chance.randint(12, 40))
    ]


def respell(chance, text):
    text = chance.choice([str, str.upper, str.lower])(text)
    return chance.choice(["{}", " {}", "{} "]).format(
        unicodedata.normalize(chance.choice(["NFC", "NFD"]), text)
    )


def disguise(chance, rows):
    """The header and the rows, with columns shuffled and names and labels respelt."""
    order = chance.sample(range(len(NAMES)), len(NAMES))
    table = [[respell(chance, name) for name in NAMES]]
    table += [[respell(chance, row[0]), respell(chance, row[1]), *row[2:]] for row in rows]
    return [[row[index] for index in order] for row in table]


def columns_of(table):
    return {name: list(cells) for name, *cells in zip(*table, strict=True)}


def delimited(chance, table):
    separator = chance.choice(",;\t|")
    mark = chance.choice(".,")
    header, *rows = ([str(cell).replace(".", mark) for cell in row] for row in table)
    clutter = [[], [""] * len(header), header]
    for _ in range(chance.randrange(3)):
        rows.insert(chance.randrange(len(rows) + 1), chance.choice(clutter))
    top = chance.choice([[], [["Export"], []], [['The "March" file', "", "", ""]], [["two\nlines"]]])
    ends = chance.choice([["\n"], ["\r\n"], ["\r"], ["\n", "\r\n", "\n  \n"]])
    quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    text = chance.choice(["", "\ufeff", f"sep={separator}{ends[0]}"])
    for row in [*top, header, *rows]:
        line = io.StringIO()
        csv.writer(line, delimiter=separator, quoting=quoting).writerow(row)
        text += line.getvalue().removesuffix("\r\n") + chance.choice(ends)
    return text


def json_text(chance, table):
    records = [dict(zip(table[0], row, strict=True)) for row in table[1:]]
    if chance.random() < 0.5:
        return json.dumps(records, indent=chance.choice([None, 1]))
    return "\n".join(json.dumps(record, ensure_ascii=False) for record in records)


def save_text(make, suffix):
    def save(chance, table, stem, encoding):
        compress = chance.choice([bytes, bytes, gzip.compress, zstandard.compress])
        write(stem.with_suffix(suffix), compress(make(chance, table).encode(encoding)))

    return save


def save_parquet(chance, table, stem, encoding):
    columns = columns_of(table)
    pq.write_table(pa.table(columns), stem.with_suffix(".parquet"), use_dictionary=chance.random() < 0.5)


def save_workbook(chance, table, stem, encoding):
    top, notes = chance.choice([[], [["Export"], []]]), chance.choice([[], [[], ["Checked in March"]]])
    write_workbook(stem.with_suffix(".xlsx"), About=[["Made up"]], Data=[*top, *table, *notes])


SAVERS = {
    "csv": save_text(delimited, ".csv"),
    "json": save_text(json_text, ".json"),
    "parquet": save_parquet,
    "xlsx": save_workbook,
}
FRAMES = [dict, pd.DataFrame, pl.DataFrame, pa.table, lambda c: {k: np.array(v) for k, v in c.items()}]


def counted(classes, source, frame=None):
    """The cases of each (actual, predicted), from the labels and from the probability."""
    found = []
    for answers in {"predicted": "model said"}, {"probability": "p", "threshold": 0.7}:
        datasets = {"d": {"actual": "réalité", **answers, **source}}
        config = load_config({"classes": classes, "positive": classes[1], "datasets": datasets})
        reading = count_dataset(plan_of(config, "d", date(2026, 1, 1), frame))
        assert set(reading.rows.excluded) <= {"blank"}
        assert reading.rows.read == reading.rows.evaluated + sum(reading.rows.excluded.values())
        cells, counts = reading.tally.cells, Counter()
        for actual, predicted, count in zip(cells.actual, cells.predicted, cells.count, strict=True):
            counts[classes[actual], classes[predicted]] += count
        found.append(counts)
    return found


def expected(classes, rows):
    return [
        Counter((row[0], row[1]) for row in rows),
        Counter((row[0], classes[row[2] >= 0.7]) for row in rows),
    ]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", SAVERS)
def test_files(tmp_path, kind, seed):
    chance = random.Random(f"{kind} {seed}")
    classes = chance.choice(CLASS_SETS)
    rows = make_rows(chance, classes)
    encoding, parts = chance.choice(["utf-8", "utf-8", "utf-16"]), chance.randint(1, 3)
    for part in range(parts):
        SAVERS[kind](chance, disguise(chance, rows[part::parts]), tmp_path / f"part-{part}", encoding)
    assert counted(classes, {"path": str(tmp_path / "part-*"), "encoding": encoding}) == expected(
        classes, rows
    )


@pytest.mark.parametrize("seed", range(len(FRAMES)))
def test_frames(seed):
    chance = random.Random(seed)
    classes = chance.choice(CLASS_SETS)
    rows = make_rows(chance, classes)
    frame = FRAMES[seed](columns_of(disguise(chance, rows)))
    assert counted(classes, {}, frame) == expected(classes, rows)
