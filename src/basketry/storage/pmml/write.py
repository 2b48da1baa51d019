"""Writes rules or itemsets as PMML.

What PMML has no place for is in extensions of the model: the metadata, and each row's further
columns under its id. They are not inside the rows, where arules would take them for items.
"""

import json
from collections.abc import Iterable
from html import escape
from typing import IO, Any

import numpy as np
import polars as pl

from basketry.errors import OutputError
from basketry.model.disclosure import items_in_rows
from basketry.model.patterns import Itemsets, Rules
from basketry.model.result import Result
from basketry.runtime.arrays import Array
from basketry.storage.metadata import metadata_of

EXTENDER, METADATA = "Basketry", "metadata"

_BATCH_LISTS = 1 << 18
_NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
_START = """\
<?xml version="1.0" encoding="UTF-8"?>
<PMML xmlns="http://www.dmg.org/PMML-4_4" version="4.4">
 <Header><Application name="Basketry"/></Header>
 <DataDictionary numberOfFields="2">
  <DataField name="transaction" optype="categorical" dataType="string"/>
  <DataField name="item" optype="categorical" dataType="string"/>
 </DataDictionary>
 <AssociationModel functionName="associationRules" numberOfTransactions="{n}" \
minimumSupport="{support}" minimumConfidence="{confidence}" \
numberOfItems="{items}" numberOfItemsets="{itemsets}" numberOfRules="{rules}">
  <MiningSchema>
   <MiningField name="transaction" usageType="group"/>
   <MiningField name="item" usageType="active"/>
  </MiningSchema>"""
_OUTPUT = """\
  <Output>
   <OutputField name="recommendation" optype="categorical" dataType="string" \
feature="consequent" algorithm="exclusiveRecommendation"/>
  </Output>"""
_END = " </AssociationModel>\n</PMML>"


def write_pmml(result: Result[Any], batches: Iterable[Result[Any]], file: IO[bytes]) -> None:
    if result.spans_baskets:
        raise OutputError(
            f"These {result.NOUN}s span several baskets, and a PMML association model is about "
            "one. Write CSV, Parquet or a workbook."
        )

    def put(lines: Iterable[str]) -> None:
        file.write("\n".join([*lines, ""]).encode())

    item_ids = np.cumsum(used := items_in_rows(result))
    lists, list_ids = _distinct_lists(result)
    is_rules = isinstance(result, Rules)
    start = _START.format(
        n=result.n,
        support=_minimum(result, "support"),
        confidence=_minimum(result, "confidence") if is_rules else 0,
        items=used.sum(),
        itemsets=lists.height,
        rules=len(result) if is_rules else 0,
    )
    put([start, _OUTPUT] if is_rules else [start])
    put(_items(result, used))
    for part in lists.iter_slices(_BATCH_LISTS):
        put(_itemsets(result, part, item_ids))
    done = 0
    for batch in batches if is_rules else ():
        put(_rules(batch, done, list_ids))
        done += len(batch)
    put([_extension(METADATA, metadata_of(result))])
    put(_further_columns(result))
    put([_END])


def _minimum(result: Result[Any], measure: str) -> Any:
    """The threshold, or without one, the lowest value that a row has."""
    lowest = result.to_polars(measure).to_series().fill_nan(0).min() or 0
    return min(result.settings.get(f"min_{measure}") or 1, lowest)


def _distinct_lists(result: Result[Any]) -> tuple[pl.DataFrame, Array]:
    """The `id`, `row` and `count` of each list that the rows use, and the id of every list."""
    if isinstance(result, Itemsets):
        lists = pl.DataFrame({"row": result.sides["items"], "count": result.counts["count"]})
        return lists.with_row_index("id", 1), np.empty(0)
    sides = pl.concat(
        pl.DataFrame({"row": rows, "count": result.counts[f"{side}_count"]})
        for side, rows in result.sides.items()
    ).unique("row", keep="first", maintain_order=True)
    # Equal lists may lie in several rows of `result.lists`.
    codes = result.lists.select(sides["row"].to_numpy()).copy().as_column()
    sides = sides.with_columns(codes=codes).with_row_index("id")
    sides = sides.with_columns(pl.col("id").min().over("codes").rank("dense"))
    ids = np.zeros(len(result.lists), np.int64)
    ids[sides["row"].to_numpy()] = sides["id"].to_numpy()
    return sides.drop("codes").unique("id", keep="first", maintain_order=True), ids


def _items(result: Result[Any], used: Array) -> Iterable[str]:
    table = result.lists.table
    keys, names = (texts.filter(used).cast(pl.String) for texts in (table.keys, table.names))
    if len(unfit := (texts := pl.concat([keys, names])).filter(texts.str.contains(_NOT_IN_XML))):
        raise OutputError(
            f"XML cannot hold a character of the item {unfit[0]!r}. Write another format."
        )
    for at, (key, name) in enumerate(zip(keys, names, strict=True), 1):
        label = "" if table.labels is None else f" mappedValue={_quoted(name)}"
        yield f'  <Item id="{at}" value={_quoted(key)}{label}/>'


def _quoted(text: str) -> str:
    """In an attribute, a plain tab or line end would be read as a space."""
    return '"' + escape(text).translate({code: f"&#{code};" for code in b"\t\n\r"}) + '"'


def _itemsets(result: Result[Any], lists: pl.DataFrame, item_ids: Array) -> Iterable[str]:
    references = '<ItemRef itemRef="' + pl.Series(item_ids).cast(pl.String) + '"/>'
    members = result.lists.select(lists["row"].to_numpy()).series(references)
    # A side of rules that are counted over different rows has no one support.
    support = pl.format(' support="{}"', (pl.col("count") / result.n).fill_nan(0))
    element = pl.format(
        '  <Itemset id="{}"{} numberOfItems="{}">{}</Itemset>',
        "id",
        pl.lit("") if "n" in result.counts else support,
        members.list.len(),
        members.list.join(""),
    )
    return lists.select(element).to_series().to_list()


def _rules(batch: Result[Any], done: int, list_ids: Array) -> Iterable[str]:
    measures = batch.to_polars(["support", "confidence", "lift", "leverage"])
    frame = pl.DataFrame({side: list_ids[rows] for side, rows in batch.sides.items()})
    # PMML allows no NaN for a share, as of a rule whose antecedent is in no basket.
    frame = frame.hstack(measures.fill_nan(0)).with_row_index("id", done + 1)
    attributes = " ".join(f'{name}="{{}}"' for name in frame.columns)
    element = pl.format(f"  <AssociationRule {attributes}/>", *frame.columns)
    return frame.select(element).to_series().to_list()


def _further_columns(result: Result[Any]) -> Iterable[str]:
    counts = list(result.counts) if "n" in result.counts else []
    measures = [name for name in result.measures if name in result.SAVED_MEASURES]
    if names := [*counts, *result.values, *measures, *result.annotations]:
        for at, row in enumerate(result.to_polars(names).iter_rows(named=True), 1):
            yield _extension(str(at), row)


def _extension(name: str, content: dict[str, Any]) -> str:
    text = escape(json.dumps(content, separators=(",", ":"), default=str), quote=False)
    return f'  <Extension extender="{EXTENDER}" name="{name}">{text}</Extension>'
