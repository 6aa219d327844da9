"""Evidently's classification report, from labels and a probability."""

import sys

import pandas as pd
from evidently import BinaryClassification, DataDefinition, Dataset, Report
from evidently.presets import ClassificationPreset

rows = pd.read_csv(sys.argv[1], usecols=["actual", "predicted", "p"])
task = BinaryClassification(
    target="actual",
    prediction_labels="predicted",
    prediction_probas="p",
    pos_label=1 if pd.api.types.is_numeric_dtype(rows["actual"]) else "fraud",
)
dataset = Dataset.from_pandas(rows, data_definition=DataDefinition(classification=[task]))
Report([ClassificationPreset()]).run(dataset).save_html("out/report.html")
