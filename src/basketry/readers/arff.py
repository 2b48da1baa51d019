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

from basketry.errors import DataError
from basketry.readers import clues
from basketry.readers.batch import Batch
from basketry.readers.numbering import Numbering
from basketry.readers.options import Reading

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_CELL = rf"(?:{_QUOTED}|\\[^,]|[^,])+"  # An escaped quote starts no search for a closing one.
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_DATA = re.compile(rb"(?:^|[\r\n])[^\S\r\n]*@data\b", re.IGNORECASE)


class _Attribute(NamedTuple):
    name: str
    kind: str  # "nominal", "number" or "other".
    items: dict[str, str | None]
    """For each nominal value, in the order of their declaration."""


def read_arff(name: str, blocks: Iterator[bytes], reading: Reading) -> Iterator[Batch]:
    attributes, rows = _parts(name, blocks)
    if left_out := [a.name for a in attributes if a.kind == "other"]:
        reading.notes.say(
            f"Left out the attributes that are ids, text or dates: {', '.join(left_out)}."
        )
    if any(attribute.kind == "number" for attribute in attributes):
        reading.notes.say(
            "Numeric attributes are read as quantities: above 0 is a purchase. For intervals, pass "
            "layout='table'."
        )
    return (_batch(name, lines, attributes) for lines in rows)


def arff_frame(name: str, blocks: Iterator[bytes]) -> pl.DataFrame:
    """The file as a table of text. A sparse row leaves out zeros and first values."""
    attributes, rows = _parts(name, blocks)
    lines = pl.concat(rows)
    cells = _cells(name, lines, len(attributes)).partition_by("attribute", as_dict=True)
    columns = []
    for at, attribute in enumerate(attributes):
        column = pl.repeat(next(iter(attribute.items), "0"), len(lines), eager=True)
        if (own := cells.get((at,))) is not None:
            column = column.scatter(own["row"], _unquoted(own["text"]))
        column = column.replace("?", None).alias(attribute.name)
        columns.append(column.cast(pl.Categorical) if attribute.items else column)
    return pl.DataFrame(columns)


def _parts(name: str, blocks: Iterator[bytes]) -> tuple[list[_Attribute], Iterator[pl.Series]]:
    """The attributes, and the lines of data, block by block."""
    attributes: list[_Attribute] = []
    for block in blocks:
        header, *data = _DATA.split(block, 1)
        declarations = map(_ATTRIBUTE.match, map(str.strip, header.decode().splitlines()))
        attributes += [_attribute(match[1], match[2].strip()) for match in declarations if match]
        if data:
            return attributes, map(_lines, chain(data, blocks))
    raise DataError(f"{name} has no @data line, so it is not an ARFF file.")


def _lines(block: bytes) -> pl.Series:
    lines = pl.Series(block.decode().replace("\r", "\n").split("\n")).str.strip_chars()
    return lines.filter((lines != "") & ~lines.str.starts_with("%"))


def _attribute(written: str, kind: str) -> _Attribute:
    name = _unquoted(pl.Series([written]))[0]
    if kind.startswith("{"):
        values = _unquoted(
            pl.Series(re.findall(_CELL, kind[1 : kind.rfind("}")]), dtype=pl.String)
        ).to_list()
        return _Attribute(name, "nominal", _items(name, values))
    numeric = kind.split()[0].casefold() in ("numeric", "real", "integer")
    return _Attribute(name, "number" if numeric and not clues.names_id(name) else "other", {})


def _items(name: str, values: list[str]) -> dict[str, str | None]:
    absent = sum(map(clues.is_absent, values))
    if not all(map(clues.is_flag, values)) or absent > 1 or len(values) - absent != 1:
        return {value: f"{name}={value}" for value in values}
    return {value: None if clues.is_absent(value) else name for value in values}


def _unquoted(cells: pl.Series) -> pl.Series:
    return (
        cells.str.strip_chars()
        .str.replace(r"""^['"](.*)['"]$""", "${1}")
        .str.replace_all(r"\\(.)", "${1}")
    )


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

    # A sparse row leaves out what has the attribute's first value. A lone value is only a mark.
    sparse = lines.str.starts_with("{")
    rows, given = sparse.arg_true().to_frame("row"), cells.filter(sparse.gather(cells["row"]))
    for at, (_, _, own) in enumerate(attributes if rows.height else ()):
        if len(own) > 1 and (item := next(iter(own.values()))):
            lacking = rows.join(given.filter(pl.col("attribute") == at), "row", "anti")
            found.append(lacking.with_columns(pick=pl.lit(len(items), pl.UInt32)))
            items.append(item)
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
    for odd in dense.filter(cell.list.len() != width)["line"][:1]:
        raise DataError(
            f"{name} declares {width} attributes, but this row has another number: {odd[:60]!r}."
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
    for odd in sparse.filter(~(pl.col("attribute") < width).fill_null(False))["text"][:1]:
        raise DataError(f"{name}: {odd[:60]!r} is not an attribute's number followed by a value.")
    return pl.concat([dense, sparse.with_columns(cell.str.replace(r"^\s*\d+\s+", ""))])


def _item(name: str, attribute: _Attribute, value: str) -> str | None:
    if value == "?" or attribute.kind == "other":
        return None
    if value in attribute.items:
        return attribute.items[value]
    if attribute.kind == "number" and clues.is_number(value):
        with suppress(ValueError):
            return attribute.name if float(value) > 0 else None
    raise DataError(f"{name}: {value[:60]!r} is not a value of the attribute {attribute.name!r}.")
