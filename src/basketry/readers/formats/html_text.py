"""The text and the links in HTML.

One pass over the tags finds both. A tree of elements, as browsers build it, would take quadratic
time and memory where tags are left open.
"""

import html
import re
from collections.abc import Iterator
from html.entities import html5

_WITHIN_WORDS = (
    "span|abbr|b|bdi|bdo|big|cite|code|dfn|em|font|i|ins|kbd|mark|s|samp|small|strong|sub|tt|u|var"
    "|wbr|template|noscript"
)
_LITERAL = "title", "textarea", "xmp"  # In these, what looks like a tag is text.
_LONGEST_LINK = 1 << 21  # Browsers follow no longer one.

# No repeat gives back what it has taken, and what is left open runs to the end of the page. So no
# letter is looked at more than a few times.
_NAME_END = r"(?![^\s/>])"
_VALUE = r"""(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+)"""
_ATTRIBUTE = rf"[^\s/>][^\s/>=]*+(?:\s*+=\s*+{_VALUE})?"
_ATTRIBUTES = rf"(?:[\s/]*+{_ATTRIBUTE})*+[\s/]*+"
_RAW = "|".join(("script", "style", "iframe", "noembed", "noframes", *_LITERAL))
_MARKUP = rf"""
    <(?:
        (?!(?:{_RAW}){_NAME_END}{_ATTRIBUTES}(?<!/)>)
            (?P<tag>/?[a-z][^\s/>]*+)(?P<attributes>{_ATTRIBUTES})>?
        | (?P<raw>{_RAW}){_ATTRIBUTES}>(?P<content>[^<]*+(?:<(?!/(?P=raw){_NAME_END})[^<]*+)*+)
        | !--(?:-?>|.*?(?:--!?>|\Z))
        | [!?/][^>]*+>?
        | (?P<sign>)
    )
"""
_FLAGS = re.ASCII | re.DOTALL | re.IGNORECASE | re.VERBOSE
_PLAIN_TAG = rf"<(?!/?(?:template|noscript|{_RAW}){_NAME_END})/?[a-z]"
# Most tags are simple, with no < or > inside. Many are taken at once, with the text between them,
# which is never cut inside an entity.
_SIMPLE_TAG = rf"""{_PLAIN_TAG}[^<>"']*+(?:(?<==)"[^"<>]*+"[^<>"']*+)*+>"""
_NEXT_TEXT = re.compile(
    rf"((?:[^<]{{1,1024}}+[^<&]*+|{_SIMPLE_TAG}){{0,1024}}+)(?:{_MARKUP})?", _FLAGS
)
_NEXT_LINK = re.compile(
    rf"(?:[^<]++|(?!<(?:a|area|base){_NAME_END}){_SIMPLE_TAG}){{0,4096}}+(?:{_MARKUP})?", _FLAGS
)
_JOINING_TAG = re.compile(rf"</?(?:{_WITHIN_WORDS}){_NAME_END}[^>]*+>", _FLAGS)
_TAG = re.compile("<[^>]*+>")
_HREF = re.compile(
    rf"(?:[\s/]*+(?!href[\s/=]|href\Z){_ATTRIBUTE})*+[\s/]*+href(?:\s*+=\s*+({_VALUE}))?",
    re.ASCII | re.IGNORECASE,
)
_TEXT_PART = re.compile(r".{1,65536}+[^&]*+", re.DOTALL)
_ENTITY = re.compile(r"&(?:#[xX]?[0-9a-fA-F]++;?|([a-zA-Z0-9]++[;=]?))")
_LONG_NUMBER = re.compile(r"&#0*([0-9]{1,8})[0-9]*")  # Python refuses one of 4,300 digits.


def visible_text(page: str) -> Iterator[str]:
    """The title and the text, in parts. Most tags stand for a space."""
    for token in _seen(_NEXT_TEXT.finditer(page), ("template", "noscript")):
        text, tag, _, raw, content, sign = token.groups()
        if tag or raw:
            text += f"<{tag or raw}>"
        # Until the entities are read, a NUL keeps &<b>copy from being one.
        text = _TAG.sub(" ", _JOINING_TAG.sub("\0", text))
        yield _unescaped(text).replace("\0", "") + ("" if sign is None else "<")
        if raw and raw.lower() in _LITERAL:
            yield from map(_unescaped, _TEXT_PART.findall(content))


def links(page: str) -> Iterator[tuple[str, str | None]]:
    """Each <a>, <area> or <base> with an address, and that address unless it is too long."""
    for token in _seen(_NEXT_LINK.finditer(page), ("template",)):
        tag = (token["tag"] or "").lower()
        is_link = tag in ("a", "area", "base") and token.end("attributes") < len(
            page
        )  # Not cut off.
        if is_link and (found := _HREF.match(token["attributes"])):
            value = found[1] or ""
            value = value[1:-1] if value.startswith(("'", '"')) else value
            yield tag, _ENTITY.sub(_in_attribute, value) if len(value) <= _LONGEST_LINK else None


def _seen(tokens: Iterator[re.Match[str]], unseen: tuple[str, ...]) -> Iterator[re.Match[str]]:
    """All but those inside the unseen elements."""
    for token in tokens:
        yield token
        if (tag := token["tag"]) and tag.lower() in unseen and token["attributes"][-1:] != "/":
            depth, steps = 1, {tag.lower(): 1, f"/{tag.lower()}": -1}
            for inner in tokens:
                depth += steps.get((inner["tag"] or "").lower(), 0)
                if not depth:
                    break


def _unescaped(text: str) -> str:
    return html.unescape(_LONG_NUMBER.sub(r"&#\1", text))


def _in_attribute(entity: re.Match[str]) -> str:
    """Unlike in text, only a whole name counts: ?a=1&copy=2 has no copyright sign."""
    return html5.get(entity[1], entity[0]) if entity[1] else _unescaped(entity[0])
