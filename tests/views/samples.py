"""Baskets with awkward names, and ways to read a figure or a report."""

import html
import json
import random
import re
from datetime import date
from functools import cache
from itertools import product

import polars as pl

import basketry as bk

AWKWARD = [
    "</script><b>x",
    "<!--<script>",
    "12\" pan, 'deep'",
    "👩‍👩‍👧 family 🍺",
    "全脂牛奶和新鲜面包",
    "long " + "abcdefghi " * 19 + "tail.",
    "W" * 200,
    "$5 to $9 &amp; %{x} {{ 7 }}",
    "age=30..45",
    "gain>=7298",
]


def awkward_baskets():
    """Each name goes with the next one."""
    runs = product(range(len(AWKWARD)), [1, 2, 3])
    return [(AWKWARD * 2)[start : start + size] for start, size in runs] * 10


def table_with_gaps():
    """Of 60 rows, 40 have a pay."""
    people = [("vet", "high")] * 16 + [("vet", "low")] * 4 + [("vet", None)] * 20
    people += [("cook", "high")] * 4 + [("cook", "low")] * 16
    return dict(zip(["job", "pay"], map(list, zip(*people, strict=True)), strict=True))


@cache
def visits():
    """Customers choose between two milks. Brushes follow paint, and from July jam joins tea."""
    dice, lines = random.Random(1), []
    for customer, visit in product(range(200), range(12)):
        if not visit:
            basket = set()
        after = {"brushes"} if "paint" in basket and dice.random() < 0.8 else set()
        basket = {item for item in [*"abcdefgh", "tea", "jam"] if dice.random() < 0.25} | after
        basket |= {dice.choice(["oat milk", "soy milk", "a", "b"])}
        basket |= {"paint"} if dice.random() < 0.1 else set()
        basket |= {"jam"} if "tea" in basket and visit >= 6 else set()
        time = date(2024, visit + 1, 1 + customer % 28)
        lines += [
            (f"{customer}/{visit}", i, customer, time, visit // 6, 2.5) for i in sorted(basket)
        ]
    return pl.DataFrame(lines, ["id", "item", "who", "day", "half", "price"], orient="row")


def _loaded(**options):
    return bk.load(visits(), basket="id", item="item", customer="who", time="day", **options)


NEW_RESULTS = {
    name: (cache(make), question)
    for name, make, question in [
        ("compare", lambda: bk.compare(_loaded(group="half")), "What changed?"),
        ("substitutes", lambda: bk.substitutes(_loaded()), "Which products replace each other?"),
        ("next_visit", lambda: bk.next_visit(_loaded()), "What do customers come back for?"),
        (
            "sequences",
            lambda: bk.sequences(_loaded(), min_count=100, max_size=2),
            "Which paths are the commonest?",
        ),
        (
            "sequential_rules",
            lambda: bk.sequential_rules(_loaded(), min_count=190, max_size=2),
            "What comes later?",
        ),
        (
            "amounts",
            lambda: bk.itemsets(_loaded(amount="price"), min_amount=1000),
            "Which items bring in the most together?",
        ),
    ]
}
"""For each kind beyond plain rules, a function that gives one, and the question of its report."""


def plain(markup):
    """The lines that Plotly shows."""
    return [html.unescape(line) for line in markup.split("<br>")]


def subtitle(figure):
    return " ".join(plain(figure.layout.title.subtitle.text))


def embedded(path, name="table-data"):
    return json.loads(
        re.search(f'<script id="{name}"[^>]*>(.*?)</script>', path.read_text("utf-8"))[1]
    )


def prose(path):
    """A report's text, without its scripts."""
    body = path.read_text("utf-8").partition("<body>")[2].partition("<script")[0]
    return " ".join(html.unescape(re.sub("<[^>]*>", "", body)).split())
