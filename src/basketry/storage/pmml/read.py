"""Turns PMML into the columns that other formats have. PMML gives shares, and we need counts."""

import json
from typing import Any

import polars as pl

from basketry.feedback import notice, plural
from basketry.model.columns import with_role
from basketry.model.items import clean
from basketry.model.patterns import Itemsets, Rules
from basketry.model.result import Result
from basketry.storage.metadata import as_described, parse_metadata
from basketry.storage.pmml.parse import Attributes, Document, parse
from basketry.storage.pmml.write import EXTENDER, METADATA

_SHARES = "support", "confidence", "affinity"
_NUMBERS = *_SHARES, "lift", "leverage"
_CLOSE = 1e-6  # Some programs compute in single precision.


def read_pmml(content: bytes) -> tuple[pl.DataFrame, dict[str, Any]]:
    """The rows, and the metadata if Basketry wrote the file."""
    document = parse(content)
    ours = {
        extension.get("name", ""): "".join(text)
        for extension, text in document.extensions
        if extension.get("extender") == EXTENDER
    }
    about = parse_metadata(ours.pop(METADATA, "{}"))
    only_itemsets = document.itemsets and not document.rules
    kind = Itemsets if only_itemsets or about.get("kind") == Itemsets.NOUN else Rules
    n = document.model.get("numberOfTransactions", "").strip()
    if not (n.isdecimal() and (int(n) or about)):
        raise ValueError("it gives no numberOfTransactions, without which there are no counts")
    rows = _itemsets(document, about).with_columns(n=pl.lit(int(n), pl.Int64))
    rows = _with_counts(_rules(document, rows) if kind is Rules else rows)
    if not about:
        _tell_if_rounded(rows)
    ids, rows = rows["id"], rows.drop("id", pl.selectors.starts_with("stated_"))
    if ours:
        further = [json.loads(ours.get(row, "{}")) for row in ids]
        rows = rows.with_columns(pl.DataFrame(further, infer_schema_length=None))
    rows = _complete(kind, rows)
    return as_described(rows, about) if about else rows, about


def _attributes(elements: list[Attributes], tag: str, needed: str, optional: str) -> pl.DataFrame:
    """The columns of measures become numbers, under names such as `stated_lift`."""
    names = [*needed.split(), *optional.split()]
    frame = pl.DataFrame(
        {name: [element.get(name) for element in elements] for name in names},
        dict.fromkeys(names, pl.String),
    )
    for name in needed.split():
        if frame[name].null_count():
            raise ValueError(f"an {tag} lacks its {name}")
    if "id" in needed.split() and frame["id"].is_duplicated().any():
        raise ValueError(f"several of its {tag} elements have the same id")
    for name in filter(_NUMBERS.__contains__, names):
        numbers = frame[name].str.strip_chars().cast(pl.Float64, strict=False)
        unfit = frame[name].is_not_null() & numbers.is_null()
        if name in _SHARES:
            unfit |= ~numbers.is_between(0, 1)
        if len(texts := frame[name].filter(unfit)):
            raise ValueError(f"the {name} of an {tag} cannot be {texts[0]!r}")
        frame = frame.drop(name).with_columns(numbers.alias(f"stated_{name}"))
    return frame


def _items(document: Document, about: dict[str, Any]) -> pl.DataFrame:
    items = _attributes(document.items, "Item", "id value", "field category mappedValue")
    keys = items["value"]
    if about:
        keys = keys.cast(pl.Series(about["items"] or [""]).dtype)
    elif items["field"].n_unique() > 1:  # The values of a table's columns, named as `load` does.
        named = items["field"] + "=" + items["category"].fill_null(keys)
        keys = clean(named.fill_null(keys))
    else:
        keys = clean(keys)
    if len(twins := keys.filter(keys.is_duplicated())):
        raise ValueError(f"several of its items are called {twins[0]!r}")
    return items.select("id", key=keys, label="mappedValue")


def _itemsets(document: Document, about: dict[str, Any]) -> pl.DataFrame:
    items = _items(document, about)
    members = pl.Series(document.members, dtype=pl.List(pl.String))
    _check_references(members.explode(empty_as_null=False), items["id"], "Item")

    def lists(of: str) -> pl.Series:
        return members.list.eval(pl.element().replace_strict(items["id"], items[of]))

    sets = _attributes(document.itemsets, "Itemset", "id", "support")
    labels = {"item_labels": lists("label")} if items["label"].count() else {}
    return sets.with_columns(items=lists("key"), **labels)


def _rules(document: Document, itemsets: pl.DataFrame) -> pl.DataFrame:
    needed, optional = "antecedent consequent support confidence", "id lift leverage affinity"
    rules = _attributes(document.rules, "AssociationRule", needed, optional)
    for side in Rules.LABELS.values():
        _check_references(rules[side], itemsets["id"], "Itemset")
        names = {"items": side, "item_labels": f"{side}_labels", "stated_support": f"stated_{side}"}
        sets = itemsets.drop("n" if "n" in rules else []).rename(names, strict=False)
        rules = rules.rename({side: "set"}).join(
            sets.rename({"id": "set"}), "set", maintain_order="left"
        )
        rules = rules.drop("set")
    return rules


def _check_references(references: pl.Series, ids: pl.Series, tag: str) -> None:
    if len(unknown := references.filter(~references.is_in(ids.implode()))):
        raise ValueError(f"it refers to an {tag} with the id {unknown[0]!r}, but has none")


def _with_counts(rows: pl.DataFrame) -> pl.DataFrame:
    """A side's share is its itemset's support, or else follows from whatever the rule states."""
    support, confidence, affinity, lift, leverage = (pl.col(f"stated_{name}") for name in _NUMBERS)

    def first_known(*shares: pl.Expr) -> pl.Expr:
        known = pl.coalesce(pl.when(share.is_finite()).then(share) for share in shares)
        return known.clip(support, 1)  # Rounding may have pushed it out.

    shares = {"count": support}
    if "antecedent" in rows:
        left = first_known(pl.col("stated_antecedent"), support / confidence)
        right = first_known(
            pl.col("stated_consequent"),
            confidence / lift,
            (support - leverage) / left,
            support / affinity + support - left,
        )
        shares |= {"antecedent_count": left, "consequent_count": right}
    counts = {name: (share * pl.col("n")).round().cast(pl.Int64) for name, share in shares.items()}
    return rows.with_columns(**counts)


def _complete(kind: type[Result[Any]], rows: pl.DataFrame) -> pl.DataFrame:
    """Without the rows that have an empty side, as arules writes unless it is told not to."""
    filled = rows.filter(pl.col(side).list.len() > 0 for side in kind.LABELS.values())
    if left_out := rows.height - filled.height:
        notice(f"Left out {plural(left_out, kind.NOUN)} with an empty list of items.")
    if any(filled[name].null_count() for name in with_role("count", kind.ROW._fields)):
        lacking = "support" if kind is Itemsets else "lift, nor the support of each side"
        raise ValueError(f"it does not give each {kind.NOUN}'s {lacking}. Export it with that")
    return filled


def _tell_if_rounded(rows: pl.DataFrame) -> None:
    count, n = pl.col("count"), pl.col("n")
    measures = {"stated_support": count / n}
    if "antecedent" in rows:
        confidence = count / pl.col("antecedent_count")
        lift = confidence * n / pl.col("consequent_count")
        measures |= {"stated_confidence": confidence, "stated_lift": lift}
    apart = (~pl.col(name).is_close(ours, rel_tol=_CLOSE) for name, ours in measures.items())
    if rounded := rows.filter(pl.any_horizontal(apart)).height:
        notice(
            f"The file's figures are rounded, so the counts of {plural(rounded, 'row')} may be "
            "slightly off. For exact ones, recount them in their baskets."
        )
