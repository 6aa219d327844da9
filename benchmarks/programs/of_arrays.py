"""`evaluate` on two NumPy files: the truth and the logits."""

import sys

import numpy as np

import reportgen

truth, logits = map(np.load, sys.argv[1:])
print(reportgen.evaluate(truth, logits=logits).to_dict())
