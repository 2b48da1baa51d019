"""The synthetic data sets. Each comes from a fixed seed, so it is always the same."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import cache
from typing import Any

import polars as pl

from basketry.examples.dice import Dice
from basketry.examples.shop import PRODUCTS, order_lines

Rows = Iterator[tuple[Any, ...]]


def orders() -> pl.DataFrame:
    """Make a year of synthetic order lines, from three general stores with 600 customers.

    The columns are `Order`, `Time`, `Customer`, `Store`, `Product`, `Category`, `Quantity` and
    `Price`, which is for one unit. A few lines are returns, with a quantity of -1. Basketry finds
    the order, product, customer and quantity by their names. These things are planted:

    - A tent brings a sleeping bag. That is rare, but worth the most money.
    - A lantern brings candles, and pasta brings parmesan. Flour, sugar and eggs go together.
    - Red and green teacups go together, but they are only variants of one product.
    - A doormat goes with an umbrella, but only for one customer, who orders them every four days.
    - Bunting brings napkins, but only from July.
    - Tortillas bring salsa, but only in the Harbour store.
    - Whole milk and skimmed milk replace each other, as do cola and lemonade.
    - Ice cream and soup never meet, but only because they sell in different seasons.
    - Advent calendars are sold from October.
    - Paint is followed by brushes on the next visit, and by picture hooks on the one after.

    Examples:
        >>> orders = bk.examples.orders()
        >>> orders.columns
        ['Order', 'Time', 'Customer', 'Store', 'Product', 'Category', 'Quantity', 'Price']
    """
    return _frame("Order Time Customer Store Product Category Quantity Price", order_lines)


def categories() -> pl.DataFrame:
    """List the `Category` and `Department` of each `Product` in `orders`, for `hierarchy=`.

    Examples:
        >>> bk.examples.categories().row(0)
        ('apples', 'fruit', 'fresh')
    """
    return _frame("Product Category Department", _shelving)


def table() -> pl.DataFrame:
    """Make a synthetic survey with 2,000 rows. Read it with `layout="table"`.

    `age` and `hours` are numbers, `married`, `degree` and `home` are categories, and `income` is
    the outcome. These things are planted:

    - Income is mostly high for those who are married and from 30 to 44 years old.
    - It is also mostly high for those who have a degree and work 45 hours or more.
    - `home` has no bearing on anything, and a tenth of its values are missing.

    Examples:
        >>> bk.examples.table().columns
        ['age', 'hours', 'married', 'degree', 'home', 'income']
    """
    return _frame("age hours married degree home income", _answers)


def log() -> pl.DataFrame:
    """Make four weeks of synthetic events on three servers. Read it with `layout="events"`.

    The columns are `time`, `host` and `event`. One thing is planted: when a slow disk and a retry
    come within a minute on one host, a `FAULT` mostly follows there within five minutes.

    Examples:
        >>> bk.examples.log()["event"].unique().sort().to_list()
        ['FAULT', 'backup', 'deploy', 'login', 'retry', 'slow disk']
    """
    return _frame("time host event", _events).sort("time", "host")


def outfits() -> pl.DataFrame:
    """Make synthetic order lines in which a product's price varies, for `value="Price"`.

    One thing is planted: a shirt at 40 to 60 mostly goes with a tie at 20 to 30.

    Examples:
        >>> bk.examples.outfits().columns
        ['Order', 'Product', 'Price']
    """
    return _frame("Order Product Price", _outfit_lines)


def _frame(columns: str, rows: Callable[[], Rows]) -> pl.DataFrame:
    """A frame of the caller's own, though the rows are made only once."""
    return _made(columns, rows).clone()


@cache
def _made(columns: str, rows: Callable[[], Rows]) -> pl.DataFrame:
    return pl.DataFrame(dict(zip(columns.split(), zip(*rows(), strict=True), strict=True)))


def _shelving() -> Rows:
    return ((product, *about[:2]) for product, about in PRODUCTS.items())


def _answers() -> Rows:
    dice = Dice(2)
    # Each number is as common as the next, so that the deciles fall on the planted edges.
    numbers = [dice.some_of([*range(low, low + 50)] * 40, 2000) for low in (20, 10)]
    for age, hours in zip(*numbers, strict=True):
        married, degree = dice.one_of(["yes", "no"]), dice.one_of(["yes", "no"])
        home = None if dice.chance(0.1) else dice.one_of(["city", "town", "village"])
        favoured = (married == "yes" and 30 <= age <= 44) or (degree == "yes" and hours >= 45)
        income = "high" if dice.chance(0.9 if favoured else 0.08) else "low"
        yield age, hours, married, degree, home, income


def _events() -> Rows:
    dice = Dice(4)
    for host in ("web-1", "web-2", "db-1"):
        now = datetime(2024, 3, 1)
        while (now := now + timedelta(seconds=dice.between(400, 4000))).day <= 28:
            first, second = dice.some_of(["slow disk", "retry", "login", "backup", "deploy"], 2)
            yield now, host, first
            yield now + timedelta(seconds=20), host, second
            if dice.chance(0.8 if {first, second} == {"slow disk", "retry"} else 0.02):
                yield now + timedelta(seconds=dice.between(90, 300)), host, "FAULT"


def _outfit_lines() -> Rows:
    dice = Dice(3)
    for order in range(1, 5001):
        shirt = dice.between(10, 110)
        matching = 40 <= shirt <= 60 and dice.chance(0.8)
        tie = dice.between(20, 30) if matching else dice.between(5, 55)
        prices = {"shirt": shirt, "tie": tie, "belt": 15}
        yield from ((order, *line) for line in prices.items() if dice.chance(0.7))
