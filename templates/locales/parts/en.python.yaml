leaderboard:
  leads: "By {metric:metric}, {best} comes first of {models}, with {value}."
  alone: Every other model is **behind it, beyond chance**.
  close: "**These cases cannot tell it from** {others:list}."
  undefined: "The models cannot be ranked: {metric:metric} is undefined for all of them."
  own: the model
  title: Ranking
  rank: Rank
  gap: Gap to the first
  first: First
  tied: Too close to call
  behind: Behind
  unranked: Not ranked
  note: Any model might have come first, so the intervals of the gaps hold together at {level} for all {pairs} pairs of models (Bonferroni). The first’s own figure is a little flattered by having been picked.
  against: Each challenger against the model
  only: Right alone
  only_pair: challenger / model
  p: p {p:p}
  against_note: Under each figure, the challenger minus the model, with the {level} interval of that one comparison.
agreement:
  leaderboard: {only: Agrees alone}
