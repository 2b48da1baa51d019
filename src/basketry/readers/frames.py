"""Frames of Polars, pandas and Arrow as tables."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.model import arrow
from basketry.model.lists import offsets_of
from basketry.readers.batch import as_items
from basketry.readers.clues import Rows
from basketry.readers.objects import any_batch, as_basket, python_items
from basketry.readers.table import LINE, REST, Table, batch_rows

_SAMPLE_CELLS = 1 << 17


def polars_table(source: str, frame: pl.DataFrame | pl.LazyFrame) -> Table:
    schema = frame.collect_schema()

    def slices(columns: list[int], rows: int) -> Iterable[pl.DataFrame]:
        chosen = frame.select(pl.nth(at).alias(str(at)) for at in columns)
        if isinstance(chosen, pl.DataFrame):
            return chosen.iter_slices(rows)
        return chosen.collect_batches(chunk_size=rows)

    lists = [at for at, kind in enumerate(schema.dtypes()) if isinstance(kind, pl.List | pl.Array)]
    return _table(source, schema.names(), slices, list_columns=lists)


def pandas_table(frame: Any) -> Table:
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    # A frame that comes of unstacking has such names as ("Quantity", "tea").
    names = [
        name[-1] or name[0] if isinstance(name, tuple) else name for name in frame.columns.tolist()
    ]
    columns = [column for _, column in frame.items()]
    sparse = {at: _rows_with_item(c.array) for at, c in enumerate(columns) if _is_sparse_flags(c)}

    def slices(chosen: list[int], rows: int) -> Iterator[pl.DataFrame]:
        rows = len(frame) if sparse and not sparse.keys() & chosen else rows
        for start in range(0, len(frame), max(1, rows)):
            part = {str(at): _from_pandas(columns[at].iloc[start : start + rows]) for at in chosen}
            yield pl.DataFrame(part or None, height=min(rows, len(frame) - start))

    lists = [at for at, column in enumerate(columns) if at not in sparse and _holds_lists(column)]
    return _table(
        "the frame",
        names,
        slices,
        list_columns=lists,
        index_columns=range(len(levels)),
        category_columns=[at for at, column in enumerate(columns) if column.dtype == "category"],
        sparse=sparse,
    )


def _table(source: str, names: list[Any], slices: Any, **more: Any) -> Table:
    every = list(range(len(names)))

    def sample() -> Rows:
        dense = [at for at in every if at not in more.get("sparse", ())]
        rows = min(1000, max(20, _SAMPLE_CELLS // max(1, len(dense))))
        head = next(iter(slices(dense, rows)), pl.DataFrame()).head(rows)
        cells = {
            int(column.name): [_as_cell(value) for value in column.to_list()] for column in head
        }
        return [
            [cells[at][row] if at in cells else "0" for at in every]
            for row in range(min(head.height, rows if dense else 2))
        ]

    def read(columns: list[int], rest: bool) -> Iterator[pl.DataFrame]:
        others, line = [at for at in every if at not in columns] if rest else [], 1
        for frame in slices(columns + others, batch_rows(len(columns + others))):
            frame = frame.with_row_index(LINE, line)
            line += frame.height
            yield frame.with_columns(_as_lists(frame, others, names).alias(REST)) if rest else frame

    return Table(
        source,
        [n if isinstance(n, int) and not isinstance(n, bool) else str(n).strip() for n in names],
        sample,
        read,
        **more,
    )


def _as_cell(value: object) -> str:
    if isinstance(value, float) and (value != value or value.is_integer()):
        return "" if value != value else str(int(value))
    return "" if value is None else str(value).strip()


def _as_lists(frame: pl.DataFrame, columns: list[int], names: list[Any]) -> pl.Series:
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


def _holds_lists(column: Any) -> bool:
    if column.dtype.kind != "O" or not len(known := column.iloc[:100].dropna()):
        return False
    return isinstance(known.iloc[0], Iterable) and not isinstance(known.iloc[0], str | bytes)


def _from_pandas(column: Any) -> pl.Series:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind != "O":
        return pl.Series(column.to_numpy())
    if column.dtype != object:
        with suppress(ImportError, TypeError):  # Without PyArrow, or of a type that it lacks.
            return pl.Series(pl.from_pandas(column))
    if _holds_lists(column):
        baskets = [
            [] if gap else as_basket(b) for b, gap in zip(column, column.isna(), strict=True)
        ]
        return arrow.lists(
            offsets_of(np.fromiter(map(len, baskets), np.int64)), any_batch(baskets).items
        )
    values = column.astype(object).where(column.notna(), None).tolist()
    try:
        return python_items(values)
    except DataError:  # Flags, prices or dates; or a mix, which only some uses of a column allow.
        mixed = any(isinstance(value, str) for value in values)
        return pl.Series(values, dtype=pl.Object if mixed else None, strict=False)


def as_text(values: pl.Series) -> pl.Series:
    if values.dtype == pl.Object:
        return pl.Series(values.name, [_as_cell(value) for value in values.to_list()], pl.String)
    return values.cast(pl.String)
