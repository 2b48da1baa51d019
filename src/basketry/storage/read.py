"""Reads a saved result. Only items and counts are read: measures follow from those."""

import gzip
import io
import json
import os
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.extras import require
from basketry.kernels.arrays import Array
from basketry.model import arrow
from basketry.model.items import TRAITS, ItemTable
from basketry.model.lists import CODE, ItemLists, offsets_of
from basketry.model.patterns import Itemsets, Mined, Rules
from basketry.storage.formats import METADATA_KEY, VERSION, as_path, format_of, is_zipped

_VALUES = "expected_count", "adjusted_lift", "excess_low", "p_value"
_UNREADABLE = (
    OSError,
    EOFError,
    zlib.error,
    pl.exceptions.PolarsError,
    ValueError,
    KeyError,
    TypeError,
)


def read_itemsets(path: str | os.PathLike[str]) -> Itemsets:
    """Itemsets that `write` saved, in any of its formats."""
    return _read(Itemsets, as_path(path))


def read_rules(path: str | os.PathLike[str]) -> Rules:
    """Rules that `write` saved, in any of its formats."""
    return _read(Rules, as_path(path))


def _read(kind: type[Mined], path: Path) -> Mined:
    format_of(path)
    try:
        return _result(kind, *_load(kind, path))
    except _UNREADABLE as error:
        cause = getattr(error, "strerror", None) or str(error).splitlines()[0].rstrip(".")
        raise DataError(f"Cannot read {kind.NOUN}s from {path}: {cause}.") from None


def _load(kind: type[Mined], path: Path) -> tuple[pl.DataFrame, dict[str, Any]]:
    sides: list[str] = list(kind.LABELS.values())
    needed = [*sides, *_count_columns(kind), "n"]
    about: dict[str, Any] = {}
    content = gzip.decompress(path.read_bytes()) if is_zipped(path) else path.read_bytes()
    match format_of(path):
        case "parquet":
            about = json.loads(
                pl.read_parquet_metadata(io.BytesIO(content)).get(METADATA_KEY, "{}")
            )
            if about.get("version", VERSION) > VERSION:
                raise ValueError(
                    f"a later Basketry saved it, in format {about['version']}. Upgrade to read it"
                )
            frame = pl.scan_parquet(content)
        case "jsonl" if content.strip():
            frame = pl.scan_ndjson(content)
        case "jsonl":
            frame = pl.LazyFrame(schema=dict.fromkeys(needed, pl.String))
        case "csv":
            frame = pl.scan_csv(content, infer_schema=False, separator=_separator(content))
        case "xlsx":
            fastexcel = require("fastexcel", "xlsx")
            try:
                frame = pl.read_excel(content, infer_schema_length=0, raise_if_empty=False).lazy()
            except fastexcel.FastExcelError as error:
                raise ValueError(error) from None

    frame = frame.rename(lambda name: name.strip().lower())
    present = frame.collect_schema().names()
    if missing := [name for name in needed if name not in present]:
        raise ValueError(f"it lacks the columns {', '.join(missing)}")
    labels = [name for name in kind.LABELS if name in present and not about]
    rows = (
        frame.select(*needed, *labels, *(name for name in _VALUES if name in present))
        .filter(pl.any_horizontal(pl.all().is_not_null()))
        .collect()
    )
    return rows, about


def _count_columns(kind: type[Mined]) -> list[str]:
    return [name for name in kind.ROW._fields if name.endswith("count")]


def _separator(content: bytes) -> str:
    """A spreadsheet may have saved it again with another one."""
    return max(",;\t", key=content[:1000].decode(errors="ignore").partition("\n")[0].count)


def _lists(kind: type[Mined], frame: pl.DataFrame) -> tuple[Array, pl.Series, pl.Series | None]:
    """Each side's row among some lists of items; those lists; and any labels of theirs."""
    lists, labels = (
        pl.concat(frame[name] for name in names) if set(names) <= set(frame.columns) else None
        for names in (list(kind.LABELS.values()), list(kind.LABELS))
    )
    assert lists is not None
    if lists.dtype != pl.String:
        return np.arange(len(lists), dtype=CODE), lists, labels
    # Many rules share each list, and reading one is slow.
    numbers = lists.fill_null("null").cast(pl.Categorical(pl.Categories.random())).to_physical()
    firsts = numbers.arg_unique()
    places = np.zeros(len(lists) + 1, CODE)
    places[numbers.gather(firsts).to_numpy()] = np.arange(len(firsts))
    lists = lists.gather(firsts)
    integers = len(lists) and not lists.str.contains('"', literal=True).any()
    return (
        places[numbers.to_numpy()],
        lists.str.json_decode(pl.List(pl.Int64 if integers else pl.String)),
        None if labels is None else labels.gather(firsts).str.json_decode(pl.List(pl.String)),
    )


def _result(kind: type[Mined], frame: pl.DataFrame, about: dict[str, Any]) -> Mined:
    sides = list(kind.LABELS.values())
    counts = {name: frame[name].cast(pl.Int64) for name in [*_count_columns(kind), "n"]}
    n = counts["n"]
    total = about.get("n", n.max() or 0)
    if (n == total).all():
        del counts["n"]
    elif kind is Itemsets:
        raise ValueError("its rows were counted over different numbers of baskets")
    rows, lists, labels = _lists(kind, frame)
    sizes = lists.list.len()
    items = lists.explode(empty_as_null=False)
    possible = all(
        ((counts["count"] >= 0) & (counts["count"] <= c) & (c <= n)).fill_null(False).all()
        for c in counts.values()
    )
    if not possible or not (sizes > 0).fill_null(False).all() or items.null_count():
        raise ValueError("a row lacks its items, or has counts that cannot be")
    if items.dtype != pl.String:
        items = items.cast(pl.Int64)

    table = _item_table(items, labels, about)
    codes = _codes(items, table.keys)
    offsets = offsets_of(sizes.to_numpy())
    rising = codes[1:] > codes[:-1]
    rising[offsets[1:-1] - 1] = True
    if not rising.all():
        lists = arrow.lists(offsets, pl.Series(codes)).list.unique().list.sort()
        codes, offsets = (
            lists.explode(empty_as_null=False).to_numpy(writable=True),
            offsets_of(lists.list.len().to_numpy()),
        )
    rows = rows.reshape(len(sides), frame.height)
    return kind(
        lists=ItemLists(table, offsets, codes),
        sides=dict(zip(sides, rows, strict=True)),
        counts={name: column.to_numpy(writable=True) for name, column in counts.items()},
        n=total,
        settings=about.get("settings", {}),
        cut=about.get("cut", False),
        folds=about.get("folds", False),
        values={name: frame[name].cast(pl.Float64).to_numpy() for name in _VALUES if name in frame},
        why_empty=about.get("why_empty"),
    )


def _item_table(
    items: pl.Series, label_lists: pl.Series | None, about: dict[str, Any]
) -> ItemTable:
    if about:
        labels = about["labels"] and pl.Series(about["labels"], dtype=pl.String)
        traits, ancestors = about.get("traits"), about.get("ancestors")
        return ItemTable(
            pl.Series(about["items"], dtype=items.dtype),
            labels if about["labels"] else None,
            traits
            and pl.DataFrame(traits, dict.fromkeys(TRAITS, pl.String)).cast(pl.Schema(TRAITS)),
            ancestors and pl.DataFrame(ancestors),
            about.get("columns", {}),
            tuple(about.get("missing", ())),
        )
    if label_lists is None:
        return ItemTable(items.unique().sort().alias(""))
    names = label_lists.explode(empty_as_null=False)
    pairs = pl.DataFrame({"key": items, "label": names}).unique("key", keep="first").sort("key")
    return ItemTable(pairs["key"].alias(""), pairs["label"])


def _codes(items: pl.Series, keys: pl.Series) -> Any:
    if keys.dtype == pl.String:
        return items.cast(pl.Enum(keys)).to_physical().cast(pl.UInt32).to_numpy(writable=True)
    return (
        items.replace_strict(keys, np.arange(len(keys)), return_dtype=pl.UInt32)
        .cast(pl.UInt32)
        .to_numpy(writable=True)
    )
