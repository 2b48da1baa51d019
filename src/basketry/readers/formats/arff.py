"""Weka's ARFF files, dense or sparse.

A flag or a quantity gives the attribute's name as an item, and another nominal value gives
`name=value`.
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
from basketry.readers.encode.batch import Batch
from basketry.readers.encode.numbering import Numbering
from basketry.readers.formats.text_files import larger
from basketry.readers.raw_table import batch_rows
from basketry.runtime.context import guard, notes
from basketry.runtime.memory import LEAST_BUDGET

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_CELL = rf"(?:{_QUOTED}|\\[^,]|[^,])+"  # An escaped quote does not open a quoted value.
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_DATA = re.compile(rb"(?:^|[\r\n])[^\S\r\n]*@data\b", re.IGNORECASE)
_IN_QUOTES, _ESCAPED = r"""^['"](.*)['"]$""", r"\\(.)"
_BLOCK = 1 << 22
_CELL_BYTES = 16


class _Attribute(NamedTuple):
    name: str
    kind: str  # "nominal", "number" or "other".
    items: dict[str, str | None]
    """The item, if any, that each nominal value gives, in the order of their declaration."""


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
    """The file as a table of text. A sparse row leaves out zeros and first values."""
    attributes, rows = _parts(name, blocks)
    kept, size = [], 0
    for lines in rows:
        kept.append(lines)
        size += int(lines.estimated_size()) + _CELL_BYTES * len(lines) * (1 + len(attributes))
        if 2 * size > max(guard().budget, LEAST_BUDGET):
            raise TooLargeError(
                f"As a table, {name} is read whole, and it is too large for max_memory. Raise "
                "that, or save it as CSV."
            )
    return pl.concat(_frame(name, lines, attributes) for lines in kept)


def _frame(name: str, lines: pl.Series, attributes: list[_Attribute]) -> pl.DataFrame:
    cells = _cells(name, lines, len(attributes))
    width, height = len(attributes), len(lines)
    defaults = pl.Series([next(iter(a.items), "0") for a in attributes], dtype=pl.String)
    texts = pl.concat([defaults, _unquoted(cells["text"])]).replace("?", None)
    picks = np.repeat(np.arange(width, dtype=np.uint32), height).reshape(width, height)
    picks[cells["attribute"].to_numpy(), cells["row"].to_numpy()] = width + np.arange(len(cells))
    texts = texts.rechunk()
    return pl.DataFrame(
        [
            texts.gather(own).alias(a.name).cast(pl.Categorical if a.items else pl.String)
            for a, own in zip(attributes, picks, strict=True)
        ]
    )


def _parts(name: str, blocks: Iterator[bytes]) -> tuple[list[_Attribute], Iterator[pl.Series]]:
    """The attributes, and the lines of data, block by block."""
    declared: list[re.Match[str]] = []
    size = 0
    for block in blocks:
        header, *data = _DATA.split(block, 1)
        guard().check_row(f"The header of {name}", size := size + len(header), " It counts as one.")
        declared += filter(
            None, map(_ATTRIBUTE.match, map(str.strip, header.decode().splitlines()))
        )
        guard().check_columns(name, len(declared), "attributes")
        if data:
            attributes = [_attribute(match[1], match[2].strip()) for match in declared]
            return attributes, (_lines(name, b) for b in larger(chain(data, blocks), _BLOCK))
    raise DataError(f"{name} has no @data line, so it is not an ARFF file.")


def _lines(name: str, block: bytes) -> pl.Series:
    lines = pl.Series(block.decode().replace("\r", "\n").split("\n"))
    guard().check_row(name, int(lines.str.len_bytes().to_numpy().max()))
    lines = lines.str.strip_chars()
    return lines.filter((lines != "") & ~lines.str.starts_with("%"))


def _attribute(written: str, kind: str) -> _Attribute:
    name = _unquoted_word(written)
    if kind.startswith("{"):
        values = list(map(_unquoted_word, re.findall(_CELL, kind[1 : kind.rfind("}")])))
        return _Attribute(name, "nominal", _items(name, values))
    numeric = kind.split()[0].casefold() in ("numeric", "real", "integer")
    return _Attribute(name, "number" if numeric and not heuristics.names_id(name) else "other", {})


def _items(name: str, values: list[str]) -> dict[str, str | None]:
    absent = sum(map(heuristics.is_absent, values))
    if not all(map(heuristics.is_flag, values)) or absent > 1 or len(values) - absent != 1:
        return {value: f"{name}={value}" for value in values}
    return {value: None if heuristics.is_absent(value) else name for value in values}


def _default(attribute: _Attribute) -> str | None:
    """The item of a sparse row that omits the attribute. With only one value, there is none."""
    return next(iter(attribute.items.values())) if len(attribute.items) > 1 else None


def _unquoted(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars().str.replace(_IN_QUOTES, "${1}").str.replace_all(_ESCAPED, "${1}")


def _unquoted_word(word: str) -> str:
    """For the header, where a call of Polars for each attribute would be slow."""
    return re.sub(_ESCAPED, r"\1", re.sub(_IN_QUOTES, r"\1", word.strip()))


def _batch(name: str, lines: pl.Series, attributes: list[_Attribute]) -> Batch:
    cells = _cells(name, lines, len(attributes))
    words, meanings = Numbering("value"), Numbering("value")
    numbers = pl.Series(words.number(cells["text"])).cast(pl.Int64)
    picks = meanings.number(numbers * len(attributes) + cells["attribute"])
    word, attribute = divmod(meanings.values().cast(pl.Int64).to_numpy(), max(1, len(attributes)))
    values = _unquoted(words.values().gather(word))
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
    return Batch(pl.Series(items, dtype=pl.String), sizes, pairs["pick"].to_numpy(writable=True))


def _cells(name: str, lines: pl.Series, width: int) -> pl.DataFrame:
    """Each cell's row, attribute and text."""
    line, cell = pl.col("line"), pl.col("text")
    inner = line.str.replace(r"^\{\s*(.*?)\s*\}$", "${1}")
    plain = not lines.str.contains(r"""['"\\{]|^,|,,|,$""").any()  # Then no pattern is needed.
    rows = (
        lines.to_frame("line")
        .with_row_index("row")
        .with_columns(
            sparse=line.str.starts_with("{"),
            text=line.str.split(",") if plain else inner.str.extract_all(_CELL),
        )
    )
    dense = rows.filter(~pl.col("sparse"))
    if len(odd := dense.filter(cell.list.len() != width)["line"]):
        row = odd[0][:60]
        raise DataError(
            f"{name} declares {width} attributes, but this row has another number: {row!r}."
        )
    dense = (
        dense.select("row", "text")
        .explode("text", empty_as_null=False)
        .with_columns(attribute=pl.int_range(pl.len()) % max(1, width))
    )
    sparse = rows.filter("sparse").select("row", "text").explode("text", empty_as_null=False)
    sparse = sparse.with_columns(
        attribute=cell.str.extract(r"^\s*(\d+)\s").cast(pl.Int64, strict=False)
    )
    if len(odd := sparse.filter(~(pl.col("attribute") < width).fill_null(False))["text"]):
        raise DataError(
            f"{name}: {odd[0][:60]!r} is not an attribute's number followed by a value."
        )
    return pl.concat([dense, sparse.with_columns(cell.str.replace(r"^\s*\d+\s+", ""))])


def _item(name: str, attribute: _Attribute, value: str) -> str | None:
    if value == "?" or attribute.kind == "other":
        return None
    if value in attribute.items:
        return attribute.items[value]
    if attribute.kind == "number" and heuristics.is_number(value):
        with suppress(ValueError):
            return attribute.name if float(value) > 0 else None
    raise DataError(f"{name}: {value[:60]!r} is not a value of the attribute {attribute.name!r}.")
