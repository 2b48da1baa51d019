"""Text and HTML documents, each as a basket of its terms or of its links' targets."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from basketry.errors import TooLargeError
from basketry.feedback import progress
from basketry.options.reading import Reading
from basketry.readers.encode.batch import Batch
from basketry.readers.encode.vocabulary import Vocabulary
from basketry.readers.formats.files import suffix_of
from basketry.readers.formats.folders import HTML, TEXT, find_documents
from basketry.readers.formats.html_pages import link_targets, read_page, whole_page
from basketry.readers.formats.html_text import visible_text
from basketry.readers.formats.text_files import name_of, text_blocks
from basketry.readers.layouts.baskets import listed_batch
from basketry.readers.sources import Source
from basketry.readers.values.terms import stop_list, terms
from basketry.runtime import memory
from basketry.runtime.context import guard, notes, pool

_BATCH_LETTERS = 1 << 20
_USUAL_ITEM = 24  # Bytes. The memory guard assumes this size, so longer items are counted here.
_RUN_SHARE = 128  # The most memory for each byte of text that is being cut into terms.
_HTML_START = re.compile(rb"\s*(<\?xml[^>]*>\s*)?<(!doctype\s+html|html[\s>])", re.IGNORECASE)


def document_batches(source: Source, reading: Reading) -> Iterator[Batch]:
    reading.check_format("documents", "documents")
    read = _link_batches if reading.layout == "links" else _term_batches
    long_items = Vocabulary("item")
    for batch in read(source.names, reading):
        long_items.number(batch.items.filter(batch.items.str.len_bytes() > _USUAL_ITEM))
        guard().check(0, long_items.memory)
        yield batch


def _term_batches(sources: Sequence[Any], reading: Reading) -> Iterator[Batch]:
    stop_words = stop_list(reading.stop_words)
    documents, _ = find_documents(sources, HTML + TEXT)
    # Successive batches with the same names are the pieces of one long document.
    for names, group in groupby(pool().ahead(_texts(documents, reading)), list):
        baskets = (terms(pl.Series(list(texts.values())), stop_words) for texts in group)
        if len(names) == 1:
            yield from _each_term_once(names[0], baskets, reading)
        else:
            yield _batch(names, next(baskets), reading)


def _link_batches(sources: Sequence[Any], reading: Reading) -> Iterator[Batch]:
    pages, sites = find_documents(sources, HTML)
    # A server that has only page.html.gz gives it for page.html.
    names = {name.removesuffix(".gz") for name in pages}
    notes().count("Read", len(pages), "page", "of HTML.")
    if len(sites) > 1:
        notes().say(
            f"Took {len(sites):,} folders for separate sites. If they are one, give its folder."
        )
    targets, letters = dict[str, list[str]](), 0
    for done, (name, path) in enumerate(_with_progress(pages), 1):
        page, (home, own) = read_page(path, reading), sites.place(path)
        named = partial(sites.name, home)
        targets[name] = link_targets(page, own.removesuffix(".gz"), named, names)
        letters += sum(map(len, targets[name]))
        if letters > _BATCH_LETTERS or done == len(pages):
            baskets = pl.Series(list(targets.values()), dtype=pl.List(pl.String))
            yield _batch(list(targets), baskets, reading)
            targets, letters = {}, 0


def _texts(documents: dict[str, Path], reading: Reading) -> Iterator[dict[str, str]]:
    """A few short documents at a time, or one piece of a long one, by name."""
    texts, letters = dict[str, str](), 0
    for name, path in _with_progress(documents):
        pieces = _pieces(path, reading)
        first, second = next(pieces), next(pieces, None)
        if texts and (second is not None or letters + len(first) > _BATCH_LETTERS):
            yield texts
            texts, letters = {}, 0
        if second is None:
            texts[name] = first
            letters += len(first)
        else:
            yield from ({name: piece} for piece in chain([first, second], pieces))
    if texts:
        yield texts


def _pieces(path: Path, reading: Reading) -> Iterator[str]:
    """A document's text, cut only at white space. There is at least one piece."""
    parts, letters, run, longest = list[str](), 0, 0, guard().budget / _RUN_SHARE
    for text in _text(path, reading):
        for start in range(0, len(text), _BATCH_LETTERS):
            part = text[start : start + _BATCH_LETTERS]
            letters += len(part)
            if letters > _BATCH_LETTERS:
                if cut := max(map(part.rfind, " \n\r\t")) + 1:
                    yield "".join([*parts, part[:cut]])
                    parts, part, letters, run = [], part[cut:], len(part) - cut, 0
                elif (run := run + len(part)) > longest:
                    raise TooLargeError(
                        f"{name_of(path)} runs for over {memory.describe(int(longest))} with no "
                        "space or line break. If it is text, raise max_memory."
                    )
            parts.append(part)
    yield "".join(parts)


def _text(path: Path, reading: Reading) -> Iterator[str]:
    if suffix_of(path) in HTML:
        page = read_page(path, reading)
    else:
        blocks = text_blocks(path, reading.encoding)
        first = next(blocks, b"")
        if not _HTML_START.match(first):
            notes().count("Read", 1, "file", "of plain text.")
            return map(bytes.decode, chain([first], blocks))
        page = whole_page(path, chain([first], blocks)).decode()
    notes().count("Read", 1, "page", "of HTML.")
    return visible_text(page)


def _with_progress(documents: dict[str, Path]) -> Iterator[tuple[str, Path]]:
    sizes = [path.stat().st_size if path.is_file() else 0 for path in documents.values()]
    guard().size = sum(sizes)
    with progress("Reading") as show:
        for document, size in zip(documents.items(), sizes, strict=True):
            show((before := guard().done) / max(1, guard().size))
            yield document
            guard().done = before + size


def _each_term_once(name: str, pieces: Iterable[pl.Series], reading: Reading) -> Iterator[Batch]:
    """Each piece's new terms. The batches share the document's name, so they form one basket."""
    seen = Vocabulary("term")
    for piece in pieces:
        words, known = piece.explode(empty_as_null=False), seen.size
        new = words.filter(seen.number(words) >= known)
        guard().check(0, seen.memory)
        yield Batch(new, np.array([len(new)]), keys=pl.Series("document", [name]))
    _note_empty(seen.size == 0, reading)


def _batch(names: list[str], baskets: pl.Series, reading: Reading) -> Batch:
    _note_empty(int((baskets.list.len() == 0).sum()), reading)
    return replace(listed_batch(baskets, None, "A document"), keys=pl.Series("document", names))


def _note_empty(documents: int, reading: Reading) -> None:
    missing = "link" if reading.layout == "links" else "term"
    notes().count("Kept", documents, "document", f"with no {missing}.")
