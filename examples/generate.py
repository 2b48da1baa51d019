"""Writes synthetic_orders.csv: order lines of a made-up shop. No real sales are behind them."""

import csv
import random
import sys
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


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    with (folder / "synthetic_orders.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("Order", "Code", "Product", "Quantity"), *order_lines(5000)])
