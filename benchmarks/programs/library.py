"""A build through Python: CONFIG FORMATS, and optionally a Parquet file to pass as a pandas frame."""

import sys

import reportgen

config, formats, *parquet = sys.argv[1:]
frames = {}
if parquet:
    import pandas as pd

    frames["set 1"] = pd.read_parquet(parquet[0], columns=["actual", "predicted"])
reportgen.build(config, data=frames, out="out", formats=formats.split(","))
