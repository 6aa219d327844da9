signoff: {decision: Avis}
review:
  decision: {approved: Avis favorable, conditional: Favorable sous réserves, rejected: Avis défavorable}
  by: "{name} ({role}), le {day:day}"
  said: "{who} : {comment:q}"
  awaits: "**Avis en attente :** {roles:list}."
  more: {one: Le rapport contient un autre avis., other: "Le rapport contient {n} autres avis."}
  in_full: Les commentaires figurent en entier dans les visas du rapport.
  typed: Un nom saisi ne prouve pas une identité.
  proof: Chaque nom est celui qui a été saisi avec l’avis ; il ne prouve pas l’identité de son auteur. Un avis ne modifie aucun chiffre.
  revised: revu depuis
  replaces: Cette édition ajoute un avis et remplace la précédente. Les chiffres sont inchangés.
glance:
  light: {red: Rouge, amber: Orange, green: Vert, grey: Non noté}
  worse: En recul depuis le dernier rapport
  awaited: Avis en attente
  unreviewed: Sans avis
  more_awaited: "{n} avis à venir"
index:
  runs: {one: Un rapport, other: "{n} rapports, à partir de la période la plus récente"}
  back: Tous les rapports
  superseded: remplacé
  damaged: endommagé
  baseline: "repère : {value}"
  earlier: {one: Édition précédente, other: Éditions précédentes}
  edition: {0: "D’origine :", other: "Avis {n} :"}
pack:
  lights:
    red: "{n} au rouge"
    amber: "{n} à l’orange"
    green: "{n} au vert"
    grey: {one: "{n} non noté", other: "{n} non notés"}
  untitled: Portefeuille de modèles
  eyebrow: Rapport de portefeuille
  size: {one: Un modèle, other: "{n} modèles"}
  as_of: situation au {day:day}
  models: Modèles, par ordre de gravité
  last: "précédent : {light}"
  columns: {light: Feu, last_light: Précédent, model: Modèle et responsable, period: Période, headline: Conclusion, review: Avis}
  green: {one: Le modèle est au vert., 2: Les deux modèles sont au vert., other: "Les {n} modèles sont au vert."}
  of: {one: "Sur un modèle, {counts}.", other: "Sur {n} modèles, {counts}."}
  count:
    red: {one: 1 est au rouge, other: "{n} sont au rouge"}
    amber: {one: 1 est à l’orange, other: "{n} sont à l’orange"}
    grey: {one: 1 n’est pas noté, other: "{n} ne sont pas notés"}
  named:
    absent: "Sans rapport : {names:list}"
    red: "Au rouge : {names:list}"
    amber: "À l’orange : {names:list}"
    rejected: "Avis défavorable : {names:list}"
    conditional: "Avis favorable sous réserves : {names:list}"
    dropped: "Hors du portefeuille désormais : {names:list}"
  waiting: {one: Un avis est attendu pour un modèle., other: "Des avis sont attendus pour {n} modèles."}
  legend: "**Rouge :** une exigence n’est pas satisfaite, ou le rapport manque. **Orange :** une exigence reste en suspens ou frôle sa limite, ou bien toutes sont satisfaites mais les chiffres donnent une autre alerte. **Non noté :** le modèle n’a pas d’exigence. Un avis ne change aucun feu."
  undated: Sans date
  same_data: données inchangées
  source: "{name} · {run}"
  absence:
    config: "Non contrôlé : sa configuration est inutilisable."
    data: "Non contrôlé : ses données sont absentes, en retard ou mal formées."
    machine: "Non contrôlé : la machine, ou un serveur dont elle dépend, a fait défaut."
    bug: "Non contrôlé : reportgen a échoué."
    stale: "Non contrôlé : aucun rapport ne couvre cette période."
    changed: "Non contrôlé depuis la modification de sa configuration."
    damaged: "Son rapport archivé est endommagé ou a disparu."
  closing: Le rapport est joint.
incomplete:
  subject: Un modèle est sans rapport · {title}
  text: Le rapport de portefeuille {title:q} a été produit le {day:day} à {time}, mais au moins un de ses modèles est sans rapport.
  models: Le journal de la tâche indique lesquels, et pourquoi.
