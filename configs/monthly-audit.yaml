# One config for every month, on synthetic data that covers 2026:
#   reportgen build configs/monthly-audit.yaml --as-of 2026-12-01
# Each run joins the archive and is compared with the one before. Add --dry-run to see the mail.
title: Monthly fraud model audit (synthetic data)
output: ../output
model:
  name: Card fraud model
  version: 4.1
  id: MDL-0042
  owner: Fraud analytics
  intended_use: Sends suspicious card transactions to manual review.
classes: [legitimate, fraud]
positive: fraud
datasets:
  Production:
    description: Synthetic card transactions. They describe no real customer or bank.
    path: data/fraud-synthetic.parquet
    actual: outcome
    predicted: prediction
    cluster: customer_id
    slices: [channel]
    date: timestamp
    window: previous month  # if outcomes come late, add lag: 1 month
requirements:
  - {metric: recall, min: 0.4}
  - {metric: specificity, min: 0.97}
  - {beats: baseline, metric: balanced_accuracy}
profile: us-model-risk
signoff: [{role: Model owner}, {role: Validator}]
document: {paper: Letter, confidentiality: Internal}
email:
  from: reports@example.org
  to: [model-risk@example.org]
  on_failure: [data-platform@example.org]
  smtp: {host: mail.example.org, username: reports, password_env: SMTP_PASSWORD}
