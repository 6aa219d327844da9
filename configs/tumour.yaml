# The classic teaching example: 91% accurate, and no better than always answering "benign".
title: Tumour classifier 2.3
output: ../output
classes: [benign, malignant]
positive: malignant
datasets:
  Validation set:
    counts: {tp: 1, fp: 1, fn: 8, tn: 90}
