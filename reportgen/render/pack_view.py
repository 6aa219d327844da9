"""A pack with its language, for the writers that take a View."""

import re
from functools import cached_property

from markupsafe import Markup
from msgspec.structs import replace

from reportgen.errors import DataError
from reportgen.render.metric_display import MetricDisplay
from reportgen.render.svg import DEFAULT_ACCENT
from reportgen.render.view import View
from reportgen.render.words import Words, user_text
from reportgen.report.pack import Pack, Stored
from reportgen.report.standing import worst_first


class PackView(View):
    """It has no figures of its own: a writer may ask its `report` only for what a Pack has too."""

    def __init__(self, pack: Pack, undrawable: frozenset[str] = frozenset()) -> None:
        self.undrawable, self._sections = undrawable, {}
        self.pack, self.document = pack, pack.document
        self.report = pack  # type: ignore[assignment]
        self.words = Words(self.document.language)
        self.numbers, self.display = self.words.numbers, MetricDisplay(self.words)
        self.accent = self.document.accent or DEFAULT_ACCENT
        if not re.fullmatch("#[0-9a-f]{6}", self.accent):
            raise DataError("The pack's accent is not a colour.")
        self.members = worst_first(pack.models)

    @property
    def title(self) -> Markup:
        return user_text(self.document.title or self.words("pack.untitled"))

    @cached_property
    def model_views(self) -> dict[str, View]:
        """By name, in the pack's language and looks, and without templates, which could say anything."""
        looks = {key: getattr(self.document, key) for key in ("language", "paper", "accent", "fonts")}
        return {
            member.name: View(
                replace(report, document=replace(report.document, **looks, templates={})), self.undrawable
            )
            for member in self.members
            if (report := member.report)
        }


def view_of(report: Stored) -> View:
    if not isinstance(report, Pack):
        return View(report)
    from reportgen.render import pack_manuscript  # noqa: F401  (it registers itself with `compose`)

    return PackView(report)
