title:
  en: the ECB's instructions for reporting the validation results of PD models
  fr: instructions de la BCE sur la déclaration des résultats de validation des modèles de PD
clauses:
  - clause: {en: Predictive ability, fr: Capacité prédictive}
    asks:
      en: Jeffreys' test for each grade and for the portfolio
      fr: Test de Jeffreys par classe de risque et sur le portefeuille
    evidence: [grades, calibration]
  - clause: {en: Discriminatory power, fr: Pouvoir discriminant}
    asks:
      en: The AUC against that of the initial validation
      fr: AUC comparée à celle de la validation initiale
    evidence: [curves, earlier_auc]
  - clause: {en: Stability, fr: Stabilité}
    asks: {en: Concentration in the grades, fr: Concentration dans les classes de risque}
    evidence: [grades]
  - clause: {en: Stability, fr: Stabilité}
    asks: {en: Migration between grades, fr: Migrations entre classes de risque}
    evidence: [migration]
