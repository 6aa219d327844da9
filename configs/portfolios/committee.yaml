# Five of the examples in one pack, in English whatever their own language:
#   reportgen build configs/portfolios/committee.yaml --as-of 2026-12-01
# Each also joins its own archive. Add --dry-run to see the mail.
title: Model risk committee (example models)
output: ../../output
models:
  - ../monthly-audit.yaml
  - ../etude-diagnostique.yaml
  - ../wisconsin.yaml
  - ../scorecard.yaml
  - ../tumour.yaml
signoff: [{role: Committee chair}]
email:
  from: reports@example.org
  to: [model-risk@example.org]
  attach: [pdf, xlsx]
  smtp: {host: mail.example.org, username: reports, password_env: SMTP_PASSWORD}
