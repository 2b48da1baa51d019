"""Frames of Polars, pandas and Arrow as tables."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import compress
from typing import Any, TypeVar

import nanoarrow as na
import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.extras import require
from basketry.readers.detect.heuristics import Rows
from basketry.readers.encode.batch import as_items, spelled
from basketry.readers.formats.frame_columns import (
    CONVERSION_ERRORS,
    from_arrow,
    from_pandas,
    holds_lists,
    is_arrow_list,
    polars_has,
    valid_text,
)
from basketry.readers.raw_table import LINE, REST, RawTable, batch_rows

Column = TypeVar("Column", pl.Series, pl.Expr)

_SAMPLE_CELLS = 1 << 17
_UNREADABLE = "unreadable"  # In a sample, it is neither a flag nor a gap.


class _ColumnError(DataError):
    """One column cannot be read, though the others may."""


def polars_table(source: str, frame: pl.DataFrame | pl.LazyFrame) -> RawTable:
    schema = frame.collect_schema()
    kinds = schema.dtypes()

    def slices(columns: list[int], rows: int) -> Iterable[pl.DataFrame]:
        if isinstance(frame, pl.DataFrame):
            chosen = [_stored(frame.to_series(at), kinds[at]).alias(str(at)) for at in columns]
            return pl.DataFrame(chosen).iter_slices(rows)
        wanted = (_stored(pl.nth(at), kinds[at]).alias(str(at)) for at in columns)
        return frame.select(wanted).collect_batches(chunk_size=rows)

    lists = [at for at, kind in enumerate(kinds) if isinstance(kind, pl.List | pl.Array)]
    return sliced_table(source, schema.names(), slices, list_columns=lists)


def _stored(column: Column, kind: pl.DataType) -> Column:
    """Polars cannot compute on an extension type, such as a UUID, so take its storage."""
    return column.ext.storage() if isinstance(kind, pl.BaseExtension) else column


def pandas_table(frame: Any) -> RawTable:
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    # An unstacked frame has names such as ("Quantity", "tea").
    names = [
        name[-1] or name[0] if isinstance(name, tuple) else name for name in frame.columns.tolist()
    ]
    columns = [column for _, column in frame.items()]
    sparse = {at: _rows_with_item(c.array) for at, c in enumerate(columns) if _is_sparse_flags(c)}

    def slices(chosen: list[int], rows: int) -> Iterator[pl.DataFrame]:
        rows = len(frame) if sparse and not sparse.keys() & chosen else rows
        parts = {at: columns[at].iloc for at in chosen}
        return _converted(parts, from_pandas, names, len(frame), rows)

    lists = [
        at
        for at, column in enumerate(columns)
        # An older PyArrow cannot filter every type, as `dropna` would need.
        if column.dtype.kind == "O" and holds_lists(compress(top := column.head(100), top.notna()))
    ]
    return sliced_table(
        "the frame",
        names,
        slices,
        list_columns=lists,
        index_columns=range(len(levels)),
        category_columns=[at for at, column in enumerate(columns) if column.dtype == "category"],
        sparse=sparse,
    )


def arrow_table(source: str, data: Any) -> RawTable:
    array = na.Array(data)  # A stream can be read only once.
    if polars_has(array.schema):
        column = pl.Series(na.c_array_stream(array))  # As one array, it could not have chunks.
        frame = column.struct.unnest() if column.dtype == pl.Struct else column.to_frame()
        return polars_table(source, frame)

    whole = require("pyarrow", "pandas").chunked_array(array)
    is_table = array.schema.type == na.Type.STRUCT
    names = [field.name for field in whole.type] if is_table else [""]
    columns = whole.flatten() if is_table else [whole]

    def slices(chosen: list[int], rows: int) -> Iterator[pl.DataFrame]:
        return _converted({at: columns[at] for at in chosen}, from_arrow, names, len(whole), rows)

    lists = [at for at, column in enumerate(columns) if is_arrow_list(column.type)]
    return sliced_table(source, names, slices, list_columns=lists)


def _converted(
    columns: dict[int, Any],
    convert: Callable[[Any], pl.Series],
    names: list[Any],
    height: int,
    rows: int,
) -> Iterator[pl.DataFrame]:
    """Slices of the columns. Only these are converted, so an unused one cannot cause an error."""
    for start in range(0, height, max(1, rows)):
        part = {}
        for at, column in columns.items():
            with converting(f"Column {names[at]!r}"):
                part[str(at)] = convert(column[start : start + rows])
        yield pl.DataFrame(part or None, height=min(rows, height - start))


@contextmanager
def converting(column: str) -> Iterator[None]:
    try:
        yield
    except CONVERSION_ERRORS as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        remedy = "" if isinstance(error, DataError) else " Make it text or numbers."
        raise _ColumnError(f"{column} cannot be read. {cause}.{remedy}") from None


def sliced_table(source: str, names: Sequence[Any], slices: Any, **more: Any) -> RawTable:
    """`slices(columns, rows)` gives those columns, named by position, that many rows at a time."""
    every = list(range(len(names)))

    def sample() -> Rows:
        dense = [at for at in every if at not in more.get("sparse", ())]
        rows = min(1000, max(20, _SAMPLE_CELLS // max(1, len(dense))))
        cells, height = head(dense, rows)
        others = {at: _UNREADABLE for at in dense if at not in cells}
        return [
            [cells[at][row] if at in cells else others.get(at, "0") for at in every]
            for row in range(min(height, rows if dense else 2))
        ]

    def head(columns: list[int], rows: int) -> tuple[dict[int, list[str]], int]:
        """The first cells of each column. One that fails is left out, as it may never be used."""
        try:
            frame = next(iter(slices(columns, rows)), pl.DataFrame()).head(rows)
            with converting("A column"):
                return {int(c.name): list(map(as_cell, c.to_list())) for c in frame}, frame.height
        except _ColumnError:
            heads = [head([at], rows) for at in columns] if len(columns) > 1 else []
            cells = {at: column for found, _ in heads for at, column in found.items()}
            return cells, max((height for _, height in heads), default=0)

    def read(columns: list[int], rest: bool) -> Iterator[pl.DataFrame]:
        others, line = [at for at in every if at not in columns] if rest else [], 1
        for frame in slices(columns + others, batch_rows(len(columns + others))):
            frame = frame.with_row_index(LINE, line)
            line += frame.height
            yield frame.with_columns(as_lists(frame, others, names).alias(REST)) if rest else frame

    return RawTable(
        source,
        [n if isinstance(n, int) and not isinstance(n, bool) else str(n).strip() for n in names],
        cache(sample),
        read,
        **more,
    )


def as_cell(value: object) -> str:
    if isinstance(value, float) and (value != value or value.is_integer()):
        return "" if value != value else str(int(value))
    return "" if value is None else valid_text(value).strip()


def as_lists(frame: pl.DataFrame, columns: Sequence[int], names: Sequence[Any]) -> pl.Series:
    cells = [as_items(frame[str(at)], f"Column {names[at]!r}") for at in columns]
    cells = [column for column in cells if column.null_count() < len(column)]
    if len({column.dtype for column in cells}) > 1:
        raise DataError(
            "Some columns hold text and some hold integers. Choose the items with columns=."
        )
    return pl.select(
        pl.concat_list(cells or [pl.repeat(None, frame.height, dtype=pl.String)])
    ).to_series()


def _is_sparse_flags(column: Any) -> bool:
    return hasattr(column.dtype, "fill_value") and column.dtype.subtype.kind in "biuf"


def _rows_with_item(values: Any) -> Any:
    if values.fill_value > 0:
        return np.flatnonzero(np.asarray(values) > 0)
    return values.sp_index.indices[values.sp_values > 0]


def as_text(values: pl.Series) -> pl.Series:
    if values.dtype == pl.Object or values.dtype.is_nested():
        return pl.Series(values.name, list(map(as_cell, values.to_list())), pl.String)
    return spelled(values)
