cite: {table: "Tableau\_{number}", figure: "Figure\_{number}", section: "§\_{number}", summary: "§\_Synthèse"}
grid:
  value: "{name}, valeur"
  count: "{name}, effectif"
  total: "{name}, sur"
  low: "{name}, borne inférieure"
  high: "{name}, borne supérieure"
  note: "{name}, remarque"
workbook:
  index: Sommaire
  text: Texte
  summary: Synthèse {n}
  sheet: Feuille
  section: Section
  title: Titre
  rows: Lignes
  about: Les valeurs ne sont pas arrondies. Les bornes sont celles des intervalles à {level}. L’écart entre deux taux se lit en points de pourcentage.
screen:
  summary: Synthèse
  copy: Copier
  copied: Copié
  download: Télécharger en CSV
  filter: Chercher une ligne
  all: Tout afficher
  shown: "Lignes affichées : {shown} sur {rows}"
  keys: Parcourez les valeurs avec les flèches du clavier.
