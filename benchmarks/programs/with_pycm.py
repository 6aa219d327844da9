"""The labels job as a PyCM user would write it, reading only the columns it needs."""

import sys

import pandas as pd
from pycm import ConfusionMatrix

rows = pd.read_csv(sys.argv[1], usecols=["actual", "predicted"])
matrix = ConfusionMatrix(rows["actual"].to_numpy(), rows["predicted"].to_numpy())
saved = matrix.save_html("out/report")
assert saved["Status"], saved  # PyCM returns its errors
