"""`layout="onehot"`: tables and matrices with a column for each item."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from basketry.errors import DataError, OptionError
from basketry.feedback import plural
from basketry.options.reading import Reading
from basketry.readers.detect.asking import ask
from basketry.readers.detect.heuristics import FALSE_WORDS, MISSING_WORDS, TRUE_WORDS
from basketry.readers.detect.roles import Roles
from basketry.readers.encode.batch import Batch
from basketry.readers.encode.numbering import Numbering
from basketry.readers.formats.frames import as_text
from basketry.readers.formats.objects import python_items
from basketry.readers.raw_table import LINE, RawTable
from basketry.readers.rows import rows_of, without_totals
from basketry.readers.values.spellings import either_number
from basketry.runtime.arrays import Array
from basketry.runtime.context import notes
from basketry.runtime.notes import NEGATIVE_QUANTITIES

_BATCH_CELLS = 1 << 24


def onehot_rows(table: RawTable, roles: Roles, reading: Reading) -> Iterator[Batch]:
    spells_zeros = table.is_text and any(
        row[at].casefold() in FALSE_WORDS
        for row in table.sample()
        for at in roles.columns
        if at < len(row)
    )

    # Where a blank means "not bought", so may a whole row of blanks.
    blanks_matter = table.is_text and not (spells_zeros or roles.taken or reading.layout)

    def trim(frame: pl.DataFrame) -> pl.DataFrame:
        if blanks_matter:
            _refuse_empty_rows(frame[LINE], table)
        frame = frame if 0 in roles.columns else without_totals(frame)
        return _without_remarks(frame, roles.columns) if spells_zeros else frame

    dense = [at for at in roles.columns if at not in table.sparse]
    for rows in rows_of(table, roles, reading, dense, trim=trim):
        yield rows.holding(_batch(rows.cells, table, roles))


def _refuse_empty_rows(lines: pl.Series, table: RawTable) -> None:
    steps = lines.diff()
    if len(after := lines.filter(steps > steps.min())):
        raise ask(
            f"{table.line(after[0] - 1)}: the row is empty. It may be a basket with none of these "
            "items, and then needs a 0 in a cell. Or it is no basket.",
            {"layout": "onehot"},
            "Such rows are then left out.",
        )


def _without_remarks(frame: pl.DataFrame, columns: Sequence[int]) -> pl.DataFrame:
    """Where a file spells out its zeros, a row with no value at all is a footer or the like."""
    names, blank = list(map(str, columns)), ["", "-"]
    if not frame[names[0]].is_in(blank).any():
        return frame
    kept = frame.filter(~pl.all_horizontal(pl.col(names).is_in(blank)))
    notes().count("Skipped", frame.height - kept.height, "row", "with no values.")
    return kept


def _batch(frame: pl.DataFrame, table: RawTable, roles: Roles) -> Batch:
    columns = roles.columns
    dense = [at for at in columns if at not in table.sparse]
    sparse = [at for at in columns if at in table.sparse]
    rows, picks = np.nonzero(_marks(frame, table, dense))
    if sparse:
        lines = max(int(table.sparse[at].max(initial=0)) + 1 for at in sparse)
        row_of_line = np.full(max(lines, frame[LINE].to_numpy().max(initial=0)), -1)
        row_of_line[frame[LINE].to_numpy() - 1] = np.arange(frame.height)
        rows = np.concatenate([rows, *(row_of_line[table.sparse[at]] for at in sparse)])
        sizes = [len(table.sparse[at]) for at in sparse]
        picks = np.concatenate([picks, np.repeat(np.arange(len(dense), len(columns)), sizes)])
        order = pl.Series(rows).arg_sort().to_numpy()[np.count_nonzero(rows < 0) :]
        rows, picks = rows[order], picks[order]
    names = python_items([table.names[at] for at in (*dense, *sparse, *roles.excluded)])
    return Batch(names, np.bincount(rows, minlength=frame.height), picks)


def _marks(frame: pl.DataFrame, table: RawTable, columns: list[int]) -> Array:
    """Whether each row has each column's item."""
    amounts = np.zeros((len(columns), frame.height), np.int8)  # Only their signs.
    cells = [frame[str(at)] for at in columns]
    plain = [
        k
        for k, column in enumerate(cells)
        if column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Null)
    ]
    if plain:
        signs = pl.all().cast(pl.Float64).fill_nan(0).fill_null(0).sign().cast(pl.Int8)
        amounts[plain] = pl.DataFrame([cells[k] for k in plain]).select(signs).to_numpy().T
    if texts := sorted(set(range(len(cells))) - set(plain)):
        numbering = Numbering("cell")
        numbers = numbering.number(pl.concat([as_text(cells[k]) for k in texts], rechunk=True))
        words = numbering.values()
        signs_by_word = _signs(words)
        for unknown in signs_by_word.is_null().arg_true()[:1]:
            column, row = divmod(int(np.argmax(numbers == unknown)), frame.height)
            raise DataError(
                f"{table.place(frame, row, columns[texts[column]])}: {words[unknown]!r} is neither "
                "a flag nor a quantity. "
                "Name an id column with basket=, or choose the items with columns=."
            )
        amounts[texts] = signs_by_word.to_numpy()[numbers].reshape(len(texts), frame.height)
    return _positive(amounts.T)


def _signs(words: pl.Series) -> pl.Series:
    words = words.fill_null("").str.strip_chars().str.to_lowercase()
    known = {**dict.fromkeys(FALSE_WORDS | MISSING_WORDS, 0), **dict.fromkeys(TRUE_WORDS, 1)}
    return words.replace_strict(known, default=either_number(words).sign(), return_dtype=pl.Int8)


def _positive(amounts: Array) -> Array:
    if amounts.dtype == bool:
        return amounts
    negative = int(np.count_nonzero(amounts < 0))
    notes().tally[NEGATIVE_QUANTITIES] += negative
    notes().count("Read", negative, "cell", "with a negative quantity as not bought.")
    marks: Array = amounts > 0
    return marks


def is_matrix(source: Any, reading: Reading) -> bool:
    if hasattr(source, "tocsr"):
        if reading.layout == "baskets":
            raise OptionError("A sparse matrix is always read as layout='onehot'.")
        return True
    if (
        reading.layout is None
        and isinstance(source, np.ndarray)
        and source.ndim == 2
        and source.dtype.kind in "biuf"
    ):
        if (
            reading.item_names is None
            and source.dtype != bool
            and ((source > 1) | (source < 0)).any()
        ):
            raise DataError(
                "The matrix holds more than 0 and 1. Pass layout='onehot' if they are quantities, "
                "or layout='baskets' if they are item numbers."
            )
        return True
    return reading.layout == "onehot"


def _as_matrix(rows: Any) -> Any:
    try:
        return np.array(list(rows), float)
    except (TypeError, ValueError):
        raise DataError(
            "With layout='onehot', all rows have one length and hold flags or numbers."
        ) from None


def matrix_batches(matrix: Any, reading: Reading) -> Iterator[Batch]:
    """A NumPy or SciPy sparse matrix of flags or quantities, or rows of them."""
    matrix = matrix if hasattr(matrix, "ndim") else _as_matrix(matrix)
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise DataError(
            f"A one-hot matrix has two dimensions and holds numbers, not {matrix.ndim} and "
            f"{matrix.dtype}."
        )
    height, width = matrix.shape
    names = (
        pl.Series(np.arange(width))
        if reading.item_names is None
        else python_items(list(reading.item_names))
    )
    if len(names) != width:
        raise OptionError(
            f"item_names has {plural(len(names), 'name')} for {plural(width, 'column')}."
        )
    if isinstance(matrix, np.ndarray):
        step = max(1, _BATCH_CELLS // max(1, width))
        for start in range(0, height, step):
            marks = _positive(np.asarray(matrix[start : start + step]))
            yield Batch(names, np.count_nonzero(marks, axis=1), np.nonzero(marks)[1])
    else:
        rows = matrix.tocsr(copy=True)
        rows.sum_duplicates()
        rows.data = _positive(rows.data)
        rows.eliminate_zeros()
        yield Batch(names, np.diff(rows.indptr), rows.indices)
