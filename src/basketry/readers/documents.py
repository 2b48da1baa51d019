"""Text and HTML documents, each as a basket of its terms or of its links' targets."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from basketry.errors import OptionError
from basketry.feedback import progress
from basketry.kernels.crew import ahead
from basketry.readers.batch import Batch
from basketry.readers.folders import HTML, TEXT, find_documents, suffix_of
from basketry.readers.listed import listed_batch
from basketry.readers.options import TABLE_OPTIONS, Reading
from basketry.readers.sites import Sites
from basketry.readers.terms import stop_list, terms
from basketry.readers.text import text_blocks
from basketry.readers.webpages import link_targets, parse, parse_text, visible_text

_BATCH_LETTERS = 1 << 21
_HTML_START = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype\s+html|html[\s>])", re.IGNORECASE)


def read_documents(source: Any, reading: Reading) -> Iterator[Batch]:
    reading.refuse("documents", *TABLE_OPTIONS)
    sources = source if isinstance(source, list | tuple) else [source]
    if not sources or not all(isinstance(name, str | os.PathLike) and name for name in sources):
        raise OptionError(
            f"layout={reading.layout!r} takes a folder, a file, a pattern or a list of them."
        )
    if reading.layout == "links":
        yield _link_batch(*find_documents(sources, HTML, reading.notes), reading)
        return
    stop_words = stop_list(reading.stop_words)
    documents, _ = find_documents(sources, HTML + TEXT, reading.notes)
    for texts in ahead(_texts(documents, reading), reading.threads):
        yield _batch(list(texts), terms(pl.Series(list(texts.values())), stop_words), reading)


def _link_batch(pages: dict[str, Path], sites: Sites, reading: Reading) -> Batch:
    # A server that has only page.html.gz gives it for page.html.
    names, notes = {name.removesuffix(".gz") for name in pages}, reading.notes
    notes.count("Read", len(pages), "page", "of HTML.")
    if len(sites) > 1:
        notes.say(
            f"Took {len(sites):,} folders for separate sites. If they are one, give its folder."
        )
    targets = []
    for _, path in _with_progress(pages):
        page, (home, own) = parse(path, reading.encoding, notes), sites.place(path)
        named = partial(sites.name, home)
        targets.append(link_targets(page, own.removesuffix(".gz"), named, names, notes))
    return _batch(list(pages), pl.Series(targets, dtype=pl.List(pl.String)), reading)


def _texts(documents: dict[str, Path], reading: Reading) -> Iterator[dict[str, str]]:
    """A few documents at a time, by name."""
    texts, letters = {}, 0
    for name, path in _with_progress(documents):
        texts[name] = _text(path, reading)
        letters += len(texts[name])
        if letters > _BATCH_LETTERS:
            yield texts
            texts, letters = {}, 0
    if texts:
        yield texts


def _text(path: Path, reading: Reading) -> str:
    notes = reading.notes
    if suffix_of(path) in HTML:
        page = parse(path, reading.encoding, notes)
    else:
        text = b"".join(text_blocks(path, reading.encoding, notes)).decode()
        if not _HTML_START.match(text):
            notes.count("Read", 1, "file", "of plain text.")
            return text
        page = parse_text(text)
    notes.count("Read", 1, "page", "of HTML.")
    return visible_text(page)


def _with_progress(documents: dict[str, Path]) -> Iterator[tuple[str, Path]]:
    with progress("Reading") as show:
        for done, document in enumerate(documents.items()):
            show(done / len(documents))
            yield document


def _batch(names: list[str], baskets: pl.Series, reading: Reading) -> Batch:
    missing = "link" if reading.layout == "links" else "term"
    reading.notes.count("Kept", (baskets.list.len() == 0).sum(), "document", f"with no {missing}.")
    return replace(listed_batch(baskets, None, "A document"), keys=pl.Series("document", names))
