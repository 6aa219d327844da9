# Ten classes, with a probability for each. data/README.md credits the data.
title: Handwritten digits from their top three rows
output: ../output
classes: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
datasets:
  Cross-validation:
    description: >-
      Out-of-fold predictions for the Optical Recognition of Handwritten Digits data by E. Alpaydin and
      C. Kaynak (UCI Machine Learning Repository, CC BY 4.0).
    path: data/digits.csv
    actual: digit
    predicted: prediction
    probabilities: {0: p_0, 1: p_1, 2: p_2, 3: p_3, 4: p_4, 5: p_5, 6: p_6, 7: p_7, 8: p_8, 9: p_9}
