data:
  roles: {logits: logits, probabilities: probabilités}
  pairing: {name: Appariement, text: "Par rang : la première ligne avec la première. Les deux sources ont autant de lignes, mais aucune clé n’atteste qu’elles suivent le même ordre."}
  matrix:
    name: Matrice fournie
    actual: La réalité est lue en lignes, les prédictions en colonnes.
    predicted: Les prédictions sont lues en lignes, la réalité en colonnes.
  truth: {name: Réalité, text: Pas encore connue.}
