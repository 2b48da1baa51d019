"""Columns of pandas, Arrow and Python, of any type, as columns of Polars.

A type that Polars lacks is converted through Python's objects, which is slow but always possible.
"""

import datetime
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any

import nanoarrow as na
import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.model import arrow
from basketry.model.lists import offsets_of
from basketry.readers.formats.objects import any_batch, as_basket, python_items

CONVERSION_ERRORS = (
    DataError,
    ArithmeticError,
    NotImplementedError,
    TypeError,
    ValueError,
    pl.exceptions.PolarsError,
    pl.exceptions.PanicException,
)
"""What the libraries raise at a value that they cannot convert."""

_PLAIN_ARROW = {
    *("NULL", "BOOL", "HALF_FLOAT", "FLOAT", "DOUBLE", "DECIMAL128"),
    *(f"{sign}INT{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)),
    *("STRING", "LARGE_STRING", "STRING_VIEW"),
    *("BINARY", "LARGE_BINARY", "BINARY_VIEW", "FIXED_SIZE_BINARY"),
    *("DATE32", "DATE64", "TIME32", "TIME64", "TIMESTAMP", "DURATION"),
    *("LIST", "LARGE_LIST", "FIXED_SIZE_LIST", "STRUCT", "DICTIONARY"),
}
_PLAIN_PYTHON = Decimal, datetime.date, datetime.time, datetime.timedelta
_NUMBERS = int, float, np.integer, np.floating, np.bool_


def polars_has(kind: Any) -> bool:
    """Whether Polars can take this Arrow type. At some others it panics."""
    schema = na.c_schema(kind)
    parts = [*schema.children, *([schema.dictionary] if schema.dictionary else [])]
    code, _, detail = schema.format.partition(":")
    if code.startswith("ts") and re.fullmatch(r"[+-]\d\d:?(?!00)\d\d", detail):  # As in +05:30.
        return False
    if code == "d" and "-" in detail:  # A decimal with a negative scale.
        return False
    is_extension = b"ARROW:extension:name" in (schema.metadata or {})
    plain = not is_extension and code not in ("+r", "+vl", "+vL")
    return plain and na.Schema(schema).type.name in _PLAIN_ARROW and all(map(polars_has, parts))


def is_arrow_list(kind: Any) -> bool:
    return str(na.c_schema(kind).format).startswith(("+l", "+L", "+w", "+v"))


def from_arrow(column: Any) -> pl.Series:
    """From a chunked array of PyArrow."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if polars_has(column.type):
        return pl.Series(column)
    if pa.types.is_run_end_encoded(column.type):
        return from_arrow(pc.run_end_decode(column))
    if pa.types.is_timestamp(column.type):  # Polars lacks offsets such as +05:30: use local time.
        offset = datetime.datetime.strptime(column.type.tz, "%z").utcoffset()
        return from_arrow(column.cast(pa.timestamp(column.type.unit))) + offset
    if getattr(column.type, "extension_name", "") in ("pandas.period", "pandas.interval"):
        return from_pandas(pa.table({"": column}).to_pandas()[""])
    return from_python(column.to_pylist())


def from_pandas(column: Any) -> pl.Series:
    import pandas as pd

    kind = column.dtype
    if isinstance(kind, pd.CategoricalDtype):
        codes = pl.Series(column.cat.codes.to_numpy()).replace(-1, None)
        return from_pandas(pd.Series(kind.categories)).gather(codes)
    if isinstance(kind, pd.PeriodDtype | pd.IntervalDtype):
        codes, distinct = column.factorize()
        texts = pl.Series(list(map(str, distinct)), dtype=pl.String)
        return texts.gather(pl.Series(codes).replace(-1, None))
    if isinstance(kind, np.dtype) and kind.kind in "biufmM":
        return pl.Series(column.to_numpy().astype(_nearest(kind), copy=False))
    if hasattr(column.array, "__arrow_array__") or isinstance(kind, pd.DatetimeTZDtype):
        with suppress(ImportError):
            import pyarrow as pa

            return from_arrow(pa.chunked_array(pa.array(column)))
    return from_python(column.astype(object).where(column.notna(), None).tolist())


def _nearest(kind: np.dtype[Any]) -> Any:
    """Polars has no times in whole seconds, no long doubles, and only one byte order."""
    if kind.kind in "mM" and np.datetime_data(kind)[0] == "s":
        return f"{kind.kind}8[ms]"
    return np.float64 if kind.itemsize > 8 else kind.newbyteorder("=")


def holds_lists(values: Iterable[Any]) -> bool:
    first = next((value for value in values if value is not None), None)
    return isinstance(first, Iterable) and not isinstance(first, str | bytes | Mapping)


def from_python(values: list[Any]) -> pl.Series:
    """Values of mixed or unusual types become an Object column, which not every use accepts."""
    if holds_lists(values):
        baskets = [[] if basket is None else as_basket(basket) for basket in values]
        sizes = np.fromiter(map(len, baskets), np.int64)
        return arrow.lists(offsets_of(sizes), any_batch(baskets).items)
    with suppress(DataError):
        return python_items(values)
    kinds = set(map(type, values)) - {type(None)}
    if kinds != {int} and all(issubclass(kind, _NUMBERS) for kind in kinds):
        return pl.Series(values, strict=False)
    if len(kinds) == 1 and issubclass(kinds.pop(), _PLAIN_PYTHON):
        with suppress(*CONVERSION_ERRORS):
            return pl.Series(values)
    return pl.Series(values, dtype=pl.Object)


def valid_text(value: object) -> str:
    """Python's text may hold lone surrogates, which Polars refuses."""
    return str(value).encode(errors="backslashreplace").decode()
