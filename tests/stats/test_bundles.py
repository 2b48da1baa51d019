"""Bundles, against a till that is worked out by hand."""

import math

import pytest

import basketry as bk
from basketry.cli.output import show
from tests.mining.test_amounts import case, loaded
from tests.support import baskets_of

TILL = [{"tea": 4, "jam": 6}] * 10 + [{"tea": 4}] * 20 + [{"jam": 6}] * 5 + [{"jam": 6000}]


def test_at_its_break_even_a_discount_pays_for_itself():
    (bundle,) = bk.bundles(loaded(TILL), discount=0.1, margin=0.5)
    assert (bundle.items, bundle.amount, bundle.one_short) == (["jam", "tea"], 100, 26)
    assert bundle.bundle_price == 10  # The one vast order does not move it.
    # Ten baskets get 1 off for nothing. Twenty could add 3 of profit, and six 2, less that 1.
    assert bundle.break_even == pytest.approx(10 / (20 * 2 + 6 * 1))


def test_a_discount_beyond_the_margin_never_pays():
    assert bk.bundles(loaded(TILL), discount=0.3, margin=0.2)[0].break_even == math.inf


@pytest.mark.parametrize("seed", range(6))
def test_one_short_equals_its_definition(seed):
    data = case(seed)[0]
    found = bk.bundles(data, min_count=1, top=30, max_size=4)
    short = [sum(len({*row.items} - held) == 1 for held in baskets_of(data)) for row in found]
    assert [row.one_short for row in found] == short != []


def test_bundles_are_saved_and_may_be_none(tmp_path):
    found = bk.bundles(loaded(TILL))
    found.write(tmp_path / "bundles.csv")
    assert list(bk.read_itemsets(tmp_path / "bundles.csv")) == list(found)
    assert "No itemset meets" in bk.bundles(loaded(TILL), min_amount=101).why_empty


def test_mistakes_are_refused():
    with pytest.raises(bk.OptionError, match="need revenue"):
        bk.bundles([["tea", "jam"]])
    with pytest.raises(bk.OptionError, match="at least two"):
        bk.bundles(loaded(TILL), max_size=1)
    with pytest.raises(bk.OptionError, match=r"discount=0\.1"):
        bk.bundles(loaded(TILL), discount=10)
    with pytest.raises(bk.DataError, match="no baskets"):
        bk.bundles([])


def test_a_price_has_no_stray_digits_and_a_hopeless_offer_is_explained(caplog):
    found = bk.bundles(loaded([{"tea": "0.1", "jam": "0.2"}]))
    assert found[0].bundle_price == 0.3
    assert "At inf" in found.remarks[0]
    assert str(found).endswith(" inf")
    assert "For no minimums" not in caplog.text


def test_the_command_sorts_the_easiest_offer_first(tmp_path):
    found = bk.bundles(loaded(TILL + [{"tea": 4, "bun": 1}] * 12), min_count=1)
    show(found, tmp_path / "best.csv", "break_even", 1)
    easiest, hardest = sorted(row.break_even for row in found)
    assert bk.read_itemsets(tmp_path / "best.csv")[0].break_even == easiest < hardest
