"""The steps that `substitutes` and `next_visit` share, against their definitions."""

from itertools import pairwise, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from basketry.kernels.stats.habits import LEAST_COUNT, Partners
from basketry.kernels.stats.histories import CLASS, fit_chances
from basketry.model.items import ItemTable
from basketry.model.lists import CODE, ItemLists, offsets_of
from basketry.model.sequence_database import SequenceDatabase
from basketry.stats.circumstances import Circumstances
from basketry.stats.habits import Pairs, poisson_p

ITEMS, COPIES = 4, 12
customers = st.lists(
    st.lists(st.sets(st.integers(0, ITEMS - 1), min_size=1), min_size=2, max_size=4), max_size=5
)


def visits_of(histories):
    visits = [sorted(visit) for history in histories for visit in history]
    codes = np.array([item for visit in visits for item in visit], CODE)
    offsets, starts = (offsets_of(np.array(list(map(len, x)), int)) for x in (visits, histories))
    return SequenceDatabase(ItemLists(ItemTable.of_size(ITEMS), offsets, codes), starts)


def seen_and_expected(history, a, b, lag):
    """Expected over every order of the visits, or of one item's purchases among them."""
    if lag:
        orders = map(pairwise, permutations(history))
    else:
        orders = (zip(history, order, strict=True) for order in permutations(history))
    counts = [sum(a in one and b in other for one, other in order) for order in orders]
    return counts[0], np.mean(counts)


@pytest.mark.parametrize("lag", [0, 1])
@settings(max_examples=60)
@given(customers)
def test_expected_counts_are_the_mean_over_all_orders(lag, histories):
    wanted = {}
    for a, b in permutations(range(ITEMS), 2):
        totals = (np.array(seen_and_expected(history, a, b, lag)) for history in histories)
        count, expected = (COPIES * sum(totals, np.zeros(2))).round(9)
        if count >= LEAST_COUNT and count > expected if lag else count < expected >= LEAST_COUNT:
            wanted[a, b] = count, pytest.approx(expected)
    visits = visits_of(histories * COPIES)
    pairs = Pairs.of(visits, 1)
    every = np.ones(len(pairs), bool)
    found, _ = pairs.screened(every, Partners(np.full(len(pairs), len(pairs)), every, lag), 1e9)
    rows = pairs.coded(found).drop("p_value").rows()
    assert {(a, b): (n, mean) for a, b, n, mean in rows if abs(n - mean) > 1e-9} == wanted

    closer = Circumstances(pairs.habits, visits).tested(found, lag)
    assert (closer["p_value"] >= found["p_value"] * (1 - 1e-9)).all()
    for a, b, buyers in pairs.coded(closer)["left", "right", "customers"].rows():
        counts = (seen_and_expected(history, a, b, lag)[1 - lag] for history in histories)
        assert buyers == COPIES * sum(count > 0 for count in counts)


@pytest.mark.parametrize(("count", "mean"), [(0, 7.5), (3, 4), (31, 101), (9000, 10_000)])
def test_the_lower_tail_is_poissons(count, mean):
    assert poisson_p([count], [mean], 0)[0] == pytest.approx(
        stats.poisson.cdf(count, mean), abs=0, rel=1e-9
    )


def test_fitted_chances_add_up_to_the_purchases_in_every_class():
    dice = np.random.default_rng(0)
    classes = dice.integers(5, size=(3, 4000), dtype=np.uint32)
    held = (dice.random(4000) < classes[0] * (classes[1] + 1) / 20).astype(np.uint8)
    chances = np.full(4000, held.mean())
    fit_chances(held, classes, np.zeros((3, 5), CLASS), chances)
    for own in classes:
        assert np.bincount(own, chances) == pytest.approx(np.bincount(own, held), rel=0.01)
