"""What keeps a call on a few baskets cheap, and that it changes no answer."""

from unittest import mock

import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import basketry as bk
from basketry.runtime.context import using
from basketry.runtime.threads import ThreadPool
from tests.support import random_baskets

_PARTS = [*"aAb1. \n\t,é\uff41", ".0", "NA", "nan", "e\u0301"]
items = st.none() | st.lists(st.sampled_from(_PARTS), max_size=3).map("".join)


def loaded(source):
    try:
        data = bk.load(source)
    except bk.BasketryError as error:
        return str(error)
    return data.to_polars().rows(), data.notes


@example([["1.0", "1", "NA", "a.", "a"], ["\uff41"]], False)
@example([["nan", "B"], ["1.0", "b"], ["1", "a\nb"]], True)
@given(st.lists(st.lists(items, max_size=3), max_size=6), st.booleans())
def test_a_glance_at_few_texts_misses_nothing_that_a_query_finds(baskets, as_lines):
    lines = [(basket[0], item) for basket in baskets for item in basket]
    schema = {"order_id": pl.String, "item": pl.String}
    source = pl.DataFrame(lines, schema, orient="row") if as_lines else baskets
    at_a_glance = loaded(source)
    with mock.patch("basketry.model.glance._FEW_TEXTS", -1):
        assert loaded(source) == at_a_glance


@pytest.mark.parametrize(
    "call",
    [
        lambda baskets: bk.rules(baskets, min_count=2, min_confidence=0.5),
        lambda baskets: bk.itemsets(baskets, min_count=2, kind="closed"),
        bk.rules,
    ],
)
def test_a_few_baskets_wake_no_thread(call):
    baskets = [basket[:4] for basket in random_baskets(1, 40, 15, 4)]
    with using(threads=8), mock.patch.object(ThreadPool, "start", side_effect=AssertionError):
        assert call(baskets).to_polars().height


def test_options_are_remembered_only_if_they_cannot_change():
    baskets, unwanted = [["tea", "jam"], ["tea", "ham"]], ["jam"]
    assert len(bk.itemsets(baskets, min_count=1, exclude=unwanted)) == 3
    unwanted.append("ham")
    assert len(bk.itemsets(baskets, min_count=1, exclude=unwanted)) == 1
    assert len(bk.itemsets(baskets, min_count=1, exclude=iter(unwanted))) == 1
    assert len(bk.itemsets(baskets, min_count=1)) == 5
    with pytest.raises(bk.OptionError):
        bk.itemsets(baskets, min_count=True)
