"""The user's Markdown, without raw HTML, images or headings that would upset the report's own."""

from functools import cache
from typing import TYPE_CHECKING

from markupsafe import Markup

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    parser.validateLink = lambda url: url.lower().startswith(("https://", "http://", "mailto:"))  # type: ignore[method-assign]
    parser.add_render_rule("heading_open", lambda *_: '<p class="subhead">')
    parser.add_render_rule("heading_close", lambda *_: "</p>\n")
    return parser


def markdown(text: str) -> Markup:
    return Markup(_parser().render(text))
