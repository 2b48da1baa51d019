"""The checks of loading must let every clean file pass."""

import random
from datetime import datetime, timedelta

import polars as pl
import pytest

import basketry as bk
from tests.support import baskets_of

WORDS = [
    "tea",
    "jam",
    "green",
    "milk",
    "rye",
    "bread",
    "crème",
    "oat",
    "soup",
    "红茶",
    "rice",
    "egg",
]


def vocabulary(dice):
    size = dice.choice([4, 12, 60, 900])
    style = dice.choice(
        [
            str,
            lambda n: str(10_000 + 7 * n),
            lambda n: f"P{n:04}",
            lambda n: f"{WORDS[n % 12]}{n // 12 or ''}",
            lambda n: " ".join(WORDS[n // 12**place % 12] for place in range(1 + n // 12 % 3)),
            lambda n: f"{WORDS[n % 12]}, {n + 1}00 g",
        ]
    )
    return list(dict.fromkeys(map(style, range(size))))


def some_baskets(dice):
    items, largest = vocabulary(dice), dice.choice([2, 4, 12])
    weights = [1 / rank ** dice.choice([0, 1]) for rank in range(1, len(items) + 1)]
    sizes = [dice.randint(1, largest) for _ in range(dice.choice([8, 30, 200, 1500]))]
    baskets = [dict.fromkeys(dice.choices(items, weights, k=size)) for size in sizes]
    return [list(basket) for basket in [*baskets, items[:3], items[:2]]]


def order_lines(dice, baskets):
    start, form = dice.choice([1, 536_365]), dice.choice(["{}", "#{}", "INV-{:07}"])
    rows = []
    for number, basket in enumerate(baskets):
        time = datetime(2024, 1, 1) + timedelta(minutes=97 * number)
        shared = {"Store": dice.randint(1, 3), "Customer": dice.choice([None, "C1", "C2", "C3"])}
        for line, item in enumerate(basket):
            own = {"Date": time + timedelta(seconds=line), "Qty": dice.randint(1, 9), "Line": line}
            rows.append({"Order": form.format(start + number), "Product": item, **shared, **own})
    if dice.random() < 0.3:
        dice.shuffle(rows)
    columns = ["Order", "Product", *dice.sample(list(rows[0])[2:], dice.randint(0, 5))]
    dice.shuffle(columns)
    return pl.DataFrame(rows, infer_schema_length=None)[columns]


def one_hot(dice, baskets):
    yes, no = dice.choice([(1, 0), (True, False), ("yes", "no")])
    items = sorted({item for basket in baskets for item in basket})
    ids = {"Order": range(1, len(baskets) + 1)} if dice.random() < 0.5 else {}
    return pl.DataFrame(ids | {item: [yes if item in b else no for b in baskets] for item in items})


def clean_file(dice, baskets, folder):
    separator, path = dice.choice(",;\t|"), folder / "clean.csv"
    shape = dice.choice([order_lines, order_lines, one_hot, None, None])
    if shape is one_hot and len({item for basket in baskets for item in basket}) > 60:
        shape = order_lines
    if not shape:
        rows = [[f'"{item}"' if "," in item else item for item in basket] for basket in baskets]
        path.write_text("".join(separator.join(row) + "\n" for row in rows), "utf-8")
    elif dice.random() < 0.2:
        shape(dice, baskets).write_parquet(path := folder / "clean.parquet")
    else:
        shape(dice, baskets).write_csv(path, separator=separator)
    return path


@pytest.mark.parametrize("hundred", range(10))
def test_clean_files_load_as_they_are(tmp_path, hundred):
    for seed in range(100 * hundred, 100 * hundred + 100):
        dice = random.Random(seed)
        baskets = some_baskets(dice)
        for source in baskets, clean_file(dice, baskets, tmp_path):
            found = baskets_of(bk.load(source))
            assert sorted(map(sorted, found)) == sorted(map(sorted, baskets)), seed
