"""The made-up general store behind `orders`, whose docstring lists what is planted here."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from basketry.examples.dice import Dice

_SHELVES = {
    ("fruit", "fresh"): {"apples": 2.1, "bananas": 1.3, "oranges": 2.4},
    ("dairy", "fresh"): {"cheese": 4.6, "eggs": 2.8, "parmesan": 5.2, "yogurt": 1.1},
    ("milk", "fresh"): {"skimmed milk": 1.15, "whole milk": 1.25},
    ("bakery", "fresh"): {"bread": 1.9, "scones": 2.6, "tortillas": 1.8},
    ("hot drinks", "drinks"): {"coffee": 5.9, "tea": 3.2},
    ("soft drinks", "drinks"): {"cola": 1.7, "lemonade": 1.5},
    ("baking", "pantry"): {"flour": 1.4, "sugar": 1.2},
    ("grains", "pantry"): {"cereal": 3.1, "pasta": 1.6, "rice": 2.2},
    ("jars", "pantry"): {"honey": 4.4, "salsa": 2.3, "soup": 2.5},
    ("treats", "pantry"): {"advent calendar": 6.5, "chocolate": 2.0, "ice cream": 3.9},
    ("household", "home"): {"doormat": 9.0, "soap": 1.75, "umbrella": 8.5},
    ("party", "home"): {"bunting": 4.5, "candles": 5.5, "lantern": 14.0, "napkins": 2.7},
    ("teacups", "home"): {"green teacup": 6.0, "red teacup": 6.0},
    ("decorating", "home"): {"brushes": 4.8, "paint": 12.0, "picture hooks": 2.9},
    ("camping", "outdoors"): {"sleeping bag": 39.0, "tent": 89.0},
}
PRODUCTS = {
    product: (category, department, price)
    for (category, department), prices in _SHELVES.items()
    for product, price in prices.items()
}
_STAPLES = [
    "apples", "bananas", "bread", "cereal", "cheese", "chocolate", "coffee",
    "honey", "oranges", "rice", "scones", "soap", "tea", "yogurt",
]  # fmt: skip
_RIVALS = [("whole milk", "skimmed milk"), ("cola", "lemonade")]
_PROJECT = ["paint", "brushes", "picture hooks"]
_SEASONAL = ["advent calendar", "ice cream", "soup"]
_CASUAL = [
    product
    for product in PRODUCTS
    if product not in (*_SEASONAL, *_RIVALS[0], *_RIVALS[1], *_SHELVES["camping", "outdoors"])
]
_LINKS = [
    # The first brings the second with this probability.
    ("tent", "sleeping bag", 0.7),
    ("lantern", "candles", 0.5),
    ("pasta", "parmesan", 0.5),
    ("red teacup", "green teacup", 0.5),
]
_CUSTOMERS, _DAYS, _OPENING = 600, 366, datetime(2024, 1, 1, 9)

Visit = tuple[datetime, str, str, set[str]]
"""The time, customer, store and products."""


def order_lines() -> Iterator[tuple[Any, ...]]:
    dice = Dice(1)
    visits = [visit for number in range(1, _CUSTOMERS) for visit in _visits(dice, number)]
    visits += [
        (_OPENING + timedelta(days=day), f"C{_CUSTOMERS}", "North", {"doormat", "umbrella"})
        for day in range(0, _DAYS, 4)
    ]
    visits.sort(key=lambda visit: visit[:2])
    for order, (when, customer, store, products) in enumerate(visits, 1):
        for product in sorted(products):
            category, _, price = PRODUCTS[product]
            quantity = dice.one_of([1, 1, 1, 2, 3]) if price < 10 else 1
            quantity = -1 if dice.chance(0.005) else quantity
            yield order, when, customer, store, product, category, quantity, price


def _visits(dice: Dice, number: int) -> Iterator[Visit]:
    """Each customer has a store, a few favourites, and perhaps a room to decorate."""
    store = dice.one_of(["North", "South", "Harbour"])
    favourites = dice.some_of(_STAPLES, 3)
    choices = [pair for pair in _RIVALS if dice.chance(0.4)]
    days = sorted(dice.some_of(range(_DAYS), dice.between(5, 15)))
    steps = _PROJECT if dice.chance(0.6) else []
    project = dict(zip(days[dice.between(0, len(days) - 3) :], steps, strict=False))
    for day in days:
        when = _OPENING + timedelta(days=day, minutes=dice.between(0, 600))
        basket = {product for product in favourites if dice.chance(0.4)}
        basket.update(product for product in _CASUAL if dice.chance(0.025))
        for pair in choices:
            if dice.chance(0.6):
                basket.update(pair if dice.chance(0.03) else [dice.one_of(pair)])
        if day in project and dice.chance(0.9):
            basket.add(project[day])
            # Without this, the steps would so seldom meet that they would look like substitutes.
            basket.update(step for step in steps if dice.chance(0.06))
        _add_occasions(dice, basket, when.month, store)
        yield when, f"C{number:03}", store, basket or {dice.one_of(favourites)}


def _add_occasions(dice: Dice, basket: set[str], month: int, store: str) -> None:
    """What the season, the store and the products already chosen bring to a basket."""
    rates = {"tent": 0.015, "sleeping bag": 0.005, "ice cream" if 5 <= month <= 9 else "soup": 0.1}
    rates["advent calendar"] = 0.12 if month >= 10 else 0
    basket.update(product for product, rate in rates.items() if dice.chance(rate))
    if dice.chance(0.03):
        basket.update(product for product in ("flour", "sugar", "eggs") if dice.chance(0.85))
    links = [
        *_LINKS,
        ("bunting", "napkins", 0.7 if month >= 7 else 0),
        ("tortillas", "salsa", 0.7 if store == "Harbour" else 0),
    ]
    for first, second, probability in links:
        if first in basket and dice.chance(probability):
            basket.add(second)
