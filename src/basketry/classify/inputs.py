"""Checks what an estimator is given. The table becomes a Polars frame, whatever it was.

scikit-learn's own checks look for certain words in some of the messages.
"""

import sys
from collections.abc import Collection, Mapping
from numbers import Number
from typing import Any

import numpy as np
import polars as pl
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from basketry.classify.columns import Categories, Column, Numbers, category_names
from basketry.errors import DataError, OptionError
from basketry.feedback import notice, plural
from basketry.readers.formats.frame_columns import from_pandas, valid_text
from basketry.readers.formats.frames import converting
from basketry.runtime.arrays import Array

_FEW_CODES = 50  # Text with more different numbers than this was probably meant as numbers.


def table_of(estimator: Any, data: Any, *, fitting: bool) -> pl.DataFrame:
    """The estimator remembers the columns when it is `fitting`, and insists on them later."""
    pandas = sys.modules.get("pandas")
    cells: list[Any]
    convert: Any
    if isinstance(data, pl.DataFrame):
        cells, convert = data.get_columns(), _from_polars
    elif pandas and isinstance(data, pandas.DataFrame):
        cells, convert = [column for _, column in data.items()], _from_pandas
    else:  # In a list of rows, NumPy would turn the numbers beside some text into text.
        data = np.array(data, object) if isinstance(data, list | tuple) else data
        data = check_array(data, dtype=None, ensure_all_finite=False, estimator=estimator)
        cells, convert = list(data.T), _from_array
    _check_columns(estimator, data, fitting)
    if not cells:
        raise DataError("The table has no columns.")
    names = getattr(estimator, "feature_names_in_", [f"x{at}" for at in range(len(cells))])
    table = {}
    for name, values in zip(names, cells, strict=True):
        with converting(f"Column {name!r}"):
            table[name] = convert(values)
    return pl.DataFrame(table)


def _check_columns(estimator: Any, data: Any, fitting: bool) -> None:
    """Older releases of scikit-learn do not see the names in a Polars frame."""
    if not isinstance(data, pl.DataFrame):
        validate_data(estimator, data, reset=fitting, skip_check_array=True)
    elif fitting:
        estimator.feature_names_in_ = np.array(data.columns, object)
        estimator.n_features_in_ = data.width
    else:
        names = list(getattr(estimator, "feature_names_in_", data.columns))
        if names != data.columns or data.width != estimator.n_features_in_:
            raise DataError(
                f"The feature names should match those in fit. Give the same "
                f"{plural(estimator.n_features_in_, 'column')}, in the same order."
            )


def one_row(estimator: Any, row: Any) -> Any:
    """A mapping, a series of pandas or a list of values, as the kind of table that was fitted."""
    if getattr(row, "ndim", None) == 2 or isinstance(row, pl.DataFrame):
        return row
    names = getattr(estimator, "feature_names_in_", None)
    if names is not None and hasattr(row, "keys"):
        if lacking := [name for name in names if name not in row]:
            raise DataError(f"The row has no {lacking[0]!r}. For a missing value, give None.")
        row = [row[name] for name in names]
    if isinstance(row, str | Mapping) or np.shape(row) != (estimator.n_features_in_,):
        raise OptionError(f"explain takes one row, with {estimator.n_features_in_:,} values.")
    if names is None:
        return [list(row)]
    return pl.DataFrame({n: _from_objects([cell]) for n, cell in zip(names, row, strict=True)})


def classes_of(y: Any, rows: int) -> tuple[Array, Array]:
    """The distinct classes, and each row's place among them."""
    if y is None:
        raise DataError("Fitting requires y to be passed, but the target y is None.")
    y = column_or_1d(y, warn=True)
    if len(y) != rows:
        raise DataError(f"X has {plural(rows, 'row')}, but y has {len(y):,}.")
    if y.dtype.kind in "fO" and (gaps := sum(map(_is_gap, y.tolist()))):
        raise DataError(f"y is missing, or NaN, in {plural(gaps, 'row')}. Leave those out.")
    check_classification_targets(y)
    distinct, places = np.unique(y, return_inverse=True)
    if len(distinct) < 2:
        raise DataError("There is nothing to tell apart: y has at most one class.")
    return distinct, places


def weights_of(sample_weight: Any, rows: int) -> Array:
    weights = np.ones(rows) if sample_weight is None else np.asarray(sample_weight, float)
    if weights.shape != (rows,) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise DataError(
            f"sample_weight needs {plural(rows, 'number')} from 0 up, one for each row."
        )
    if not weights.any():
        raise DataError("There is nothing to learn from: no row has a weight above zero.")
    return weights


def columns_of(table: pl.DataFrame, weights: Array, categorical: Collection[Any]) -> list[Column]:
    """`categorical` has the names or positions of columns whose numbers are codes, or a mask."""
    if len(categorical) and all(isinstance(own, bool | np.bool_) for own in categorical):
        if len(categorical) != table.width:
            raise OptionError(f"As a mask, categorical needs {plural(table.width, 'value')}.")
        categorical = np.flatnonzero(list(categorical)).tolist()
    if strays := [own for own in categorical if own not in {*table.columns, *range(table.width)}]:
        raise OptionError(f"categorical: there is no column {strays[0]!r}.")
    return [
        _column_of(values, weights)
        if {at, values.name}.isdisjoint(categorical)
        else Categories.of(values, weights)
        for at, values in enumerate(table)
    ]


def _column_of(values: pl.Series, weights: Array) -> Column:
    if values.dtype.is_numeric():
        return Numbers.of(values, weights)
    column = Categories.of(values, weights)
    numbers = pl.Series(column.categories, dtype=pl.String).cast(pl.Float64, strict=False)
    if numbers.count() > max(_FEW_CODES, numbers.null_count()):
        notice(
            f"Column {values.name!r} is not numeric, so each of its numbers is a category. If they "
            "are quantities, make it numeric. If they are codes, name it in categorical=."
        )
    return column


def _from_polars(values: pl.Series) -> pl.Series:
    if values.dtype.is_temporal() or values.dtype.is_nested():
        raise TypeError(f"It holds values of type {values.dtype}")
    return _from_objects(values.to_list()) if values.dtype == pl.Object else values


def _from_pandas(values: Any) -> pl.Series:
    if values.dtype == object:
        return _from_objects(values.tolist())
    column = _from_polars(from_pandas(values))
    return category_names(column) if values.dtype == "category" else column


def _from_array(values: Array) -> pl.Series:
    if values.dtype == object:
        return _from_objects(values.tolist())
    return _from_polars(pl.Series(values.astype(float) if values.dtype.kind == "f" else values))


def _from_objects(cells: list[Any]) -> pl.Series:
    """Numbers if all that are known are numbers, and otherwise text."""
    cells = [None if type(cell) is not str and _is_gap(cell) else cell for cell in cells]
    kinds = set(map(type, cells)) - {type(None)}
    if kinds <= {bool, np.bool_}:
        return pl.Series([cell if cell is None else bool(cell) for cell in cells], dtype=pl.Boolean)
    if all(issubclass(kind, Number) for kind in kinds):
        return pl.Series(np.array(cells, float))
    return pl.Series(
        [cell if cell is None else valid_text(cell) for cell in cells], dtype=pl.String
    )


def _is_gap(cell: Any) -> bool:
    """None, NaN, or the NA of pandas, which cannot be compared."""
    return cell is None or type(cell).__name__ == "NAType" or bool(cell != cell)
