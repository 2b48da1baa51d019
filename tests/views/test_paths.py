"""The plot of the main paths."""

import pytest

import basketry as bk
from basketry import plot
from tests.views.samples import plain, subtitle

SESSIONS = [["a", "b", "c"]] * 3 + [["a", "<b>$d$"]] * 2 + [["a", "b"], list("efghi")]


def found(**options):
    return bk.sequences(SESSIONS, layout="sequences", max_gap=1, **options)


def boxes(figure):
    return {" ".join(plain(box.text)): (box.x, box.y) for box in figure.layout.annotations}


def test_paths_that_begin_alike_share_their_steps():
    shown = boxes(plot.paths(found(min_count=2, starts_with="a")))
    first, second, third, other = map(shown.pop, ["a (6)", "b (4)", "c (3)", "<b>$d$ (2)"])
    assert not shown
    assert first[0] < second[0] == other[0] < third[0]
    assert second[1] == third[1] < first[1] < other[1]


def test_a_step_that_the_result_lacks_has_no_count():
    assert boxes(plot.paths(found(min_count=2, min_size=3))).keys() == {"a", "b", "c (3)"}


def test_it_says_what_it_leaves_out():
    figure = plot.paths(found(min_count=1), top=1, width=400)
    assert boxes(figure).keys() == {"a (6)", "b (4)"}
    assert "Showing 1 of 14 patterns" in subtitle(figure)
    assert "1 with more than 4 elements" in subtitle(figure)
    assert "No pattern has two elements" in subtitle(plot.paths(found(min_count=5)))
    with pytest.raises(bk.OptionError, match="takes the patterns"):
        plot.paths(bk.rules(SESSIONS, min_count=2))
