title:
  en: the STARD-AI checklist for studies of diagnostic accuracy
  fr: liste de contrôle STARD-AI pour les études d’exactitude diagnostique
vocabulary: diagnostic
flow: true
clauses:
  - clause: "19"
    asks: {en: "The flow of the cases, as a diagram", fr: "Parcours des cas, sous forme de diagramme"}
    evidence: [data]
  - clause: "23"
    asks:
      en: The test's results against the reference standard, with the indeterminate ones
      fr: Résultats du test croisés avec la référence, y compris les résultats indéterminés
    evidence: [counts, data]
  - clause: "24"
    asks: {en: Estimates of accuracy and their precision, fr: Estimations de l’exactitude et leurs intervalles}
    evidence: [classes]
