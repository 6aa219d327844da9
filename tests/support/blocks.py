"""A report whose sections are the blocks that a test gives, so that writers are tested apart from wording."""

from markupsafe import Markup
from support.gallery import counted

from reportgen.render import blocks as b
from reportgen.render.svg import Drawing, Label, Readout, box
from reportgen.render.view import View
from reportgen.report.record import Metric

FORMULAS = (
    "=1+1",
    "+1+1",
    "-1+1",
    "@SUM(1)",
    "{=1+1}",
    "https://example.org",
    "<r><t>x</t></r>",
    "a&b<c>",
    "_x0041_",
)
PROSE = "# Top\n\n*one* and **two** [site](https://example.org/?a=1&b=2)\n\n"
PROSE += "- item\n  - inner\n\n3. third\n4. fourth\n\n"
PROSE += "| k | v |\n|---|---|\n| a | b |\n\n> quoted\n\n    code\n    more\n\n<script>x</script>"


class Given(View):
    def __init__(self, language="en", document=None, **sections):
        super().__init__(counted(1, 1, 8, 90, language=language, document=document or {}))
        self.given = sections

    def section(self, name):
        blocks = self.given.get(name, [])
        return blocks(self) if callable(blocks) else blocks


def groups(view, rows=3, shown=None, names=()):
    """Group n has 18,074 − n cases and a recall of (n + 1) / (rows + 2). Paper has the last `shown`."""

    def row(at):
        rate = (at + 1) / (rows + 2)
        figure = view.display.metric("recall", Metric(rate, rate / 2, (1 + rate) / 2, at + 1, rows + 2))
        name = names[at] if at < len(names) else f"group {at}"
        cases = view.display.count(18_074 - at)._replace(
            under="834 pos.", under_column=("Positives", view.numbers.integer(834))
        )
        return [name, cases, figure.cases, figure.stacked(), b.Cell(drawing=drawing())]

    head = ["Group", "Cases", "Found", "Recall", b.Cell("Scale", kind="plot")]
    every = (lambda: [row(at) for at in range(rows)]) if shown else None
    table = b.Table(
        head, [row(at) for at in range(rows)[-(shown or rows) :]], every_row=every, title="By group"
    )
    return [table, *[b.Text("Some are left out.", "trimmed")] * bool(shown)]


def drawing():
    points = [
        Readout(10, 10, "first: 12.5%"),
        Readout(40, 10, "<b>second</b>"),
        Readout(70, 10, "third: 99%"),
    ]
    picture = Drawing(80, 20, "A bar & its <label>", labels=[Label(40, 18, "label")], readouts=lambda: points)
    picture.fill(box(0, 0, 80, 8), "#1b5e8c")
    return picture


def every_kind(view):
    """One of each block, alone and within each that holds others."""
    marked = b.Cell("marked", aside="aside", under="under", strong=True, kind="red", link="glossary")
    odd_rows = [
        ["a", b.Cell("spanning", span=2)],
        [[marked, b.Cell("second line")], [], b.Cell(markdown=PROSE)],
    ]
    plain = [
        b.Heading("A heading"),
        b.Text(Markup("A <b>bold</b> <bdi>خبيث</bdi> sentence.")),
        b.Prose(PROSE),
        b.Masthead("eyebrow", "Another title", "subtitle", None, ""),
        b.Callout("headline", "body", "good"),
        b.Facts([("name", "value"), (marked, b.Cell(markdown=PROSE)), ("none", [])]),
        b.Facts([]),
        b.Table(["x", "y", "z"], odd_rows),
        b.Table(["empty"], []),
        *groups(view),
        b.Matrix([b.Cell("A")], [(b.Cell("A"), [view.display.count(7)])], ("down", "across")),
        b.Chart("A chart", "Its caption.", drawing()),
        b.Pictogram(marked, [b.Cell("class", drawing=drawing())], True),
        b.Pictogram(marked, [b.Cell("class", drawing=drawing())], False),
        b.Legend([b.Cell("key", drawing=drawing())], "note"),
        b.Contents("More", [b.Cell("Glossary", link="glossary")]),
    ]
    return [*plain, b.Columns([plain, []]), b.Columns([plain] * 3), b.Box([b.Slot("x", plain)], "page")]
