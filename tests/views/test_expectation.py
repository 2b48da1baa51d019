import pytest

import basketry as bk
from basketry import plot
from tests.shoppers import Shop
from tests.support import TEA_ROOM


@pytest.fixture(scope="module")
def data():
    shop = Shop(0)
    held = shop.draw()
    for first in 0, 4:
        held[:, first + 1] &= ~held[:, first]
        held[:, first + 3] |= shop.after(held[:, first + 2])
    lines = shop.lines(held)
    return bk.load(
        lines.with_columns(name="<b>" + lines["item"].cast(str)),
        label="name",
        **{name: name for name in ("basket", "item", "customer", "time")},
    )


@pytest.mark.parametrize(("verb", "joiner"), [("substitutes", " or "), ("next_visit", " → ")])
def test_each_count_stands_beside_the_expected_one(data, verb, joiner):
    found, draw = getattr(bk, verb)(data), getattr(plot, verb)
    figure = draw(found)
    assert {trace.name: list(trace.x) for trace in figure.data[1:]} == {
        "Expected": [rule.expected_count for rule in found],
        "Seen": [rule.count for rule in found],
    }
    assert [label.text for label in figure.layout.annotations] == [
        f"&lt;b&gt;{rule.antecedent[0]}{joiner}&lt;b&gt;{rule.consequent[0]}" for rule in found
    ]
    assert "the first 1 of 2 pairs" in draw(found, top=1).layout.title.subtitle.text
    with pytest.raises(bk.OptionError, match=f"what bk.{verb} gives"):
        draw(bk.rules(TEA_ROOM, min_count=1))


def test_an_empty_result_gives_its_reason():
    assert (
        "Among 4 baskets" in plot.substitutes(bk.substitutes(TEA_ROOM)).layout.title.subtitle.text
    )
