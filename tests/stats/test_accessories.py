"""A shop with accessories, variants, and many products that have nothing to do with another."""

import numpy as np
import polars as pl
import pytest

import basketry as bk

PRICES = {"television": 899, "lead": 9, "phone": 499, "phone case": 19}
PRICES |= {f"towel {colour}": 9 for colour in ("red", "blue", "green")}
PRICES |= {letter * 4: 5 for letter in "abcdefghijklmnopqrstuvwxyz"}


@pytest.fixture(scope="module")
def lines():
    dice, names, rows = np.random.default_rng(0), list(PRICES), []
    for order in range(4000):
        basket = set(dice.choice(names[7:], 2))
        if dice.random() < 0.05:  # A lead is sold with nothing else, so it is the surer sign.
            basket |= {"television", "lead"} if dice.random() < 0.4 else {"television"}
        if dice.random() < 0.05:
            basket |= {"phone", "phone case"} if dice.random() < 0.6 else {"phone"}
        if dice.random() < 0.05:
            basket |= set(dice.choice(names[4:7], 2, replace=False))
        rows += [(order, str(item), PRICES[item]) for item in sorted(basket)]
    return pl.DataFrame(rows, ["Order", "Product", "Price"], orient="row")


def sides(rules):
    return {(*rule.antecedent, *rule.consequent) for rule in rules}


def test_a_cross_sell_leads_from_the_dear_item_to_its_accessory(lines):
    found = bk.discover(lines, amount="Price", across="family")
    assert sides(found) == {("television", "lead"), ("phone", "phone case")}
    assert sides(bk.discover(lines, amount="Price", consequent="television")) == {
        ("lead", "television")
    }


def test_without_prices_a_notice_names_what_was_taken_for_variants(lines, caplog):
    assert sides(bk.discover(lines, across="family")) == {("lead", "television")}
    assert "Left out 4 rules between what seem to be variants: 'towel', 'phone'." in caplog.text


def test_related_tells_of_weak_companions_and_can_leave_them_out(lines, caplog):
    every, sure = bk.related(lines), bk.related(lines, min_score=10)
    assert sure.equals(every.filter(pl.col("score") >= 10))
    assert set(sure["item"]) == set(list(PRICES)[:7])
    assert caplog.text.count("may well be chance") == 1
