# A clinical model's external validation, on synthetic data (data/make_clinical.py).
title: Readmission risk, external validation (synthetic data)
output: ../output
model:
  name: 30-day readmission model
  version: 2.0
  intended_use: Picks the patients to be offered a follow-up call after discharge.
  limitations: Patients readmitted to a hospital outside the study count as not readmitted.
  imbalance_methods: None. The model was fitted at the natural rate of readmission.
classes: [not readmitted, readmitted]
positive: readmitted
decision_thresholds: [0.05, 0.1, 0.2, 0.3, 0.5]
datasets:
  Four hospitals:
    description: >-
      Synthetic adults admitted in 2025. They describe no real patient or hospital.
      The 46 missing outcomes were removed at random.
    path: data/readmission-synthetic.csv
    actual: outcome
    probability: risk
    # An assumption, which the report prints and tests. The description gives the reason for it.
    missing_truth: random
    date: admitted
    slices: [hospital, sex, {column: age, edges: [60, 75]}]
profile: tripod-ai
