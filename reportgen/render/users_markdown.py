"""The Markdown that users write: no raw HTML, no images, and links of the web and mail only."""

import re
from collections import Counter
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import unquote

from markupsafe import Markup

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


@cache
def markdown_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    parser.validateLink = lambda url: url.lower().startswith(("https://", "http://", "mailto:"))  # type: ignore[method-assign]
    parser.add_render_rule("heading_open", lambda *_: '<p class="subhead">')
    parser.add_render_rule("heading_close", lambda *_: "</p>\n")
    return parser


def markdown(text: str) -> Markup:
    return Markup(markdown_parser().render(text))


def lost_in_markdown(text: str) -> list[str]:
    """The words that its rules drop in silence, such as a table row's surplus cells."""
    syntax = r"(?m)\]\[.*?\]|^\s*\[.*?\]:|&#?\w+;|^[\s>*+-]*\d+[.)]\s|^\s*(?:```|~~~).*"
    typed, shown = (
        Counter(re.findall(r"[^\W_]+", unquote(each)))
        for each in (re.sub(syntax, " ", text), str(markdown(text)))
    )
    return list(typed - shown)
