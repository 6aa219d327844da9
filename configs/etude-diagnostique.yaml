# Un dossier réglementaire en français, sur des données synthétiques (data/make_diagnostic.py).
title: Étude diagnostique (données synthétiques)
language: fr
output: ../output
model:
  name: Test de dépistage
  version: 1.0
  owner: Affaires cliniques
  intended_use: Aide au dépistage chez l’adulte, **en complément** de l’examen clinique.
  limitations: |
    - Le test n’a pas été évalué chez l’enfant.
    - Les résultats manquants n’ont pas été refaits.
commentary: Le seuil de 50 et les exigences ont été fixés avant l’inclusion du premier patient.
classes: [sain, malade]
positive: malade
interval: exact
prevalence: 0.05
datasets:
  Étude multicentrique:
    description: Patients synthétiques, comparés à la méthode de référence. Aucune personne réelle n’y figure.
    path: data/diagnostic-synthetic.csv
    actual: référence
    predicted: résultat
    score: score
    threshold: 50
    # Onze résultats manquent. Sans hypothèse, chaque exigence doit tenir même s’ils étaient tous faux.
    missing: exclude
    slices: [centre, sexe, {column: âge, edges: [50, 70]}]
requirements:
  - {metric: recall, min: 0.75}
  - {metric: specificity, min: 0.85}
  - {metric: recall, min: 0.7, each: centre}
profile: fda-diagnostic
signoff: [{role: Investigateur principal}, {role: Biostatisticien}]
document: {confidentiality: Confidentiel}
