"""Marked-up text and the user's Markdown, taken apart for the formats that are not HTML."""

import html
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from markupsafe import Markup

from reportgen.render.blocks import Table, Text, lines
from reportgen.render.users_markdown import markdown_parser
from reportgen.render.words import plain, user_text

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

_TAG = re.compile(r'<(/?)(\w+)(?: href="([^"]*)")?[^>]*>')
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


class Span(NamedTuple):
    text: str
    bold: bool = False
    italic: bool = False
    address: str = ""


class Item(NamedTuple):
    """Of a list."""

    text: str
    depth: int
    number: int | None  # None for a bullet


def valid_in_xml(text: str) -> str:
    """Return the text with a space for each character that XML forbids."""
    return _NOT_IN_XML.sub(" ", text)


def without_markup(text: str) -> str:
    return valid_in_xml(plain(text) if isinstance(text, Markup) else text)


def spans(text: str) -> list[Span]:
    # Where <bdi> means nothing, a left-to-right mark keeps the figures that follow in their place.
    markup = str(user_text(text)).replace("\n", " ").replace("<br /> ", "\n")
    first, *rest = _TAG.split(valid_in_xml(markup).replace("<bdi>", "").replace("</bdi>", "\u200e"))
    found = [Span(html.unescape(first))]
    for closing, tag, address, words in zip(*[iter(rest)] * 4, strict=True):
        span = found[-1]._replace(text=html.unescape(words))
        if tag in ("b", "strong"):
            span = span._replace(bold=not closing)
        elif tag == "em":
            span = span._replace(italic=not closing)
        elif tag == "a":
            span = span._replace(address=html.unescape(address or ""))
        found.append(span)
    return [span for span in found if span.text]


def paragraphs(markdown: str) -> list[Text | Item | Table]:
    from markdown_it.tree import SyntaxTreeNode

    return list(_paragraphs(SyntaxTreeNode(markdown_parser().parse(markdown)), 0))


def markdown_as_text(markdown: str) -> str:
    def line(part: Text | Item | Table) -> str:
        if isinstance(part, Table):
            rows = (part.head, *part.rows)
            return "\n".join(" | ".join(without_markup(lines(cell)[0].text) for cell in row) for row in rows)
        marker = "" if isinstance(part, Text) else "• " if part.number is None else f"{part.number}. "
        return marker + without_markup(part.text)

    return "\n".join(map(line, paragraphs(markdown)))


def _paragraphs(parent: "SyntaxTreeNode", depth: int) -> Iterator[Text | Item | Table]:
    for node in parent.children:
        if node.type in ("paragraph", "heading"):
            yield Text(_inline(node), "subhead" if node.type == "heading" else "")
        elif node.type in ("fence", "code_block"):
            yield Text(Markup("<br />\n").join(node.content.splitlines()))
        elif node.type == "table":
            head, *rows = (
                [_inline(cell) for cell in row.children] for row in node.walk() if row.type == "tr"
            )
            yield Table(head, rows, len(head))
        elif node.type.endswith("_list"):
            for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
                inner = list(_paragraphs(item, depth + 1))
                opening = inner[0].text if inner and isinstance(inner[0], Text) else ""
                yield Item(opening, depth, number if node.type == "ordered_list" else None)
                yield from inner[bool(opening) :]
        else:
            yield from _paragraphs(node, depth)


def _inline(node: "SyntaxTreeNode") -> Markup:
    parser = markdown_parser()
    return Markup(parser.renderer.render(node.children[0].to_tokens(), parser.options, {}))
