"""Writes the synthetic_*.csv files: a made-up shop, survey and server log. None of it is real."""

import csv
import random
import sys
from datetime import datetime, timedelta
from pathlib import Path

# Each kind of shopping trip, with how common it is and what it tends to bring home.
TRIPS = [
    (6, ["pasta", "tomato sauce", "parmesan", "red wine"]),
    (5, ["bread", "butter", "jam", "milk"]),
    (4, ["diapers", "baby wipes", "milk", "beer"]),
    (3, ["flour", "sugar", "eggs", "butter"]),
    (3, ["tortillas", "salsa", "avocado", "beer"]),
    (2, ["tea", "scones", "jam"]),
    (30, []),
]
STAPLES = ["milk", "bread", "bananas", "eggs", "coffee", "apples", "rice", "soap", "yogurt"]
PRODUCTS = sorted({*STAPLES, *(product for _, products in TRIPS for product in products)})


def order_lines(orders):
    dice = random.Random(1)
    for order in range(1, orders + 1):
        (trip,) = dice.choices([products for _, products in TRIPS], [share for share, _ in TRIPS])
        basket = {product for product in trip if dice.random() < 0.7}
        basket.update(dice.choices(STAPLES, range(len(STAPLES), 0, -1), k=2))
        basket.add(dice.choice(PRODUCTS))
        for product in sorted(basket):
            quantity = -1 if dice.random() < 0.01 else dice.choice([1, 1, 1, 2, 3])
            yield order, f"P{PRODUCTS.index(product):03}", product, quantity


def survey(people):
    """Those from 30 to 45 who are married mostly earn more. A third do not tell their income."""
    dice = random.Random(2)
    for person in range(1, people + 1):
        age, married = dice.randint(18, 75), dice.random() < 0.5
        high = dice.random() < (0.9 if married and 30 <= age <= 45 else 0.15)
        income = "" if dice.random() < 1 / 3 else "high" if high else "low"
        yield person, age, "yes" if married else "no", dice.choice(["city", "town"]), income


def outfits(orders):
    """A shirt at 40 to 60 mostly goes with a tie at 20 to 30."""
    dice = random.Random(3)
    for order in range(1, orders + 1):
        shirt = dice.randint(10, 110)
        matching = 40 <= shirt <= 60 and dice.random() < 0.8
        tie = dice.randint(20, 30) if matching else dice.randint(5, 55)
        prices = {"shirt": shirt, "tie": tie, "belt": 15}
        yield from ((order, *line) for line in prices.items() if dice.random() < 0.7)


def sales(orders):
    """The order lines again, with who bought, when, where and at what price."""
    dice, start = random.Random(5), datetime(2024, 1, 1, 9)
    prices, about = {}, {}
    for order, code, product, quantity in order_lines(orders):
        price = prices.setdefault(code, f"{dice.randint(49, 899) / 100:.2f}")
        if order not in about:
            customer = dice.randint(1, 400)
            when = start + timedelta(days=len(about) * 182 // orders, minutes=dice.randint(0, 600))
            store = ("North", "South", "Harbour")[customer % 3]
            about[order] = f"C{customer}" if dice.random() < 0.9 else "", when, store
        yield order, product, quantity, price, *about[order]


def visits(customers):
    """Regulars with tastes of their own. They choose between brands, and come back for supplies."""
    dice, order = random.Random(6), 0
    rivals = [("whole milk", "skimmed milk"), ("cola", "lemonade"), ("white bread", "rye bread")]
    sequels = {"paint": "brushes", "seedlings": "plant food"}
    others = ["apples", "bananas", "cheese", "coffee", "eggs", "pasta", "rice", "soap", "yogurt"]
    for customer in range(1, customers + 1):
        tastes = {product: dice.random() * 0.6 for product in others}
        tastes |= {product: 0.04 for pair in sequels.items() for product in pair}
        leanings, basket = [dice.random() for _ in rivals], set()
        for day in sorted(dice.sample(range(364), dice.randint(4, 30))):
            due = {after for before, after in sequels.items() if before in basket}
            basket = {product for product in sorted(due) if dice.random() < 0.4}
            basket |= {product for product, taste in tastes.items() if dice.random() < taste}
            for pair, leaning, need in zip(rivals, leanings, (0.6, 0.3, 0.45), strict=True):
                if dice.random() < need:
                    basket.update(pair if dice.random() < 0.02 else [pair[dice.random() < leaning]])
            if dice.random() < 0.5:  # These two never meet, but only because of the season.
                basket.add("ice cream" if 120 <= day < 270 else "soup")
            order, when = order + 1, datetime(2024, 1, 1, 9) + timedelta(days=day)
            yield from ((order, product, f"C{customer}", when) for product in sorted(basket))


def gifts(orders):
    """Colours sell together, and one buyer has a habit. From July, a display links two products."""
    dice = random.Random(7)
    families = [
        [f"{colour} {thing}" for colour in ("red", "green", "pink")]
        for thing in ("teacup", "lunch bag", "alarm clock")
    ]
    links = [("pencils", "modelling clay"), ("recipe box", "jam set"), ("lantern", "candles")]
    others = ["apron", "bunting", "doormat", "mirror", "napkins", "puzzle", "umbrella", "vase"]
    products = [*others, *(product for own in families + links for product in own)]
    prices = {product: f"{dice.randint(150, 1500) / 100:.2f}" for product in products}
    prices["advent calendar"] = "6.50"
    for order in range(1, orders + 1):
        customer, day = dice.randint(1, 900), (order - 1) * 366 // orders
        basket = set(dice.sample(products, dice.randint(1, 4)))
        for own in families:
            if basket & set(own):
                basket.update(product for product in own if dice.random() < 0.4)
        for first, second in links + [("bunting", "napkins")] * (day >= 182):
            if first in basket and dice.random() < 0.4:
                basket.add(second)
        if day >= 274 and dice.random() < 0.15:
            basket.add("advent calendar")
        if dice.random() < 0.025:
            customer, basket = 1, {"doormat", "umbrella"}
        when = (datetime(2024, 1, 1) + timedelta(days=day)).date()
        yield from ((order, p, prices[p], f"C{customer}", when) for p in sorted(basket))


def server_events(days):
    """A fault mostly follows within minutes when a disk is slow and a request is retried."""
    dice = random.Random(4)
    for host in ("web-1", "web-2", "db-1"):
        now = datetime(2024, 3, 1)
        while (now := now + timedelta(seconds=dice.randint(400, 4000))).day <= days:
            events = dice.sample(["slow disk", "retry", "login", "backup", "deploy"], 2)
            yield from ((now + timedelta(seconds=20 * at), host, e) for at, e in enumerate(events))
            if dice.random() < (0.8 if set(events) == {"slow disk", "retry"} else 0.02):
                yield now + timedelta(seconds=dice.randint(90, 300)), host, "FAULT"


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    for name, header, rows in (
        ("orders", "Order Code Product Quantity", order_lines(5000)),
        ("sales", "Order Product Quantity Price Customer Time Store", sales(5000)),
        ("visits", "Order Product Customer Time", visits(300)),
        ("gifts", "Order Product Price Customer Date", gifts(8000)),
        ("survey", "id age married home income", survey(5000)),
        ("outfits", "Order Product Price", outfits(5000)),
        ("events", "time host event", server_events(28)),
    ):
        with (folder / f"synthetic_{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([header.split(), *rows])
