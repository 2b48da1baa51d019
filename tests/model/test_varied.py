import pytest

import basketry as bk


@pytest.mark.parametrize("option", ["consequent", "antecedent", "containing"])
def test_the_item_that_was_asked_about_is_shown_any_number_of_times(option):
    rules = bk.rules([[other, "tea"] for other in "abcde"], min_count=1, **{option: "tea"})
    assert len(rules.varied()) == len(rules) >= 5


def test_any_other_item_is_shown_twice():
    assert len(bk.rules([[other, "tea"] for other in "abcde"], min_count=1).varied()) == 2
