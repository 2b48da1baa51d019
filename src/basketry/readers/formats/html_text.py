"""The text and the links in HTML, from a stream of its tokens.

A tree of elements, as browsers build it, would take quadratic time where tags are left open.
"""

import re
from collections.abc import Iterator

from basketry.extras import require

_WITHIN_WORDS = {
    *("span", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "dfn", "em", "font", "i", "ins"),
    *("kbd", "mark", "s", "samp", "small", "strong", "sub", "tt", "u", "var", "wbr"),
    *("template", "noscript"),
}
_UNSEEN = {"script", "style", "iframe", "noembed", "noframes", "noscript", "template"}
_LONGEST_LINK = 1 << 21  # Browsers follow no longer one.
_PARTS_AT_ONCE = 1 << 14
# XHTML's <script/> is empty. To a tokenizer of HTML, it would hold the rest of the page.
_EMPTY = re.compile(rf"(?i)<(?:title|textarea|{'|'.join(_UNSEEN)})(?=[\s/])[^<>]*+(?<=/)>")
_NOSCRIPT = re.compile("(?i)<noscript")


def visible_text(page: str) -> Iterator[str]:
    """The title and the text, in parts. Most tags stand for a space."""
    html = require("turbohtml", "html")
    text, start = html.TokenType.TEXT, html.TokenType.START_TAG
    parts, unseen, depth = list[str](), None, 0
    for token in html.tokenize(_EMPTY.sub("<br>", page), capture_attributes=False):
        if (tag := token.tag) is None:
            if not depth and token.type is text:
                parts.append(token.data.replace("\0", ""))
        elif depth:
            if tag == unseen:
                depth += 1 if token.type is start else -1
        else:
            if tag not in _WITHIN_WORDS:
                parts.append(" ")
            if tag in _UNSEEN and token.type is start:
                unseen, depth = tag, 1
            if len(parts) > _PARTS_AT_ONCE:
                yield "".join(parts)
                parts.clear()
    yield "".join(parts)


def links(page: str) -> Iterator[tuple[str, str | None]]:
    """Each <a>, <area> or <base> with an address, and that address unless the tag is too long."""
    html = require("turbohtml", "html")
    start, templates = html.TokenType.START_TAG, 0
    # Links in <noscript> count, but the tokenizer gives that element's content as plain text.
    page = _NOSCRIPT.sub("<span", _EMPTY.sub("<br>", page))
    # Attributes can take fifty times their size, so only those of links are kept.
    for token in html.tokenize(page, capture_attributes=False, capture_source=True):
        if (tag := token.tag) == "template":
            templates = templates + 1 if token.type is start else max(0, templates - 1)
        elif tag in ("a", "area", "base") and token.type is start and not templates:
            if len(source := token.source) > _LONGEST_LINK:
                yield tag, None
            elif (address := next(html.tokenize(source)).attr("href")) is not None:
                yield tag, address
