"""A generated shop's order lines for a year. More customers bring new baskets of the same goods.

It has what real shops have: habits, heavy buyers, seasons, variants that sell together or replace
each other, companions, and items that follow others on the next visit.
"""

from string import ascii_lowercase

import numpy as np
import polars as pl

_FAMILIES, _COLOURS = 4000, ["red", "green", "blue", "white"]
_ITEMS = _FAMILIES * len(_COLOURS)
_STORES, _FAVOURITES, _YEAR = 20, 50, 365 * 24 * 3600


def shop(customers, seed=1):
    """A customer has about 25 baskets and 250 lines."""
    goods, dice = _goods(np.random.default_rng(seed)), np.random.default_rng([seed, customers])
    whose = np.repeat(np.arange(customers), np.ceil(dice.lognormal(2.7, 1, customers)).astype(int))
    seconds = np.sort(whose * _YEAR + dice.integers(_YEAR, size=len(whose))) % _YEAR
    sizes = np.ceil(dice.lognormal(1.6, 1, len(whose))).astype(int)
    baskets = np.repeat(np.arange(len(whose)), sizes)

    def drawn(shape):
        return dice.choice(_ITEMS, shape, p=goods["popularity"])

    def some(share):
        return dice.random(len(baskets)) < share

    habits = drawn((customers, _FAVOURITES))
    usual = habits[whose[baskets], dice.integers(_FAVOURITES, size=len(baskets))]
    items = np.where(some(0.4), usual, drawn(len(baskets)))
    variants = items - items % len(_COLOURS) + dice.integers(len(_COLOURS), size=len(items))
    returns = np.append(whose[1:] == whose[:-1], False)[baskets]
    lines = pl.concat(
        pl.DataFrame({"basket": baskets + later, "item": bought}).filter(chosen)
        for bought, later, chosen in (
            (items, 0, some(1)),
            (variants, 0, some(0.3)),
            (goods["companion"].to_numpy()[items], 0, some(0.15)),
            (goods["sequel"].to_numpy()[items], 1, some(0.02) & returns),
        )
    )
    visits = pl.DataFrame({"customer": whose, "second": seconds})
    lines = lines.hstack(visits[lines["basket"]]).hstack(goods[lines["item"]])
    in_season = (pl.col("second") / _YEAR - pl.col("launch")) % 1 < pl.col("season")
    lines = lines.filter(in_season).unique(["basket", "need"], keep="first", maintain_order=True)
    return lines.sort("basket", maintain_order=True).select(
        "basket",
        "item",
        "label",
        "customer",
        time=pl.datetime(2024, 1, 1) + pl.duration(seconds="second"),
        store=pl.col("customer") % _STORES,
        amount=(pl.col("price") * dice.geometric(0.7, lines.height)).round(2),
    )


def _goods(dice):
    families, codes = np.arange(_ITEMS) // len(_COLOURS), np.arange(_ITEMS)
    names = ["".join(word) for word in dice.choice(list(ascii_lowercase), (_FAMILIES, 7))]
    popularity = dice.lognormal(0, 1.5, _FAMILIES)[families] * dice.lognormal(0, 0.7, _ITEMS)
    popularity /= popularity.sum()
    return pl.DataFrame(
        {
            "label": [f"{colour} {name}" for name in names for colour in _COLOURS],
            "popularity": popularity,
            # A basket has one item for each need. In half of the families, the variants share one.
            "need": np.where(families % 2, codes, families * len(_COLOURS)),
            "companion": dice.choice(_ITEMS, _ITEMS, p=popularity),
            "sequel": dice.choice(_ITEMS, _ITEMS, p=popularity),
            "launch": dice.random(_FAMILIES)[families],
            "season": dice.choice([0.3, 0.6, 1], _FAMILIES, p=[0.1, 0.1, 0.8])[families],
            "price": dice.lognormal(1, 0.8, _ITEMS).round(2),
        }
    )
