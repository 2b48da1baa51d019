"""Reads an HTML page, and finds where its links lead. Nothing here opens a link's target."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import quote, unquote, urljoin, urlsplit

from basketry.errors import DataError, TooLargeError
from basketry.extras import require
from basketry.options.reading import Reading
from basketry.readers.formats.html_text import links
from basketry.readers.formats.text_files import OTHER_ENCODINGS, name_of, open_file, text_blocks
from basketry.readers.values.urls import LOGIN, readable
from basketry.runtime import memory
from basketry.runtime.context import guard, notes

_PAGE_SHARE = 32  # Memory for each byte of a page, if it holds nothing but distinct links.
_INDEXES = "index.html", "index.htm"
_USUAL_PORTS = {"http": ":80", "https": ":443", "ftp": ":21"}


def read_page(path: Path, reading: Reading) -> str:
    """Without `encoding`, a page is in the encoding that it declares, or else in UTF-8."""
    if reading.encoding:
        blocks = text_blocks(path, reading.encoding)
        return whole_page(path, blocks).decode()
    with open_file(path) as file:
        content = whole_page(path, iter(partial(file.read, 1 << 20), b""))
    found = require("turbohtml.detect", "html").detect(content)
    # Less than full confidence is a guess. "replacement" would turn the page into one character.
    is_declared = found.confidence == 1 and found.encoding not in ("UTF-8", "replacement")
    with suppress(UnicodeError):
        page = content.decode(found.codec if is_declared else "utf-8")
        if "\0" not in page[:2]:  # UTF-16 with no byte order mark is valid UTF-8.
            return page.removeprefix("\ufeff")
    raise DataError(
        f"{name_of(path)} is not UTF-8 text, and declares no other encoding. {OTHER_ENCODINGS}"
    )


def whole_page(path: Path, blocks: Iterable[bytes]) -> bytearray:
    content, largest = bytearray(), guard().budget / _PAGE_SHARE
    for block in blocks:
        if len(content) + len(block) > largest:
            raise TooLargeError(
                f"{name_of(path)} is a page of over {memory.describe(int(largest))}. A page is "
                f"read whole, so max_memory must be {_PAGE_SHARE} times its size."
            )
        content += block
    return content


def link_targets(
    page: str, path: str, named: Callable[[str], str], names: Container[str]
) -> list[str]:
    """The distinct targets of the page at a path in its site.

    `named` gives any such path its name, and `names` has those of the pages that are read.
    """
    declared, addresses, targets = None, Counter[str](), Counter[str | None]()
    for tag, address in links(page):
        if tag == "base":
            declared = address if declared is None else declared
        elif address is None:
            targets[None] += 1
        else:
            addresses[address.partition("#")[0]] += 1
    base = (declared and _resolved(quote(path), declared)) or quote(path)
    if len(base) * len(addresses) > guard().budget / 8:  # Each target repeats it.
        raise TooLargeError(f"The links of {named(path)} are too long. Raise max_memory.")
    for address, uses in addresses.items():
        url = _resolved(base, address)
        target = url and (_page_name(url, named, names) if url.startswith("./") else readable(url))
        targets[target] += uses
    notes().count("Dropped", targets.pop(named(path), 0), "link", "from a page to itself.")
    notes().count("Dropped", targets[None], "link", "to no page, such as mailto: ones.")
    return sorted(filter(None, targets))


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
    return f"./{posixpath.normpath(path)}{'/' if is_folder else ''}"


def _page_name(path: str, named: Callable[[str], str], names: Container[str]) -> str:
    """A server would answer /guide with /guide.html or /guide/index.html."""
    path = posixpath.normpath(unquote(path, errors="backslashreplace"))
    indexes = (posixpath.normpath(f"{path}/{index}") for index in _INDEXES)
    guesses = map(named, (path, *indexes, f"{path}.html"))
    return next((name for name in guesses if name in names), named(path))
