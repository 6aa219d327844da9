leaderboard:
  leads: "Selon {metric:metric}, {best} arrive en tête sur {models}, avec {value}."
  alone: Tous les autres modèles sont **devancés, au-delà du hasard**.
  close: "**Ces cas ne suffisent pas à établir** qu’il devance {others:list}."
  undefined: "Aucun classement n’est possible : {metric:metric} ne se calcule pour aucun modèle."
  own: le modèle évalué
  title: Classement
  rank: Rang
  gap: Écart au premier
  first: En tête
  tied: Non départagé
  behind: Devancé
  unranked: Non classé
  note: Chaque modèle aurait pu arriver en tête. Les intervalles des écarts valent donc ensemble à {level} pour les {pairs} paires de modèles (Bonferroni). Le résultat du premier est un peu flatté par sa sélection.
  against: Chaque concurrent face au modèle
  only: Seul à avoir raison
  only_pair: concurrent / modèle
  p: p {p:p}
  against_note: Sous chaque valeur, le concurrent moins le modèle, avec l’intervalle à {level} de cette seule comparaison.
agreement:
  leaderboard: {only: Seul à concorder}
