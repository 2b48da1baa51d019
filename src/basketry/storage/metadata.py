"""What a file says beyond its rows. `docs/reference/files.md` gives the format.

Parquet, workbooks and PMML have a place for it. In CSV and JSON Lines, only what changes the
meaning of the counts is kept, in columns that have one value throughout.
"""

import json
from dataclasses import replace
from typing import IO, Any

import polars as pl

from basketry.kernels.rules.criteria import LEFT, RIGHT
from basketry.model.disclosure import disclosed
from basketry.model.items import LATER, TRAITS, ItemTable, Unlisted, Windows
from basketry.model.result import Result
from basketry.options.durations import LONGEST
from basketry.options.gaps import Gaps
from basketry.storage.metadata_types import check_types, require

VERSION = 3
_KEY = "basketry"
_GAPS = "table_has_gaps"
_WINDOWS = [f"{name}_seconds" for name in Windows._fields]
_UNIT, _LIMITS = "counted_in", list(Gaps.__dataclass_fields__)
CONSTANTS = [_GAPS, *_WINDOWS, _UNIT, *_LIMITS]


def parquet_metadata(result: Result[Any]) -> dict[str, str]:
    return {_KEY: json.dumps(metadata_of(result))}


def metadata_of(result: Result[Any]) -> dict[str, Any]:
    table, settings = disclosed(result)
    traits = None if table.traits is None else table.traits.cast(pl.String)
    schema = result.head(0).to_polars().schema
    return {
        "version": VERSION,
        "kind": result.NOUN,
        "n": result.n,
        "settings": settings,
        "cut": result.cut,
        "folds": result.folds,
        "remarks": result.remarks,
        "customers": result.origin is not None,
        "why_empty": result.why_empty,
        "in_sequences": result.in_sequences and result.in_sequences.settings(),
        "items": table.keys.to_list(),
        "labels": None if table.labels is None else table.labels.to_list(),
        "traits": None if traits is None else traits.to_dict(as_series=False),
        "ancestors": None if table.ancestors is None else table.ancestors.to_dict(as_series=False),
        "columns": dict(table.columns),
        "missing": table.missing,
        "windows": table.windows and table.windows._asdict(),
        "unlisted": table.unlisted._asdict(),
        "order": result.columns,
        "decimals": {name: t.scale for name, t in schema.items() if isinstance(t, pl.Decimal)},
    }


def read_metadata(file: IO[bytes]) -> dict[str, Any]:
    return parse_metadata(pl.read_parquet_metadata(file).get(_KEY, "{}"))


def parse_metadata(text: str) -> dict[str, Any]:
    about: dict[str, Any] = dict(json.loads(text))
    if about.get("version", VERSION) > VERSION:
        raise ValueError(
            f"a later Basketry saved it, in format {about['version']}. Upgrade to read it"
        )
    check_types(about)
    return about


def as_described(rows: pl.DataFrame, about: dict[str, Any]) -> pl.DataFrame:
    """The columns in their former order, and with the decimals that they had."""
    decimals = {name: places for name, places in about["decimals"].items() if name in rows}
    rows = rows.with_columns(
        rows[name].cast(pl.String).cast(pl.Decimal(38, places)) for name, places in decimals.items()
    )
    return rows[[name for name in dict.fromkeys([*about["order"], *rows.columns]) if name in rows]]


def described_table(about: dict[str, Any], integers: bool) -> ItemTable:
    """The item table in a file's metadata. What earlier versions lack has defaults."""
    labels, traits, ancestors = about["labels"], about.get("traits"), about.get("ancestors")
    key, windows = pl.Int64 if integers else pl.String, about.get("windows")
    keys = pl.Series(about["items"], dtype=key)
    require((keys.shift(-1) > keys).all(), "items")
    require(labels is None or len(labels) == len(keys), "labels")
    require(traits is None or {*map(len, traits.values())} == {len(keys)}, "traits")
    require(ancestors is None or list(ancestors) == ["item", "ancestor"], "ancestors")
    return ItemTable(
        keys,
        None if labels is None else pl.Series(labels, dtype=pl.String),
        traits and pl.DataFrame(traits, dict.fromkeys(TRAITS, pl.String)).cast(pl.Schema(TRAITS)),
        ancestors and pl.DataFrame(ancestors).cast({pl.Null: key}),
        about.get("columns", {}),
        tuple(about.get("missing", ())),
        None if windows is None else _windows(**windows),
        Unlisted(**about.get("unlisted", {})),
    )


def constant_columns(result: Result[Any]) -> dict[str, pl.Expr]:
    table = result.lists.table
    lengths = zip(_WINDOWS, table.windows or (), strict=False)
    columns = {name: pl.lit(length / 1e6) for name, length in lengths if length}
    # Rules reveal gaps by their differing `n`. Itemsets cannot, so they need this flag.
    if not result.N_MAY_VARY and table.has_gaps and disclosed(result)[0].has_gaps:
        columns[_GAPS] = pl.lit(True)
    if result.in_sequences:
        limits = {_UNIT: "sequences", **result.in_sequences.settings()}
        columns |= {name: pl.lit(value) for name, value in limits.items()}
    return columns


def gaps_in(about: dict[str, Any], frame: pl.DataFrame, is_ordered: bool) -> Gaps | None:
    """A result's `in_sequences`, from its metadata or its `constant_columns`."""
    limits = about.get("in_sequences")
    if limits is None and (_UNIT in frame or is_ordered):
        limits = {name: frame[name].first() for name in _LIMITS if name in frame}
    return None if limits is None else Gaps.of(limits)


def with_constants(table: ItemTable, frame: pl.DataFrame) -> ItemTable:
    """The table, with what the `constant_columns` of its file tell."""
    found = frame.select(name for name in CONSTANTS if name in frame).unique()
    if found.height > 1:
        raise ValueError(f"its rows differ in {' or '.join(found.columns)}")
    if _GAPS in found:
        table = replace(table, unlisted=Unlisted(gaps=True))
    if not found.height or _WINDOWS[0] not in found:
        return table
    seconds = found.cast(pl.String).row(0, named=True)
    lengths = (float((seconds.get(name) or "0").replace(",", ".")) * 1e6 for name in _WINDOWS)
    side = pl.when(pl.col("key").str.starts_with(LATER)).then(RIGHT).otherwise(LEFT)
    traits = table.rows().with_columns(side=side.cast(pl.UInt8)).select(*TRAITS)
    return replace(table, traits=traits, windows=_windows(*lengths))


def _windows(window: float, horizon: float, step: float = 0, onset: float = 0) -> Windows:
    lengths = [length or 0 for length in (window, horizon, step, onset)]
    if not (lengths[0] >= 1 and all(0 <= length <= LONGEST for length in lengths)):
        raise ValueError("its window, horizon, step or onset is no length of time")
    window, horizon, step, onset = map(round, lengths)
    return Windows(window, horizon, step or None, onset or None)
