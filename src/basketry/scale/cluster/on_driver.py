"""Baskets that pack into a few megabytes come to the driver with the item counts.

Spark broadcasts a small table to join it, and for the same reason: at this size, one more pass or
shuffle takes longer than the work itself.
"""

import numpy as np

from basketry.kernels.search.listing import Sets
from basketry.mining.miner import DoesNotFitError, Miner
from basketry.model.lists import CODE, offsets_of
from basketry.model.transactions import Transactions
from basketry.runtime.context import current
from basketry.scale.cluster.item_counts import ItemCounts
from basketry.scale.cluster.plan import Plan
from basketry.scale.cluster.source import Packed

_MOST_BYTES = 1 << 26  # Of itemsets, which go on to every task.


def mine_on_driver(pieces: list[Packed], plan: Plan) -> tuple[Sets, int | None] | None:
    """As `Miner.sets_with_subsets`, or None if the itemsets are too many."""
    miner = Miner(_joined(pieces, plan.totals), plan.thresholds, min(current().budget, _MOST_BYTES))
    try:
        return miner.sets_with_subsets() if plan.for_rules else (miner.sets(), None)
    except DoesNotFitError:
        return None


def _joined(pieces: list[Packed], totals: ItemCounts) -> Transactions:
    """Each piece has codes of its own, which are moved past those of the pieces before it."""
    items, sizes, codes, weights = zip(*pieces, strict=True)
    firsts = offsets_of(np.array(list(map(len, items)))).astype(CODE)
    return Transactions.from_codes(
        totals.table,
        offsets_of(np.concatenate(sizes)),
        np.concatenate([own + first for own, first in zip(codes, firsts, strict=False)]),
        np.concatenate([totals.codes_of(own) for own in items]),
        np.concatenate(weights),
    )
