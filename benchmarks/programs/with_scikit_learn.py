"""The logits job as a scikit-learn user would write it. It gives no intervals."""

import sys

import numpy as np
from scipy.special import softmax
from sklearn import metrics

truth, logits = map(np.load, sys.argv[1:])
probabilities = softmax(logits, axis=1)
print(metrics.classification_report(truth, logits.argmax(axis=1), zero_division=0))
print(metrics.roc_auc_score(truth, probabilities, multi_class="ovr"))
print(metrics.average_precision_score(truth, probabilities))
print(metrics.log_loss(truth, probabilities))
