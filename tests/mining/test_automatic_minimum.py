from collections import Counter
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from basketry.mining.automatic_minimum import affordable_floor
from tests.support import random_baskets


@given(
    seed=st.integers(0, 9),
    size=st.integers(2, 4),
    floor=st.integers(1, 40),
    most=st.integers(0, 150),
    fineness=st.sampled_from([3, 16]),
    budget=st.sampled_from([1, 5000, 10**9]),
)
def test_the_floor_is_the_first_step_that_leaves_few_enough(
    seed, size, floor, most, fineness, budget
):
    baskets = random_baskets(seed, 300, 14, 6)
    counts = Counter(items for b in baskets for items in combinations(sorted(set(b)), size))
    expected = floor
    while sum(count >= expected for count in counts.values()) > most:
        expected += max(1, expected // fineness)
    assert expected == affordable_floor(
        bk.load(baskets), size, floor, most=most, fineness=fineness, budget=budget
    )
