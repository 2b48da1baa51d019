"""Reads a saved result. Measures are not read, since they follow from the counts."""

import gzip
import io
import os
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, TypeVar

import polars as pl

from basketry.errors import DataError
from basketry.model.amounts import MOST_DECIMALS, with_fewest_decimals
from basketry.model.columns import COLUMNS, with_role
from basketry.model.origin import Origin
from basketry.model.patterns import Itemsets, Rules, Sequences
from basketry.model.result import Result
from basketry.runtime.arrays import Array
from basketry.runtime.context import current
from basketry.runtime.forks import require_threads
from basketry.storage.encoding import from_cells
from basketry.storage.formats import Format, as_path, format_of, is_zipped
from basketry.storage.item_cells import BAD_ROW, read_lists
from basketry.storage.metadata import CONSTANTS, gaps_in, read_metadata
from basketry.storage.pmml.read import read_pmml
from basketry.storage.read_workbook import read_workbook
from basketry.storage.unzipping import read_whole

_BROKEN = OSError, EOFError, zlib.error, pl.exceptions.PolarsError, ValueError, KeyError, TypeError
Kind = TypeVar("Kind", bound=Result[Any])


def read_itemsets(path: str | os.PathLike[str]) -> Itemsets:
    """Read itemsets that `write` saved, in any of its formats.

    It also reads a folder of Parquet parts that Spark wrote.

    Examples:
        >>> bk.itemsets([["tea", "jam"], ["tea"]], min_count=1).write("itemsets.csv")
        >>> len(bk.read_itemsets("itemsets.csv"))
        3
    """
    return read(Itemsets, as_path(path))


def read_rules(path: str | os.PathLike[str]) -> Rules:
    """Read rules that `write` saved, in any of its formats.

    It also reads a folder of Parquet parts that Spark wrote.

    Examples:
        >>> bk.rules([["tea", "jam"], ["tea"]], min_count=1).write("rules.parquet")
        >>> len(bk.read_rules("rules.parquet"))
        2
    """
    return read(Rules, as_path(path))


def read_sequences(path: str | os.PathLike[str]) -> Sequences:
    """Read sequential patterns that `write` saved, in any of its formats.

    Examples:
        >>> bk.sequences(bk.examples.orders(), time="Time", top=1, min_size=3).write("steps.csv")
        >>> bk.read_sequences("steps.csv")[0].sequence
        [['paint'], ['brushes'], ['picture hooks']]
    """
    return read(Sequences, as_path(path))


def read_any(path: Path) -> Any:
    """Rules, itemsets or patterns, whichever the file holds."""
    kinds: list[type[Result[Any]]] = [Rules, Itemsets, Sequences]
    return read(kinds[0], path, kinds[1:])


def read(kind: type[Kind], path: Path, or_else: Sequence[type[Kind]] = ()) -> Kind:
    def result(scan: pl.LazyFrame, about: dict[str, Any]) -> Kind:
        names = {name.strip().lower() for name in scan.collect_schema()}
        fitting = (one for one in [kind, *or_else] if names >= {*one.LABELS.values()})
        return _result(next(fitting, kind), scan, about, path)

    require_threads()
    form = None if path.is_dir() else format_of(path)
    try:
        if form is None:
            return result(_scan_parts(path), {})
        with _opened(path) as file:
            if form == "xlsx":
                book = read_workbook(file, str(path))
                book.check_names(found := result(book.cells.lazy(), book.about))
                return found
            if form == "pmml":
                rows, about = read_pmml(read_whole(file, str(path), current().budget))
                return result(rows.lazy(), about)
            about = read_metadata(file) if form == "parquet" else {}
            if about.get("kind") == "recommender rule" != kind.NOUN:
                raise ValueError(
                    "it is a saved recommender. Give it to Recommender, or to the command "
                    "recommend, in place of the baskets"
                )
            return result(_scan(kind, form, file), about)
    except pl.exceptions.PanicException:
        raise DataError(f"Cannot read {kind.NOUN}s from {path}: it is damaged.") from None
    except _BROKEN as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0].rstrip(".")
        raise DataError(f"Cannot read {kind.NOUN}s from {path}: {cause}.") from None


def saved_kind(path: Path) -> str | None:
    """The `NOUN` of the result in a Parquet file, if it says."""
    with suppress(*_BROKEN, pl.exceptions.PanicException), path.open("rb") as file:
        return read_metadata(file).get("kind")
    return None


def _scan_parts(folder: Path) -> pl.LazyFrame:
    if not (parts := sorted(folder.absolute().glob("part-*.parquet"))):
        raise ValueError("it is a folder with no file part-*.parquet")
    return pl.scan_parquet(parts, glob=False)


def _opened(path: Path) -> IO[bytes]:
    """Unbuffered, since Polars maps a file into memory from the operating system's position."""
    if is_zipped(path):
        with gzip.open(path) as file:
            return io.BytesIO(read_whole(file, str(path), current().budget))
    return path.open("rb", buffering=0) if path.is_file() else io.BytesIO(path.read_bytes())


def _scan(kind: type[Kind], form: Format, file: IO[bytes]) -> pl.LazyFrame:
    file.seek(0)
    start = file.read(1000)
    blank = not (start.strip() or file.read().strip())
    file.seek(0)
    match form:
        case "parquet":
            return pl.scan_parquet(file)
        case "jsonl" if blank:
            return pl.LazyFrame(schema=dict.fromkeys(_needed(kind), pl.String))
        case "jsonl":
            return pl.scan_ndjson(file)
        case _:
            # A spreadsheet may have saved it again with another separator or line end.
            header, *_ = start.decode(errors="ignore").splitlines(keepends=True) or [""]
            separator = max(",;\t", key=header.count)
            end = "\r" if header.endswith("\r") else "\n"
            return pl.scan_csv(file, infer_schema=False, separator=separator, eol_char=end)


def _collect(kind: type[Result[Any]], frame: pl.LazyFrame, about: dict[str, Any]) -> pl.DataFrame:
    """Read the stored columns. Casting within the query lets Polars use every core."""
    ours = _known_columns(kind)
    frame = frame.rename(lambda name: own if (own := name.strip().lower()) in ours else name)
    present = frame.collect_schema()
    if missing := [name for name in _needed(kind) if name not in present]:
        for other in Itemsets, Rules, Sequences:
            if {*_needed(other)} <= present.keys():
                raise ValueError(f"it holds {other.NOUN}s. Use read_{other.__name__.lower()}")
        raise ValueError(f"it lacks the columns {', '.join(missing)}")
    plain = ours - {*kind.LABELS, *kind.LABELS.values()}
    if nested := [name for name, dtype in present.items() if name in plain and dtype.is_nested()]:
        raise ValueError(f"its column {nested[0]} has several values in a cell")
    measures = with_role("measure", [*kind.ROW._fields, *kind.FURTHER_MEASURES])
    derived = {*measures, *(kind.LABELS if about else ())} - {*kind.SAVED_MEASURES}
    names: list[str] = list(kind.LABELS.values())
    sides, types = pl.col(names), {present[name] for name in names}
    if types == {pl.String()}:
        sides = sides.fill_null("null").cast(pl.Categorical(pl.Categories.random()))
    elif types == {pl.List(pl.String)} and about:
        sides = sides.cast(pl.List(pl.Enum(about["items"])))
    return (
        frame.drop(derived & present.keys())
        .filter(pl.any_horizontal(pl.col(_needed(kind)).is_not_null()))
        .with_columns(sides, pl.col(*with_role("count", kind.ROW._fields)).cast(pl.Int64))
        .collect()
    )


def _known_columns(kind: type[Result[Any]]) -> set[str]:
    statistics = with_role("statistic")
    return {*kind.ROW._fields, *kind.FURTHER_MEASURES, *kind.LABELS, *statistics, *CONSTANTS}


def _needed(kind: type[Result[Any]]) -> list[str]:
    """The columns without which a file holds no result of this kind."""
    return [name for name in kind.ROW._fields if COLUMNS[name].role != "measure"]


def _statistic(cells: pl.Series, typed: bool) -> Array | pl.Series:
    if COLUMNS[cells.name].dtype == pl.Decimal:
        return _decimals(cells)
    values = cells.cast(COLUMNS[cells.name].dtype)
    if values.dtype == pl.String and not typed:
        return from_cells(values)
    return values.to_numpy() if values.dtype.is_float() else values


def _decimals(cells: pl.Series) -> pl.Series:
    """With the places that they were written with. A workbook keeps no zeros at their end."""
    texts = cells.cast(pl.String)
    places = texts.str.extract(r"\.(\d+)$").str.len_bytes().fill_null(0).clip(0, MOST_DECIMALS)
    return with_fewest_decimals(texts, places.to_numpy().max(initial=0))


def _typed(column: pl.Series) -> pl.Series:
    """Text as numbers, unless that would lose something, such as the zeros of "007"."""
    if column.dtype == pl.String and not column.str.contains(r"^[+-]?0\d|\d{19}").any():
        for kind in pl.Int64, pl.Float64:
            if (numbers := column.cast(kind, strict=False)).count() == column.count():
                return numbers
    return column


def _result(kind: type[Kind], scan: pl.LazyFrame, about: dict[str, Any], path: Path) -> Kind:
    frame = _collect(kind, scan, about)
    counts = {name: frame[name] for name in with_role("count", kind.ROW._fields)}
    n = counts["n"]
    total = about.get("n", n.max() or 0)
    if (n == total).all():
        del counts["n"]
    elif not kind.N_MAY_VARY:
        raise ValueError("its rows were counted over different numbers of baskets")
    possible = all(
        ((counts["count"] >= 0) & (counts["count"] <= c) & (c <= n)).fill_null(False).all()
        for c in counts.values()
    )
    if not possible or not (n.max() or 0) <= total:
        raise ValueError(BAD_ROW)
    lists, sides = read_lists(kind, frame, about, path)
    schema = scan.collect_schema()
    saved = [*about.get("order", ()), *(name.strip().lower() for name in schema)]
    typed = {*schema.dtypes()} != {pl.String()}
    further = {*kind.FURTHER_MEASURES} - {*kind.ROW._fields}
    stored = {*with_role("statistic"), *kind.SAVED_MEASURES}
    added = frame.drop(_known_columns(kind), strict=False)
    return kind(
        lists=lists,
        sides=sides,
        counts={name: column.to_numpy(writable=True) for name, column in counts.items()},
        n=total,
        settings=about.get("settings", {}),
        cut=about.get("cut", False),
        folds=about.get("folds", False),
        remarks=tuple(about.get("remarks", ())),
        origin=Origin() if about.get("customers") else None,
        values={n: _statistic(frame[n], typed) for n in frame.columns if n in stored},
        in_sequences=gaps_in(about, frame, kind is Sequences),
        why_empty=about.get("why_empty"),
        measures=tuple(name for name in dict.fromkeys(saved) if name in further),
        # The empty columns of a spreadsheet are no annotations.
        annotations={c.name: c if typed else _typed(c) for c in added if typed or c.count()},
    )
