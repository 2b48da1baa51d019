import math
from collections import Counter
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import basketry as bk
from basketry import plot
from basketry.views.lettering import fitted, markup, visible, width_of, wrapped
from basketry.views.placing import place
from basketry.views.routing import route
from basketry.views.shortlist import Shortlist
from tests.support import TEA_ROOM, random_baskets
from tests.views.samples import plain, subtitle

BASKETS = random_baskets(1, 400, 40, 5)
OF_RULES = [plot.scatter, plot.matrix, plot.network]


@pytest.fixture(scope="module")
def rules():
    return bk.rules(BASKETS, min_count=4)


def count(items, baskets=BASKETS):
    return sum(set(items) <= set(basket) for basket in baskets)


def numbers(text):
    return [int(word) for word in " ".join(plain(text)).replace(",", " ").split()]


def tooltips(figure):
    return [plain(text) for trace in figure.data for text in np.ravel(trace.hovertext or ())]


def test_item_frequencies():
    figure = plot.item_frequencies(BASKETS, top=5)
    counts = Counter(item for basket in BASKETS for item in set(basket))
    shown = [counts[int(label.text)] for label in figure.layout.annotations]
    assert shown == sorted(counts.values(), reverse=True)[:5]
    assert list(figure.data[0].x) == [count / 400 for count in shown]
    assert f"5 of {len(counts)} items" in subtitle(figure)


def test_itemset_counts():
    (line,) = plot.itemset_counts(BASKETS).data
    assert len(line.x) > 3
    assert list(line.y) == [bk.count_itemsets(BASKETS, min_support=x) for x in line.x]


def test_a_small_scatter_has_every_rule(rules):
    figure = plot.scatter(rules.head(50))
    (dots,) = figure.data
    assert sorted(zip(dots.x, dots.y, strict=True)) == sorted(
        (r.support, r.confidence) for r in rules.head(50)
    )
    assert np.allclose(np.exp(dots.marker.color), sorted(r.lift for r in rules.head(50)), 1e-3)
    assert "Showing all 50 rules" in subtitle(figure)


@pytest.mark.parametrize("top", [1, 7, 200])
def test_a_thinned_scatter_says_so_and_keeps_the_highest_lift(rules, top):
    figure = plot.scatter(rules, top=top)
    (dots,) = figure.data
    assert top / 4 < len(dots.x) <= top
    assert f"Showing {len(dots.x)} of {len(rules):,} rules" in subtitle(figure)
    assert math.exp(dots.marker.color[-1]) == pytest.approx(max(r.lift for r in rules), 1e-3)


def test_a_cell_of_the_matrix_is_empty_only_where_there_is_no_rule(rules):
    figure = plot.matrix(rules, top=12)
    lifts = {(tuple(r.antecedent), tuple(r.consequent)): r.lift for r in rules}
    lefts, rights = (
        [tuple(numbers(t)) for t in figure.layout[a].ticktext] for a in ("yaxis", "xaxis")
    )
    assert len(lefts) == 12
    for left, row in zip(lefts, figure.data[1].z, strict=True):
        shown = [0 if z is None else math.exp(z) for z in row]
        assert shown == pytest.approx([lifts.get((left, right), 0) for right in rights], 1e-3)


def lines_of(network):
    """Each from its item to its rule."""
    points, lines = list(zip(network.data[0].x, network.data[0].y, strict=True)), [[None]]
    for start, end in zip(points[::3], points[1::3], strict=True):
        if lines[-1][-1] != start:
            lines.append([start])
        lines[-1].append(end)
    return lines[1:]


def touched(line, centres, sizes):
    """The boxes that some pixel of a line is within two pixels of."""
    pixels = np.concatenate(
        [np.linspace(a, b, int(math.dist(a, b)) + 2) for a, b in pairwise(line)]
    )
    return set(np.flatnonzero((abs(pixels[:, None] - centres) < sizes / 2 + 2).all(2).any(0)))


@pytest.mark.parametrize("width", [300, 800])
def test_no_line_passes_behind_an_item(width):
    figure = plot.network(bk.rules([list("abcde")], min_count=1, max_size=2), width=width)
    centres = np.array([(box.x, box.y) for box in figure.layout.annotations])
    lines = lines_of(figure)
    assert len(lines) == 40 and max(map(len, lines)) > 2
    assert all(len(touched(line, centres, np.array([14, 22]))) == 1 for line in lines)
    # An arrow follows the last leg of its line.
    heads = figure.data[1]
    assert set(zip(heads.x[::3], heads.y[::3], strict=True)) <= {line[1] for line in lines}


def test_the_network_joins_each_rule_to_its_items(rules):
    figure = plot.network(rules, top=12, by="lift")
    _, _, dots, _ = figure.data
    item_at = {(round(a.x, 1), round(a.y, 1)): int(a.text) for a in figure.layout.annotations}
    joined = [(line[0], line[-1]) for line in lines_of(figure)]
    for x, y, text in zip(dots.x, dots.y, dots.hovertext, strict=True):
        left, right, *_ = plain(text)
        items = [item_at[item] for item, dot in joined if math.dist(dot, (x, y)) < 1]
        assert sorted(items) == sorted(numbers(left) + numbers(right[1:]))
    assert f"12 of {len(rules):,} rules: the strongest by lift" in subtitle(figure)


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.integers(0, 14), st.integers(15, 29)), min_size=1),
    st.sampled_from([300, 900]),
)
def test_no_box_overlaps_another_or_a_line_between_others(pairs, width):
    nodes, edges = np.unique(pairs, return_inverse=True)
    sizes = np.random.default_rng(len(pairs)).uniform(10, [120, 70], (len(nodes), 2))
    centres, height = place(sizes, edges, width)
    assert (centres - sizes / 2 >= 0).all() and (centres + sizes / 2 <= [width, height]).all()
    for a, b in combinations(range(len(nodes)), 2):
        assert (abs(centres[a] - centres[b]) >= (sizes[a] + sizes[b]) / 2).any()
    for edge, line in zip(edges, route(edges, centres, sizes, width), strict=True):
        assert (line[[0, -1]] == centres[edge]).all() and touched(line, centres, sizes) == set(edge)
        assert (line >= 0).all() and (line[:, 0] <= width).all()


@pytest.mark.parametrize("width", [300, 900])
def test_lines_find_their_way_through_a_crowd(width):
    dice = np.random.default_rng(0)
    sizes = np.concatenate([dice.uniform(20, [120, 70], (8, 2)), np.full((90, 2), 20)])
    edges = np.array([(item, dot) for dot in range(8, 98) for item in dice.permutation(8)[:3]])
    centres, _ = place(sizes, edges, width)
    for edge, line in zip(edges, route(edges, centres, sizes, width), strict=True):
        assert touched(line, centres, sizes) == set(edge)


def test_groups_are_the_planted_ones():
    dice = np.random.default_rng(2)
    baskets = [
        [f"{trip}{item}" for item in range(4) if dice.random() < 0.7] + [f"noise{dice.integers(9)}"]
        for trip in dice.choice(list("abc"), 900)
    ]
    shortlist = Shortlist(bk.discover(baskets))
    groups = sorted(sorted(shortlist.names[item] for item in group) for group in shortlist.groups)
    assert groups == [[f"{trip}{item}" for item in range(4)] for trip in "abc"]


def shaded(figure):
    """For each node, whether the outline of the grey region passes to the left of it."""
    region, nodes = figure.data[0], figure.data[3]
    sides = list(zip(region.x[1:-1:2], region.y[1:-1:2], region.y[2:-1:2], strict=True))
    return [
        any(edge < x and top < y < bottom for edge, top, bottom in sides)
        for x, y in zip(nodes.x, nodes.y, strict=True)
    ]


def test_the_border_parts_frequent_itemsets_from_the_others():
    items = max(bk.itemsets(BASKETS, min_count=5, min_size=5), key=lambda s: s.count).items[:4]
    least = sorted(count(pair) for pair in combinations(items, 2))[2]
    figure = plot.itemset_lattice(BASKETS, items, min_count=least)
    sets = [set(numbers(first.strip("{}"))) for first, _ in tooltips(figure)]
    assert len(sets) == 15
    assert shaded(figure) == [count(s) < least for s in sets]
    for items, (_, verdict) in zip(sets, tooltips(figure), strict=True):
        if count(items) >= least:
            status = "frequent" if any(s > items and count(s) >= least for s in sets) else "maximal"
        else:
            status = "pruned" if any(s < items and count(s) < least for s in sets) else "infrequent"
        assert verdict.startswith(f"{status}: {count(items)} basket")


def test_the_pruned_region_holds_the_pruned_rules():
    baskets = ["abcd"] * 3 + ["abc"] * 9 + ["ab", "d", "cd"]
    baskets = list(map(list, baskets))
    figure = plot.rule_lattice(baskets, "a, b, c, d", min_confidence=0.7)
    statuses = {
        f"⇒ {{{', '.join(right)}}}": status
        for right, status in bk.lattice(baskets, "a, b, c, d", min_confidence=0.7)
        .rules["consequent", "status"]
        .rows()
    }
    assert len(set(statuses.values())) == 3 and len(tooltips(figure)) == 14
    assert all(verdict.startswith(statuses[right]) for _, right, verdict, *_ in tooltips(figure))
    assert shaded(figure) == [statuses[right] == "pruned" for _, right, *_ in tooltips(figure)]


def test_large_lattices_are_thinned_and_say_so():
    items = list("abcdefgh")
    assert " of 254: " in subtitle(plot.rule_lattice([items], items))
    assert " of 255: " in subtitle(plot.itemset_lattice([items], items, min_count=1))
    assert "the 5 commonest of 8 items" in subtitle(plot.itemset_lattice([items], min_count=1))


@pytest.mark.parametrize("draw", OF_RULES)
def test_an_empty_result_gives_its_reason(draw):
    assert "Nothing is frequent" in subtitle(draw(bk.rules(TEA_ROOM, min_count=9)))


@pytest.mark.parametrize("draw", OF_RULES)
@pytest.mark.parametrize(
    "others", [[["tea"], ["jam"], ["scone"]], [["tea", "jam"], ["scone"]], [["bun"]]]
)
def test_rules_that_no_basket_holds(draw, others):
    figure = draw(bk.recount(bk.rules(TEA_ROOM, min_count=1), others))
    assert subtitle(figure) and "nan" not in str(tooltips(figure))


def test_baskets_with_no_items():
    assert "no items" in subtitle(plot.item_frequencies([[], []]))
    assert "no items" in subtitle(plot.itemset_lattice([[], []], min_count=1))
    assert "No support" in subtitle(plot.itemset_counts([[], []]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda rules: plot.scatter(TEA_ROOM), "takes rules"),
        (lambda rules: plot.item_frequencies(rules), "takes baskets"),
        (lambda rules: plot.network(rules, top=5000), "top must be from 1 to 200"),
        (lambda rules: plot.matrix(rules, width=10), "width must be from 300"),
        (lambda rules: plot.matrix(rules, by="luck"), "no column 'luck'"),
        (lambda rules: plot.itemset_lattice(TEA_ROOM), "min_support"),
        (lambda rules: plot.itemset_lattice(BASKETS, range(13), min_count=1), "from 1 to 12 items"),
    ],
)
def test_mistakes(rules, call, message):
    with pytest.raises(bk.OptionError, match=message):
        call(rules)


@given(st.text(max_size=300), st.integers(60, 300), st.integers(1, 4))
def test_text_is_wrapped_whole_and_fitted_into_its_room(text, width, most_lines):
    lines = wrapped(text, width)
    assert "".join(lines).replace(" ", "") == visible(text).replace(" ", "")
    assert width_of(*lines) <= width + 1e-6
    assert len(fitted(text, width, most_lines)) <= most_lines
    assert not set(markup(*lines).replace("<br>", "")) & set("<>$\n")
