cite: {table: "Table\_{number}", figure: "Figure\_{number}", section: "§\_{number}", summary: "§\_Summary"}
grid:
  value: "{name}, value"
  count: "{name}, count"
  total: "{name}, out of"
  low: "{name}, lower limit"
  high: "{name}, upper limit"
  note: "{name}, note"
workbook:
  index: Index
  text: Text
  summary: Summary {n}
  sheet: Sheet
  section: Section
  title: Title
  rows: Rows
  about: Cells hold unrounded values. Limits are those of {level} intervals. A difference between two rates is in percentage points.
screen:
  summary: Summary
  copy: Copy
  copied: Copied
  download: Download as CSV
  filter: Find a row
  all: Show all
  shown: "{shown} of {rows} rows"
  keys: Use the arrow keys to read the values.
