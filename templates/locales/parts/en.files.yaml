data:
  roles: {logits: logits, probabilities: probabilities}
  pairing: {name: Pairing, text: "By position: first row with first row. Both sides have the same number of rows, but no key shows that they are in the same order."}
  matrix:
    name: Saved matrix
    actual: Its rows were read as the truth, and its columns as the predictions.
    predicted: Its rows were read as the predictions, and its columns as the truth.
  truth: {name: Truth, text: Not known yet.}
