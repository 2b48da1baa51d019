"""Weka's ARFF files, dense or sparse.

A flag or a quantity gives the attribute's name as an item, and another nominal value gives
`name=value`. As in Weka, commas and blanks alike separate values, and % starts a comment.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.errors import DataError, TooLargeError
from basketry.readers.detect import heuristics
from basketry.readers.encode.batch import Batch, as_weights
from basketry.readers.encode.numbering import Numbering
from basketry.readers.formats.text_files import larger
from basketry.readers.raw_table import batch_rows
from basketry.runtime.arrays import Array
from basketry.runtime.context import guard, notes
from basketry.runtime.memory import LEAST_BUDGET

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_VALUE = rf"{_QUOTED}|[^\s,{{}}%]+"
_TOKEN = rf"{_VALUE}|[{{}}]|%.*"
_WEIGHT = r"""([^\s,])[\s,]*\{\s*([^\s,{}'"]+)\s*\}$"""
_START = re.compile(rb"(?:\s*+%[^\r\n]*+)*+\s*+@relation\s", re.IGNORECASE)
_DATA = re.compile(rb"(?:^|[\r\n])[^\S\r\n]*@data\b", re.IGNORECASE)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_QUOTE_THEM = "A value with a space, a comma, a brace or a % needs quotes around it."
_BLOCK = 1 << 22
_CELL_BYTES = 16


class _Attribute(NamedTuple):
    name: str
    kind: str  # "nominal", "number" or "other".
    items: dict[str, str | None]
    """The item, if any, that each nominal value gives, in the order of their declaration."""


def is_arff(first: bytes) -> bool:
    return bool(_START.match(first))


def read_arff(name: str, blocks: Iterator[bytes]) -> Iterator[Batch]:
    attributes, rows = _parts(name, blocks)
    if left_out := [a.name for a in attributes if a.kind == "other"]:
        notes().say(f"Left out the attributes that are ids, text or dates: {', '.join(left_out)}.")
    if any(attribute.kind == "number" for attribute in attributes):
        notes().say(
            "Numeric attributes are read as quantities: above 0 is a purchase. For intervals, pass "
            "layout='table'."
        )
    # Even the sparse row "{}" has each attribute's default item, so those set the batch size.
    defaults = sum(_default(attribute) is not None for attribute in attributes)
    step = batch_rows(defaults)
    return (
        _batch(name, lines[start : start + step], attributes)
        for lines in rows
        for start in range(0, max(1, len(lines)), step)
    )


def arff_frame(name: str, blocks: Iterator[bytes]) -> pl.DataFrame:
    """The file as a table of text. A sparse row leaves out zeros and first values.

    A row with a weight is there that many times.
    """
    attributes, rows = _parts(name, blocks)
    kept, size = [], 0
    for weighted in rows:
        lines, weights = _without_weights(name, weighted)
        kept.append((lines, weights))
        height = len(lines) if weights is None else len(lines) + int(weights.sum(dtype=float))
        size += int(lines.estimated_size()) + _CELL_BYTES * height * (1 + len(attributes))
        if 2 * size > max(guard().budget, LEAST_BUDGET):
            raise TooLargeError(
                f"As a table, {name} is read whole, and it is too large for max_memory. Raise "
                "that, or save it as CSV."
            )
    return pl.concat(_frame(name, lines, weights, attributes) for lines, weights in kept)


def _frame(
    name: str, lines: pl.Series, weights: Array | None, attributes: list[_Attribute]
) -> pl.DataFrame:
    cells = _cells(name, lines, len(attributes))
    width, height = len(attributes), len(lines)
    defaults = pl.Series([next(iter(a.items), "0") for a in attributes], dtype=pl.String)
    texts = pl.concat([defaults, _unquoted(cells["text"])]).replace("?", None)
    picks = np.repeat(np.arange(width, dtype=np.uint32), height).reshape(width, height)
    picks[cells["attribute"].to_numpy(), cells["row"].to_numpy()] = width + np.arange(len(cells))
    texts = texts.rechunk()
    picks = picks if weights is None else picks.repeat(weights, axis=1)
    return pl.DataFrame(
        [
            texts.gather(own).alias(a.name).cast(pl.Categorical if a.items else pl.String)
            for a, own in zip(attributes, picks, strict=True)
        ]
    )


def _parts(name: str, blocks: Iterator[bytes]) -> tuple[list[_Attribute], Iterator[pl.Series]]:
    """The attributes, and the lines of data, block by block."""
    declared: list[list[str]] = []
    size = 0
    for block in blocks:
        header, *data = _DATA.split(block, 1)
        guard().check_row(f"The header of {name}", size := size + len(header), " It counts as one.")
        lines = (line.decode().strip() for line in header.splitlines())
        declared += (
            re.findall(_TOKEN, line)[1:] for line in lines if line[:10].lower() == "@attribute"
        )
        guard().check_columns(name, len(declared), "attributes")
        if data:
            attributes = [_attribute(name, tokens) for tokens in declared]
            return attributes, (_lines(name, b) for b in larger(chain(data, blocks), _BLOCK))
    raise DataError(f"{name} has no @data line, so it is not an ARFF file.")


def _lines(name: str, block: bytes) -> pl.Series:
    lines = pl.Series(block.decode().replace("\r", "\n").split("\n"))
    guard().check_row(name, int(lines.str.len_bytes().to_numpy().max()))
    if b"%" in block:
        marked = lines.str.contains("%", literal=True).arg_true()
        lines.scatter(marked, lines[marked].str.replace_all(f"({_VALUE})|%.*", "${1}"))
    lines = lines.str.strip_chars(", \t\f\v\x1a")
    return lines.filter(lines != "")


def _without_weights(name: str, lines: pl.Series) -> tuple[pl.Series, Array | None]:
    """A row's weight is last, in braces of its own."""
    if not lines.str.ends_with("}").any() or not lines.str.contains(_WEIGHT).any():
        return lines, None
    weights = lines.str.extract(_WEIGHT, 2).fill_null("1").cast(pl.Float64, strict=False)
    return lines.str.replace(_WEIGHT, "${1}"), as_weights(weights, name)


def _attribute(source: str, tokens: list[str]) -> _Attribute:
    """From what follows "@attribute"."""
    if len(tokens) < 2 or tokens[1].startswith("%"):
        raise DataError(
            f"{source}: the attribute {' '.join(tokens)[:60]!r} lacks a name or a type."
        )
    name, kind = _unquoted_word(tokens[0]), tokens[1].casefold()
    if kind == "{" and "}" in tokens[2:]:
        values = list(map(_unquoted_word, tokens[2 : tokens.index("}", 2)]))
        return _Attribute(name, "nominal", _items(name, values))
    if re.match("numeric|real|integer", kind):
        return _Attribute(name, "other" if heuristics.names_id(name) else "number", {})
    if kind in ("string", "date"):
        return _Attribute(name, "other", {})
    if kind == "relational":
        raise DataError(
            f"{source}: the attribute {name!r} is relational. Make its values into rows first, as "
            "Weka's filter MultiInstanceToPropositional does."
        )
    raise DataError(
        f"{source}: the attribute {name!r:.60} is not numeric, string, date or a list of values in "
        f"braces. {_QUOTE_THEM} So does a name."
    )


def _items(name: str, values: list[str]) -> dict[str, str | None]:
    absent = sum(map(heuristics.is_absent, values))
    if not all(map(heuristics.is_flag, values)) or absent > 1 or len(values) - absent != 1:
        return {value: f"{name}={value}" for value in values}
    return {value: None if heuristics.is_absent(value) else name for value in values}


def _default(attribute: _Attribute) -> str | None:
    """The item of a sparse row that omits the attribute. With only one value, there is none."""
    return next(iter(attribute.items.values())) if len(attribute.items) > 1 else None


def _unquoted(cells: pl.Series) -> pl.Series:
    escaped = cells.str.contains("\\", literal=True).arg_true()
    by_hand = pl.Series(map(_unquoted_word, cells[escaped]), dtype=pl.String)
    return cells.str.replace(r"""^'(.*)'$|^"(.*)"$""", "${1}${2}").scatter(escaped, by_hand)


def _unquoted_word(word: str) -> str:
    """A backslash is an escape only inside quotes."""
    if not re.fullmatch(_QUOTED, word):
        return word
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), word[1:-1])


def _batch(name: str, lines: pl.Series, attributes: list[_Attribute]) -> Batch:
    lines, weights = _without_weights(name, lines)
    cells = _cells(name, lines, len(attributes))
    words, meanings = Numbering("value"), Numbering("value")
    numbers = pl.Series(words.number(cells["text"])).cast(pl.Int64)
    picks = meanings.number(numbers * len(attributes) + cells["attribute"])
    word, attribute = divmod(meanings.values().cast(pl.Int64).to_numpy(), max(1, len(attributes)))
    written = words.values().gather(word)
    values = _unquoted(written).set(written == "?", None)
    items = [
        _item(name, attributes[at], value) for at, value in zip(attribute, values, strict=True)
    ]
    bought = np.array([item is not None for item in items], bool)[picks]
    found = [pl.DataFrame({"row": cells["row"], "pick": picks}).filter(bought)]

    # An attribute that a sparse row omits has its first value.
    defaults = {at: item for at, a in enumerate(attributes) if (item := _default(a)) is not None}
    sparse = lines.str.starts_with("{").to_numpy()
    if defaults and sparse.any():
        places = np.full(len(attributes), len(defaults))  # A spare column for those with none.
        places[list(defaults)] = np.arange(len(defaults))
        lacking = np.repeat(sparse[:, None], len(defaults) + 1, axis=1)
        lacking[cells["row"].to_numpy(), places[cells["attribute"].to_numpy()]] = False
        rows, lacked = np.nonzero(lacking[:, :-1])
        found.append(pl.DataFrame({"row": rows, "pick": lacked + len(items)}, found[0].schema))
        items += defaults.values()
    pairs = pl.concat(found).sort("row", maintain_order=True)
    sizes = np.bincount(pairs["row"].to_numpy(), minlength=len(lines))
    picks = pairs["pick"].to_numpy(writable=True)
    return Batch(pl.Series(items, dtype=pl.String), sizes, picks, weights=weights)


def _cells(name: str, lines: pl.Series, width: int) -> pl.DataFrame:
    """Each cell's row, attribute and text."""
    line, cell = pl.col("line"), pl.col("text")
    plain = not lines.str.contains(r"""['"{\s]|,,""").any()  # Then no pattern is needed.
    rows = (
        lines.to_frame("line")
        .with_row_index("row")
        .with_columns(
            sparse=line.str.starts_with("{"),
            text=line.str.split(",") if plain else line.str.extract_all(_TOKEN),
        )
    )
    dense = rows.filter(~pl.col("sparse"))
    if len(odd := dense.filter(cell.list.len() != width)["line"]):
        row = odd[0][:60]
        raise DataError(
            f"{name} declares {width} attributes, but this row has another number: {row!r}. "
            f"{_QUOTE_THEM}"
        )
    dense = (
        dense.select("row", "text")
        .explode("text", empty_as_null=False)
        .with_columns(attribute=pl.int_range(pl.len()) % max(1, width))
    )
    return pl.concat([dense, _sparse_cells(name, rows.filter("sparse"), width)])


def _sparse_cells(name: str, rows: pl.DataFrame, width: int) -> pl.DataFrame:
    """Between its braces, a row has each attribute's number and then its value."""
    tokens = pl.col("text").list
    odd = rows.filter((tokens.len() % 2 == 1) | (tokens.last() != "}"))["line"]
    if odd.is_empty():
        inner = rows.select("row", tokens.slice(1, tokens.len() - 2))
        inner = inner.explode("text", empty_as_null=False)
        numbers = inner["text"][::2].cast(pl.Int64, strict=False)
        cells = inner[1::2].with_columns(attribute=numbers)
        known = numbers.is_between(0, width - 1).fill_null(False)
        odd = rows.filter(pl.col("row").is_in(cells["row"].filter(~known).implode()))["line"]
    if len(odd):
        raise DataError(
            f"{name}: part of {odd[0][:60]!r} is not an attribute's number followed by a value. "
            f"{_QUOTE_THEM}"
        )
    return cells


def _item(name: str, attribute: _Attribute, value: str | None) -> str | None:
    if value in attribute.items:
        return attribute.items[value]
    if value is None or value == "?" or attribute.kind == "other":
        return None
    if attribute.kind == "number" and heuristics.is_number(value):
        with suppress(ValueError):
            return attribute.name if float(value) > 0 else None
    raise DataError(f"{name}: {value[:60]!r} is not a value of the attribute {attribute.name!r}.")
