# L'exemple d'école : 91 % de justesse, et pas mieux que de toujours répondre « bénigne ».
title: Classifieur de tumeurs 2.3
language: fr
output: ../output
classes: [bénigne, maligne]
positive: maligne
datasets:
  Jeu de validation:
    counts: {tp: 1, fp: 1, fn: 8, tn: 90}
