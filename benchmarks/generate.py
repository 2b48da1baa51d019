"""Synthetic baskets in the manner of Agrawal and Srikant (1994).

Baskets are filled with patterns, each of which loses some items every time that it is used.

    python -m benchmarks.generate baskets.parquet --baskets 10000000
"""

import argparse

import numpy as np
import polars as pl

_CHUNK = 200_000


def generate(baskets, size=10, pattern_size=4, items=1000, patterns=2000, seed=1):
    """A Polars series of lists of integers. `size` is the mean before repeats are merged."""
    dice = np.random.default_rng(seed)
    shapes = _patterns(dice, patterns, pattern_size, items)
    popularity = dice.exponential(size=patterns)
    popularity /= popularity.sum()
    corruption = dice.normal(0.5, 0.1**0.5, patterns).clip(0, 0.95)
    lengths, flat = np.array(list(map(len, shapes))), np.concatenate(shapes)
    starts = lengths.cumsum() - lengths

    def chunk(count):
        ends = (1 + dice.poisson(size - 1, count)).cumsum()
        used = dice.choice(patterns, 2 * ends[-1] // pattern_size + 1000, p=popularity)
        lost = np.minimum(dice.geometric(1 - corruption[used]) - 1, lengths[used] - 1)
        use = np.repeat(np.arange(len(used)), lengths[used])
        place = np.arange(len(use)) - (lengths[used].cumsum() - lengths[used])[use]
        kept = dice.random(len(use)) >= (lost / lengths[used])[use]
        # A pattern goes whole into the basket that has room for half of it.
        sizes = np.bincount(use[kept], minlength=len(used))
        basket = np.searchsorted(ends, sizes.cumsum() - sizes / 2)[use]
        lines = pl.DataFrame({"basket": basket, "items": flat[starts[used][use] + place]})
        lines = lines.filter(kept & (basket < count)).set_sorted("basket")
        return lines.group_by("basket", maintain_order=True).agg("items")["items"].list.unique()

    parts = []
    while (missing := baskets - sum(map(len, parts))) > 0:
        parts.append(chunk(_CHUNK)[:missing])
    return pl.concat(parts)


def attributes(rows, columns=12, most_values=20, kinds=30, seed=1):
    """A table as baskets of one integer for each column. Rows of one kind tend to agree."""
    dice = np.random.default_rng(seed)
    kind = dice.choice(kinds, rows, p=dice.dirichlet(np.ones(kinds)))
    cells, first = np.empty((rows, columns), np.int32), 0
    for column, values in enumerate(dice.integers(2, most_values, columns)):
        shares = dice.dirichlet(np.full(values, 0.3), kinds).cumsum(axis=1)[:, :-1]
        cells[:, column] = first + (dice.random((rows, 1)) > shares[kind]).sum(axis=1)
        first += values
    return pl.Series("items", cells).arr.to_list()


def _patterns(dice, count, mean_size, items):
    """Each takes some of its items from the one before."""
    shapes = [np.empty(0, np.int32)]
    for size in (1 + dice.poisson(mean_size - 1, count)).clip(1, items):
        shared = dice.permutation(shapes[-1])[: int(size * min(1, dice.exponential(0.5)))]
        own = dice.choice(items, size - len(shared), replace=False)
        shapes.append(np.union1d(shared, own).astype(np.int32))
    return shapes[1:]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("path", help="the Parquet file to write")
    parser.add_argument("--baskets", type=int, default=1_000_000)
    for name in ("size", "pattern-size", "items", "patterns", "seed"):
        parser.add_argument(f"--{name}", type=int, default=argparse.SUPPRESS)
    options = vars(parser.parse_args())
    path = options.pop("path")
    generate(**options).to_frame().write_parquet(path)
