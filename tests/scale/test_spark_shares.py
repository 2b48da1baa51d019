"""The rule by which pieces propose candidates. It needs no Spark."""

from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from basketry.model.lists import ItemLists
from basketry.runtime.context import using
from basketry.scale.shares import cover, propose, share, shares
from tests import naive
from tests.support import small_baskets

piece_sizes = st.lists(st.integers(0, 10) | st.integers(0, 10**12), min_size=1, max_size=9)


def proposed(baskets, count, budget):
    data = bk.load(baskets)
    with using(threads=1):
        sets, reached = propose(data, count, None, budget)
    lists = ItemLists(data.table, sets.offsets, sets.items).as_column().to_list()
    return {tuple(data.items.gather(codes)) for codes in lists}, reached


@given(st.integers(1, 50) | st.integers(1, 10**12), piece_sizes)
def test_shares_use_up_the_allowance_and_no_more(min_count, sizes):
    counts = shares(min_count, sizes)
    assert min(counts) >= 1
    assert sum(counts) - len(counts) == min_count - 1
    assert cover(min_count, counts)
    assert not cover(min_count, [counts[0] + 1, *counts[1:]])
    assert cover(min_count, [share(min_count, size, sum(sizes), len(sizes)) for size in sizes])


def test_a_tiny_piece_proposes_nothing():
    *large, tiny = shares(1000, [100_000, 100_000, 3])
    assert tiny > 3
    assert min(large) > 480


def test_the_others_make_up_for_a_fixed_piece():
    assert shares(101, [50, 50, 50], {1: 61}) == [21, 61, 21]
    assert shares(101, [50, 50, 50], {0: 42, 1: 61}) is None


@given(st.lists(small_baskets, min_size=1, max_size=4), st.integers(1, 12))
def test_some_piece_proposes_each_frequent_set(pieces, min_count):
    counts = shares(min_count, list(map(len, pieces)))
    found = [proposed(piece, count, 10**6)[0] for piece, count in zip(pieces, counts, strict=True)]
    everything = [basket for piece in pieces for basket in piece]
    assert set(naive.frequent(everything, min_count)) <= set().union(*found)


def test_a_piece_that_would_explode_goes_to_the_lowest_count_that_fits():
    baskets = [list(range(50))] * 7 + [[1, 2]] * 30
    assert proposed(baskets, 2, 10**6) == ({(1,), (2,), (1, 2)}, 8)
    assert proposed(baskets, 2, 1) == (set(), 38)
