"""The Markdown that users write: no raw HTML, no images, and links of the web and mail only."""

import re
from collections import Counter
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import unquote

from markupsafe import Markup

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_core import StateCore


@cache
def markdown_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    parser.validateLink = lambda url: url.lower().startswith(("https://", "http://", "mailto:"))  # type: ignore[method-assign]
    parser.add_render_rule("heading_open", lambda *_: '<p class="subhead">')
    parser.add_render_rule("heading_close", lambda *_: "</p>\n")
    parser.core.ruler.push("plain_links", _plain_links)
    return parser


def _plain_links(state: "StateCore") -> None:
    """WeasyPrint gives each element inside a link an annotation of its own, which PDF/UA forbids."""
    for block in (token for token in state.tokens if token.children):
        kept, in_link = [], False
        for token in block.children or ():
            if token.tag == "a":
                in_link = token.nesting == 1
            elif in_link and token.nesting:
                continue
            elif in_link:
                token.type, token.content = "text", token.content or " " * (token.tag == "br")
            kept.append(token)
        block.children = kept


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
