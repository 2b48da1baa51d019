"""An index of rules with one consequent, which finds the best of them for each cart."""

import numpy as np
import polars as pl

from basketry.kernels.recommend.suggest import (
    NONE,
    Leads,
    Scratch,
    Tree,
    file_leads,
    file_rules,
    suggest,
)
from basketry.model.lists import CODE, ItemLists, offsets_of
from basketry.model.patterns import Rules
from basketry.runtime.arrays import Array
from basketry.runtime.bits import WORD
from basketry.runtime.context import pool

SMOOTHING = 20
"""A score is a confidence after adding this many baskets with the item's usual share."""

_COUNTS = ["count", "antecedent_count", "consequent_count", "n"]
_NEVER_STOPPED = np.zeros(1, np.int64)


class RuleIndex:
    def __init__(self, rules: Rules, popular: pl.DataFrame) -> None:
        """`popular` has the `code`, `count` and `n` of every consequent, and of any other item."""
        lists, lefts = rules.lists, rules.sides["antecedent"]
        self._table, self.choices = lists.table, popular.height
        used = lists.used_by([lefts])
        antecedents = lists.select(np.flatnonzero(used)).copy()
        # List 0 is the empty one. Popular items are its rules, and rank below all others.
        antecedents = ItemLists(lists.table, np.append(0, antecedents.offsets), antecedents.codes)
        mined = rules.to_polars(_COUNTS).with_columns(
            code=consequents_of(rules), left=used.cumsum(dtype=CODE)[lefts]
        )
        usual = popular.with_columns(
            antecedent_count="n", consequent_count="count", left=pl.lit(0, pl.UInt32)
        )
        nodes, items, children = _tree_of(antecedents)
        self._ranked = pl.concat(
            [_ranked(part.select(mined.columns), nodes) for part in (mined, usual)], rechunk=True
        )
        self.codes: Array = self._ranked["code"].to_numpy(writable=True)
        """By rank: the item that the rule suggests."""
        nodes = nodes.astype(CODE)[self._ranked["left"].to_numpy()]
        self._tree = self._filed(nodes, items, children)
        self._leads = self._leads_of(nodes, antecedents)
        every = antecedents.select(np.arange(len(antecedents)))
        self._items = pl.DataFrame({"item": lists.table.keys})
        self._antecedents = pl.DataFrame({"antecedent": every.series(lists.table.keys)})
        if lists.table.labels is not None:
            self._items.insert_column(1, lists.table.names.alias("label"))
            labels = every.series(lists.table.names).alias("antecedent_labels")
            self._antecedents.insert_column(1, labels)

    def best(self, carts: ItemLists, k: int) -> Array:
        """For each cart, the ranks of the rules behind its best k items, padded with NONE."""
        out = np.full((len(carts), min(k, self.choices)), NONE, np.int32)

        def fill(signals: Array, piece: slice) -> None:
            items = len(self._table) + 1
            heap = np.empty(max(items, len(self._tree.best)), np.int64)
            work = Scratch(np.zeros(items, np.uint8), np.empty(items, CODE), heap)
            offsets = carts.offsets[piece.start :]
            suggest(signals, self._tree, self._leads, offsets, carts.codes, work, out[piece])

        if len(carts) == 1:  # Waking a thread would take longer than one cart does.
            fill(_NEVER_STOPPED, slice(0, None))
        else:
            pool().map("Recommending", fill, pool().slices(len(out), 1 << 6, 1 << 13))
        return out

    def frame(self, ranks: Array) -> pl.DataFrame:
        """The items that these rules suggest, with their scores and the rules."""
        rules = self._ranked[ranks]
        count, left, right, n = (rules[name].to_numpy().astype(float) for name in _COUNTS)
        with np.errstate(invalid="ignore"):  # Rules that were recounted may have no baskets.
            confidence, lift = count / left, count * n / (left * right)
        return pl.DataFrame(
            [
                *self._items[rules["code"]],
                rules["score"],
                *self._antecedents[rules["left"]],
                rules["count"],
                rules["antecedent_count"],
                pl.Series("confidence", confidence),
                pl.Series("lift", lift),
            ]
        )

    def _filed(self, nodes: Array, items: Array, children: Array) -> Tree:
        starts = offsets_of(np.bincount(nodes, minlength=len(items)) + 1)
        tree = Tree(
            items=items,
            children=children,
            best=np.full(len(items), len(nodes)),
            starts=starts,
            ranks=np.full(starts[-1], NONE, np.int32),
            consequents=np.full(starts[-1], len(self._table), CODE),
        )
        file_rules(tree, nodes, self.codes, starts.copy())
        return tree

    def _leads_of(self, nodes: Array, antecedents: ItemLists) -> Leads:
        items, children = len(self._table), np.diff(self._tree.children)
        commonest = np.argsort(-np.bincount(antecedents.codes, minlength=items))
        leads = Leads(
            bits=1 << np.minimum(np.argsort(commonest), WORD - 1),
            starts=offsets_of(np.bincount(self.codes, minlength=items)),
            masks=np.empty(len(nodes), np.int64),
            ranks=np.empty(len(nodes), np.int32),
            nodes=nodes,
            parents=np.append(0, np.repeat(np.arange(len(children)), children)).astype(CODE),
        )
        file_leads(self._tree, leads, self.codes, leads.starts.copy())
        return leads


def consequents_of(rules: Rules) -> Array:
    codes: Array = rules.lists.codes[rules.lists.offsets[rules.sides["consequent"]]]
    return codes


def _tree_of(lists: ItemLists) -> tuple[Array, Array, Array]:
    """Each list's node, and `Tree.items` and `Tree.children`. Nodes go by size, then by items."""
    nodes, sizes, width = np.zeros(len(lists), np.int64), lists.sizes(), max(1, len(lists.table))
    levels, total = [np.empty(0, np.int64)], 1
    rows = np.arange(len(lists))
    for depth in range(lists.longest):
        rows = rows[sizes[rows] > depth]
        steps = nodes[rows] * width + lists.codes[lists.offsets[rows] + depth]
        level, places = np.unique(steps, return_inverse=True)
        nodes[rows] = total + places
        levels.append(level)
        total += len(level)
    parents, items = np.divmod(np.concatenate(levels), width)
    children = 1 + offsets_of(np.bincount(parents, minlength=total))
    return nodes, np.append(0, items).astype(CODE), children


def _ranked(rules: pl.DataFrame, nodes: Array) -> pl.DataFrame:
    count, left, right, n = (rules[name].to_numpy() for name in _COUNTS)
    scored = rules.with_columns(
        score=(count + SMOOTHING * (right / n)) / (left + SMOOTHING),
        node=nodes[rules["left"].to_numpy()],
    )
    return scored.sort(
        "score", "count", "node", "code", descending=[True, True, False, False]
    ).drop("node")
