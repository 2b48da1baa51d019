"""SPMF's transaction files: a basket to a line, with numbers for its items.

A line that starts with #, % or @ is a comment, and `@ITEM=7=tea` names an item. With utilities,
a line is `items:total:utilities`. In a sequence, -1 ends an element and -2 the line. A file with
none of these is plain delimited text.
"""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.model.amounts import Amounts
from basketry.model.lists import offsets_of
from basketry.readers.encode.batch import Batch, Order
from basketry.readers.encode.numbering import Numbering
from basketry.readers.formats.text_files import larger
from basketry.readers.values.money import exact
from basketry.runtime.context import guard, notes

_COMMENT = re.compile(rb"(?<![^\r\n])[ \t]*+[#%@][^\r\n]*")
_NAMES = re.compile(rb"(?<![^\r\n])(?:@CONVERTED_FROM_|@ITEM=\d+=)")
_DATA_LINE = re.compile(rb"(?<![^\r\n])[ \t]*+[^#%@\s][^\r\n]*")
_SEQUENCE = re.compile(rb"(?<![^\r\n])[\d<][\d .<>()\[\]-]* -1 +-2(?![^\s])")
_WITH_UTILITIES = r"^([\d\s]+):\s*([-+.\dEe]+)\s*:([-+.\dEe\s]+)(?::[\d\s]*)?$"
_BLOCK, _SAMPLE_LINES = 1 << 21, 20


def is_spmf(first: bytes) -> bool:
    """Whether the first block of a file's text has names, utilities or sequences."""
    has_names = b"@" in first and bool(_NAMES.search(first))
    return has_names or _has_utilities(first) or _has_sequences(first)


def is_numbered(first: bytes) -> bool:
    """Whether, comments aside, the first block is baskets of numbers with blanks between them."""
    lines = _without_comments(first)[0]
    return bool(re.fullmatch(rb"[\d\s-]*", lines) and re.search(rb"\d[ \t]+-?\d", lines))


def without_comments(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Each comment becomes a blank line, so that the lines keep their numbers."""
    for block in blocks:
        lines, comments = _without_comments(block)
        notes().count("Skipped", comments, "line", "of comments.")
        yield lines


def read_spmf(name: str, first: bytes, blocks: Iterator[bytes]) -> Iterator[Batch]:
    """`blocks` starts with the `first`."""
    has_utilities, used, named, before = _has_utilities(first), Numbering("item"), [], 0
    if has_sequences := _has_sequences(first):
        notes().say("Read SPMF's sequences. Where order plays no part, each is one basket.")
    for block in larger(blocks, _BLOCK):
        lines = _lines(name, block, before)
        before += lines.height - 1
        named.append(_names(lines["text"]))
        lines = lines.filter(pl.col("text").str.contains("^[^#%@]"))
        batch = _with_utilities(name, lines) if has_utilities else _plain(name, lines)
        used.number(batch.items.unique())
        yield _without_ends(batch) if has_sequences else batch
    if has_utilities:
        notes().say("Read SPMF's utilities as amounts.")
    # A name may come after its item, so all are given last, in a batch that has no rows.
    if (
        used.size
        and (names := pl.concat(named).filter(pl.col("item").is_in(used.values().implode()))).height
    ):
        nothing = np.empty(0, np.int64)
        yield Batch(names["item"], sizes=nothing, picks=nothing, labels=names["label"])


def _without_comments(block: bytes) -> tuple[bytes, int]:
    return _COMMENT.subn(b"", block) if any(mark in block for mark in b"#%@") else (block, 0)


def _has_utilities(first: bytes) -> bool:
    """A time such as 10:30:00 has the same shape, but its one utility is not the total."""
    if b":" not in first:
        return False
    lines = (line[0].decode().strip() for line in islice(_DATA_LINE.finditer(first), _SAMPLE_LINES))
    matches = [re.match(_WITH_UTILITIES, line) for line in lines]
    parts = [[part.split() for part in match.groups()] for match in matches if match]
    return 2 * len(parts) > len(matches) and any(
        len(items) == len(utilities) > 1 or utilities == total for items, total, utilities in parts
    )


def _has_sequences(first: bytes) -> bool:
    return b" -2" in first and bool(_SEQUENCE.search(first))


def _without_ends(batch: Batch) -> Batch:
    assert batch.sizes is not None
    is_item = ~batch.items.is_in(["-1", "-2"]).to_numpy()
    lines, picks = offsets_of(batch.sizes), np.flatnonzero(is_item)
    opens = np.append(True, ~is_item)
    opens[lines] = True
    sizes = np.diff(offsets_of(is_item)[lines])
    return Batch(batch.items, sizes, picks, order=Order(opens[picks]))


def _lines(name: str, block: bytes, before: int) -> pl.DataFrame:
    text = pl.Series("text", block.decode().replace("\r\n", "\n").replace("\r", "\n").split("\n"))
    guard().check_row(name, int(text.str.len_bytes().to_numpy().max()))
    return text.str.strip_chars().to_frame().with_row_index("line", before + 1)


def _names(text: pl.Series) -> pl.DataFrame:
    named = text.filter(text.str.starts_with("@ITEM="))
    return named.str.extract_groups(r"^@ITEM=(?<item>-?\d+)=(?<label>.*)").struct.unnest()


def _plain(name: str, lines: pl.DataFrame) -> Batch:
    if (timed := lines["text"].str.starts_with("<")).any():
        raise DataError(
            f"{name}, line {lines.filter(timed)['line'][0]:,}: SPMF's times, such as <0>, are not "
            "read. Remove them, or give a table of events with per=, time= and item=."
        )
    _refuse(name, lines, lines["text"].str.contains(r"[^\d\s-]"), "items are whole numbers")
    items, sizes = _words(lines["text"])
    return Batch(items, sizes.to_numpy().astype(np.int64))


def _with_utilities(name: str, lines: pl.DataFrame) -> Batch:
    fits = lines["text"].str.contains(_WITH_UTILITIES)
    _refuse(name, lines, ~fits, "each line is items:total:utilities, if one is")
    listed, _, worths = lines["text"].str.split_exact(":", 2).struct.unnest()
    (items, sizes), (utilities, counts) = _words(listed), _words(worths)
    _refuse(name, lines, sizes != counts, "each item has one utility")
    whole = utilities.cast(pl.Int64, strict=False)
    numbers = exact(utilities.cast(pl.Float64, strict=False) if whole.null_count() else whole)
    if numbers.null_count():
        raise DataError(
            f"{name}: the utility {utilities.filter(numbers.is_null())[0]!r:.60} is no number."
        )
    return Batch(items, sizes.to_numpy().astype(np.int64), amounts=Amounts.of(numbers))


def _words(text: pl.Series) -> tuple[pl.Series, pl.Series]:
    """All the words, and how many each line has."""
    words = (
        text.str.replace_all("\t", " ", literal=True).str.split(" ").list.filter(pl.element() != "")
    )
    return words.explode(empty_as_null=False), words.list.len()


def _refuse(name: str, lines: pl.DataFrame, odd: pl.Series, rule: str) -> None:
    if odd.any():
        line, text = lines.filter(odd).row(0)
        raise DataError(
            f"{name}, line {line:,}: in SPMF's format {rule}, but this is {text[:60]!r}."
        )
