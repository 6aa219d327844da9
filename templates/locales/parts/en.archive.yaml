signoff: {decision: Decision}
review:
  decision: {approved: Approved, conditional: Approved with conditions, rejected: Rejected}
  by: "{name} ({role}), {day:day}"
  said: "{who}: {comment:q}"
  awaits: "**Awaits review:** {roles:list}."
  more: {one: The report has one more review., other: "The report has {n} more reviews."}
  in_full: The report’s sign-off section has the comments in full.
  typed: A typed name is not proof of identity.
  proof: Each name is as it was typed when the review was recorded, and is not proof of identity. A review changes no figure.
  revised: since revised
  replaces: This edition adds a review and replaces the earlier one. The figures are unchanged.
glance:
  light: {red: Red, amber: Amber, green: Green, grey: Not rated}
  worse: Worse than the last run
  awaited: Awaits review
  unreviewed: Not reviewed
  more_awaited: {one: 1 review to come, other: "{n} reviews to come"}
index:
  runs: {one: One run, other: "{n} runs, latest period first"}
  back: All runs
  superseded: superseded
  damaged: damaged
  baseline: baseline {value}
  earlier: {one: Earlier edition, other: Earlier editions}
  edition: {0: "As built:", other: "Review {n}:"}
pack:
  untitled: Model portfolio
  eyebrow: Portfolio report
  size: {one: One model, other: "{n} models"}
  as_of: as of {day:day}
  models: Models, worst first
  last: "last run: {light}"
  columns: {light: Light, last_light: Last run, model: Model and owner, period: Period, headline: Headline, review: Review}
  green: {one: The model is green., 2: Both models are green., other: "All {n} models are green."}
  of: {one: "Of one model, {counts}.", other: "Of {n} models, {counts}."}
  count:
    red: {one: 1 is red, other: "{n} are red"}
    amber: {one: 1 is amber, other: "{n} are amber"}
    grey: {one: 1 is not rated, other: "{n} are not rated"}
  named:
    absent: "No report: {names:list}"
    red: "Red: {names:list}"
    amber: "Amber: {names:list}"
    rejected: "Rejected in review: {names:list}"
    conditional: "Approved with conditions: {names:list}"
    dropped: "No longer in the portfolio: {names:list}"
  lights: {red: "{n} red", amber: "{n} amber", green: "{n} green", grey: "{n} not rated"}
  waiting: {one: A review is awaited for one model., other: "Reviews are awaited for {n} models."}
  legend: "**Red:** a requirement is not met, or there is no report. **Amber:** one is inconclusive or near its limit, or all are met but the figures give another warning. **Not rated:** the model has no requirements. A review changes no light."
  undated: Undated
  same_data: data unchanged
  source: "{name} · {run}"
  absence:
    config: "Not checked: its config could not be used."
    data: "Not checked: its data are missing, late or malformed."
    machine: "Not checked: the machine, or a server that it needs, failed."
    bug: "Not checked: reportgen failed."
    stale: "Not checked: it has no run for this period."
    changed: "Not checked since its config was changed."
    damaged: "Its stored run is damaged or gone."
  closing: The report is attached.
incomplete:
  subject: A model has no report · {title}
  text: The portfolio report {title:q} was built on {day:day} at {time}, but at least one of its models has no report.
  models: The job’s log says which, and why.
