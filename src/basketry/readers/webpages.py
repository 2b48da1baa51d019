"""What an HTML page says, and where its links lead. Nothing here opens a link's target."""

import posixpath
import re
from collections.abc import Callable, Container
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urljoin, urlsplit

from basketry.errors import DataError
from basketry.extras import require
from basketry.readers.notes import Notes
from basketry.readers.text import name_of, open_file, text_blocks
from basketry.readers.urls import LOGIN, readable

_UNSEEN = "script, style, template, noscript, iframe, noembed, noframes"
_WITHIN_WORDS = (
    "abbr, b, bdi, bdo, big, cite, code, dfn, em, font, i, ins, kbd, mark, s, samp, small, span, "
    "strong, sub, tt, u, var, wbr"
)
_INDEXES = "index.html", "index.htm"
_USUAL_PORTS = {"http": ":80", "https": ":443", "ftp": ":21"}


def parse(path: Path, encoding: str | None, notes: Notes) -> Any:
    """Without `encoding`, a page is in the encoding that it declares, or else in UTF-8."""
    if encoding:
        return parse_text(b"".join(text_blocks(path, encoding, notes)).decode())
    with open_file(path) as file:
        page = parse_text(file.read())
    with suppress(UnicodeError):
        if "\0" not in page.raw_html.decode()[:2]:  # UTF-16 with no mark is valid UTF-8.
            return page
    raise DataError(
        f"{name_of(path)} is not UTF-8 text, and declares no other encoding. It is binary, or else "
        "needs one such as encoding='cp1252'."
    )


def parse_text(html: str | bytes) -> Any:
    return require("selectolax.lexbor", "html").LexborHTMLParser(html, encoding=True)


def visible_text(page: Any) -> str:
    for element in reversed(page.css(_UNSEEN)):
        element.decompose()
    for element in page.css(f"html :not({_WITHIN_WORDS})"):
        element.insert_before(" ")
        element.insert_after(" ")
    return str(page.root.text())


def link_targets(
    page: Any, path: str, named: Callable[[str], str], names: Container[str], notes: Notes
) -> list[str]:
    """The distinct targets of the page at a path in its site.

    `named` gives any such path its name, and `names` has those of the pages that are read.
    """
    declared = page.css_first("base[href]")
    base = _resolved(quote(path), declared.attributes["href"] or "") if declared else None
    links = [link.attributes.get("href") or "" for link in page.css("a[href], area[href]")]
    addresses = [link.partition("#")[0] for link in links]
    targets = {}
    for address in set(addresses):
        url = _resolved(base or quote(path), address)
        targets[address] = url and (
            _page_name(url, named, names) if url.startswith("./") else readable(url)
        )
    name, found = named(path), [targets[address] for address in addresses]
    notes.count("Dropped", found.count(name), "link", "from a page to itself.")
    notes.count("Dropped", found.count(None), "link", "to no page, such as mailto: ones.")
    return sorted({target for target in found if target and target != name})


def _resolved(base: str, link: str) -> str | None:
    """A whole URL, or "./" and a path from the top folder, or None if the link is to no page."""
    link = link.strip().replace("\\", "/")  # As browsers take it.
    try:
        url = urlsplit(urljoin(base, link) if urlsplit(base).netloc else link, "https")
        has_scheme = bool(urlsplit(link).scheme)
    except ValueError:
        return None
    if url.netloc and url.scheme in _USUAL_PORTS:
        host = url.netloc.lower().removesuffix(_USUAL_PORTS[url.scheme])
        whole = url._replace(netloc=host, path=url.path or "/", fragment="").geturl()
        return re.sub(LOGIN, r"\1", whole)
    if has_scheme or url.netloc:
        return None
    # Unlike urljoin, this keeps a path that climbs out of the folder apart from one inside it.
    path = posixpath.join(posixpath.dirname(base), url.path) if url.path else base
    is_folder = posixpath.basename(path) in ("", ".", "..")
    return f"./{posixpath.normpath(path)}{'/' * is_folder}"


def _page_name(path: str, named: Callable[[str], str], names: Container[str]) -> str:
    """A server would answer /guide with /guide.html or /guide/index.html."""
    path = posixpath.normpath(unquote(path, errors="backslashreplace"))
    indexes = (posixpath.normpath(f"{path}/{index}") for index in _INDEXES)
    guesses = map(named, (path, *indexes, f"{path}.html"))
    return next((name for name in guesses if name in names), named(path))
