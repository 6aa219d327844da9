"""A pack with its language, for the writers that take a View."""

from functools import cached_property

from markupsafe import Markup
from msgspec.structs import replace

from reportgen.render.view import View
from reportgen.render.words import Words, user_text
from reportgen.report.pack import Pack, Stored
from reportgen.report.standing import worst_first


class PackView(View):
    """It has no figures of its own: a writer may ask its `report` only for what a Pack has too."""

    def __init__(self, pack: Pack, undrawable: frozenset[str] = frozenset()) -> None:
        self.pack, self.members = pack, worst_first(pack.models)
        self.report = pack  # type: ignore[assignment]
        self._set_looks(pack.document, Words(pack.document.language), undrawable)

    @property
    def title(self) -> Markup:
        return user_text(self.document.title or self.words("pack.untitled"))

    @cached_property
    def model_views(self) -> dict[str, View]:
        """By name, in the pack's language and looks, and without templates, which could say anything."""
        looks = {key: getattr(self.document, key) for key in ("language", "paper", "accent", "fonts")}
        views = {
            member.name: View(
                replace(report, document=replace(report.document, **looks, templates={})), self.undrawable
            )
            for member in self.members
            if (report := member.current_report)
        }
        for view in views.values():
            view.status_day = self.status_day
        return views


def view_of(report: Stored) -> View:
    if not isinstance(report, Pack):
        return View(report)
    from reportgen.render import pack_manuscript  # noqa: F401  (it registers itself with `compose`)

    return PackView(report)
