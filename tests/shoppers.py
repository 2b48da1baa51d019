"""Made-up regular customers, for `substitutes` and `next_visit`."""

import sqlite3
from contextlib import closing
from datetime import datetime

import numpy as np
import polars as pl

import basketry as bk

COLUMNS = {"basket": "basket", "item": "item", "customer": "customer", "time": "time"}


class Shop:
    """Each customer has a chance of their own for each item. Change `chances`, or what it drew."""

    def __init__(self, seed, customers=250, visits=(2, 30), items=30):
        self.dice = dice = np.random.default_rng(seed)
        lengths = dice.integers(*visits, customers, endpoint=True)
        lengths[0] = 20 * lengths.max()  # One of them is a trader.
        self.owners = np.repeat(np.arange(customers), lengths)
        self.days = np.concatenate([np.sort(dice.random(length)) * 365 for length in lengths])
        self.stores = dice.integers(2, size=len(self.owners))
        self.chances = dice.beta(1, 4, (customers, items))[self.owners]

    def happens(self, chance):
        """By visit."""
        return self.dice.random(len(self.owners)) < chance

    def draw(self):
        return self.dice.random(self.chances.shape) < self.chances

    def after(self, flags):
        """By visit: the flag of the same customer's visit before."""
        return np.roll(flags, 1) & (np.diff(self.owners, prepend=-1) == 0)

    def lines(self, held):
        rows, items = held.nonzero()
        return pl.DataFrame(
            {
                "basket": rows,
                "item": items,
                "customer": self.owners[rows],
                "time": pl.Series((self.days[rows] * 86_400e6).astype(int)).cast(pl.Duration("us"))
                + datetime(2024, 1, 1),
                "store": self.stores[rows],
            }
        )

    def load(self, held, **options):
        return bk.load(self.lines(held), **COLUMNS | options)


def pairs_of(rules):
    return [(rule.antecedent[0], rule.consequent[0]) for rule in rules]


def in_sql(lines, query, parameters):
    """The first row that the query gives for each of the parameters."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE lines (basket, item, customer, time)")
        rows = lines.select(*COLUMNS).with_columns(pl.col("time").dt.epoch()).rows()
        database.executemany("INSERT INTO lines VALUES (?, ?, ?, ?)", rows)
        return [database.execute(query, given).fetchone() for given in parameters]
