"""Baskets with their associations shuffled away, and with known ones planted."""

import numba
import numpy as np
import polars as pl
from scipy import sparse


def matrix_of(data):
    lists = data.lists
    return sparse.csr_array(
        (np.ones(len(lists.codes), bool), lists.codes.astype(np.int32), lists.offsets)
    )


def independent(matrix, seed):
    """Each item keeps its count, and goes to baskets drawn at random."""
    dice, counts = np.random.default_rng(seed), matrix.sum(axis=0)
    rows = np.concatenate([dice.choice(matrix.shape[0], count, replace=False) for count in counts])
    return sparse.csr_array(
        (np.ones(len(rows), bool), (rows, np.repeat(np.arange(len(counts)), counts))), matrix.shape
    )


def same_sizes(matrix, seed):
    """Baskets swap items, so that both their sizes and the items' counts are kept."""
    rows, items = (np.array(axis) for axis in matrix.nonzero())
    _swap(rows, items, matrix.toarray(), seed)
    return sparse.csr_array((np.ones(len(rows), bool), (rows, items)), matrix.shape)


@numba.njit
def _swap(rows, items, held, seed):
    np.random.seed(seed)
    for _ in range(12 * len(rows)):
        one, other = np.random.randint(len(rows)), np.random.randint(len(rows))
        if not held[rows[one], items[other]] and not held[rows[other], items[one]]:
            held[rows[one], items[one]] = held[rows[other], items[other]] = False
            items[one], items[other] = items[other], items[one]
            held[rows[one], items[one]] = held[rows[other], items[other]] = True


def plant_pairs(matrix, seed, pairs=20):
    """Move items between baskets of one size, until some pairs are three times as common.

    The matrix is a `same_sizes` shuffle, so other such shuffles tell what a pair is expected to be.
    """
    dice, held = np.random.default_rng(seed), matrix.toarray()
    others = [same_sizes(matrix, 1000 + at).astype(np.int32) for at in range(4)]
    expected = (sum(other.T @ other for other in others) / len(others)).toarray()
    counts, sizes = held.sum(axis=0), held.sum(axis=1)
    smaller = np.minimum.outer(counts, counts)
    fit = np.argwhere(
        np.triu(
            (3 * expected >= np.maximum(50, 0.15 * smaller)) & (3 * expected < 0.7 * smaller), 1
        )
    )
    planted = []
    for a, b in dice.permutation(fit).tolist():
        if len(planted) < pairs and not {a, b} & {item for pair in planted for item in pair}:
            missing = int(np.ceil(3 * expected[a, b])) - int((held[:, a] & held[:, b]).sum())
            givers = dice.permutation(np.flatnonzero(held[:, b] & ~held[:, a]))[:missing]
            takers = list(np.flatnonzero(held[:, a] & ~held[:, b]))
            for giver in givers:  # To the basket that is nearest in size.
                taker = takers.pop(
                    int(np.argmin(abs(sizes[takers] - sizes[giver]) + dice.random(len(takers))))
                )
                held[giver, b], held[taker, b] = False, True
            planted.append((a, b))
    return sparse.csr_array(held), planted


def private_habits(lines, seed, customer="CustomerID", item="StockCode", among=50):
    """Each customer's products are renamed among those of like popularity. Nothing is shared."""
    dice = np.random.default_rng(seed)
    ranks = lines[item].value_counts().sort("count", item, descending=True).with_row_index("rank")
    lines = lines.join(ranks.drop("count"), item, maintain_order="left")
    lines = lines.with_columns(block=pl.col("rank") // among)
    blocks = lines.select(customer, "block").unique(maintain_order=True).with_row_index("turn")
    lines = lines.join(blocks, [customer, "block"], maintain_order="left")
    names = dice.permuted(np.tile(np.arange(among, dtype=np.uint8), (blocks.height, 1)), axis=1)
    renamed = lines["block"] * among + names[lines["turn"], lines["rank"] % among]
    return lines.with_columns(renamed.cast(pl.Int64).alias(item)).drop("rank", "block", "turn")


def shop(seed, baskets=4000, items=40, customers=400, groups=1, seasons=0.0, habits=0.0, scale=1):
    """Whether each basket has each item, with its customer and group. No two items are linked.

    Baskets differ much in size. `seasons` and `habits` are how far an item's log odds vary between
    groups and between customers.
    """
    dice = np.random.default_rng(seed)
    customer, group = dice.integers(customers, size=baskets), dice.integers(groups, size=baskets)
    odds = np.outer(dice.lognormal(0, 0.8, baskets), scale * np.geomspace(0.25, 0.03, items))
    odds *= dice.lognormal(0, seasons, (groups, items))[group]
    odds *= dice.lognormal(-(habits**2) / 2, habits, (customers, items))[customer]
    return dice.random(odds.shape) < odds / (1 + odds), customer, group


def as_lines(held, customer, group):
    basket, item = held.nonzero()
    columns = {"basket": basket, "item": item, "customer": customer[basket], "shop": group[basket]}
    return pl.DataFrame(columns)


def plant(held, seed, *itemsets, share=0.6):
    """Put the last item of each set into that share of the baskets with the others."""
    dice, held = np.random.default_rng(seed), held.copy()
    for *left, right in itemsets:
        held[:, right] |= held[:, left].all(axis=1) & (dice.random(len(held)) < share)
    return held
