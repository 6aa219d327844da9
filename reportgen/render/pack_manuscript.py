"""A pack as blocks: the overview, each model's page one, and the sign-off."""

from collections.abc import Iterable, Mapping

from reportgen.render.blocks import Block, Box, Columns, Heading, Masthead, Slot
from reportgen.render.citations import Citations
from reportgen.render.manuscript import Manuscript, compose
from reportgen.render.pack_view import PackView
from reportgen.render.sections.pack_overview import overview
from reportgen.render.sections.page_one import Fit
from reportgen.render.words import plain


@compose.register
def _unfitted(view: PackView, fit: Fit | None = None, *, summary: bool = False) -> Manuscript:
    return compose_pack(view, {}, summary=summary)


def compose_pack(view: PackView, fits: Mapping[str, Fit], *, summary: bool) -> Manuscript:
    """`fits` are by model. `summary` is the overview alone."""
    words, first, sections = view.words, overview(view), []
    for member in () if summary else view.members:
        if own := view.model_views.get(member.name):
            page = compose(own, fits.get(member.name), summary=True).page_one
            sections.append(
                Box(_headed(page, words("pack.source", name=member.name, run=member.run)), "page")
            )
    signoff = [] if summary else view.section("signoff")
    citations = Citations(words, [first, signoff])
    if signoff:
        sections.append(
            Box(citations.cited([Heading(view.heading("signoff"), 2, "signoff"), *signoff]), "page")
        )
    footer = f"{plain(view.title)[:100]} · {words.day(view.pack.created.date())}"
    return Manuscript(citations.cited(first), False, [], sections, footer)


def _headed(blocks: Iterable[Block], eyebrow: str) -> list[Block]:
    """Each page says which run it is from, and has no anchor that the others have too."""

    def changed(block: Block) -> Block:
        if isinstance(block, Box | Slot):
            return block._replace(blocks=_headed(block.blocks, eyebrow))
        if isinstance(block, Columns):
            return block._replace(columns=[_headed(column, eyebrow) for column in block.columns])
        if isinstance(block, Heading):
            return block._replace(anchor="")
        return block._replace(eyebrow=eyebrow) if isinstance(block, Masthead) else block

    return list(map(changed, blocks))
