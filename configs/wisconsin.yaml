# Real predictions. data/make_public.py made them; data/README.md credits the data.
title: Breast cancer diagnosis by logistic regression
output: ../output
classes: [benign, malignant]
positive: malignant
datasets:
  Cross-validation:
    description: >-
      Out-of-fold predictions for the Breast Cancer Wisconsin (Diagnostic) data by W. H. Wolberg, W. N. Street
      and O. L. Mangasarian (UCI Machine Learning Repository, CC BY 4.0).
    path: data/wisconsin.csv
    actual: diagnosis
    predicted: prediction
    probability: p_malignant
    challengers:
      two features: {predicted: simple_prediction, probability: simple_p_malignant}
