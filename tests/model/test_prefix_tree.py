import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from basketry.model.lists import offsets_of
from basketry.model.prefix_tree import prefix_tree


@given(st.lists(st.lists(st.integers(0, 3), max_size=4), max_size=8))
def test_it_has_each_prefix_once_and_in_order(lists):
    sizes, values = np.array(list(map(len, lists)), int), [v for own in lists for v in own]
    tree = prefix_tree(offsets_of(sizes), np.array(values, int))
    prefixes = [()]
    for parent, value in zip(tree.parents[1:], tree.values[1:], strict=True):
        prefixes.append((*prefixes[parent], value))
    expected = {(), *(tuple(own[: size + 1]) for own in lists for size in range(len(own)))}
    assert prefixes == sorted(expected, key=lambda prefix: (len(prefix), prefix))
    assert [list(prefixes[end]) for end in tree.ends] == lists
    for node, prefix in enumerate(prefixes):
        children = prefixes[tree.children[node] : tree.children[node + 1]]
        assert children == [other for other in prefixes[1:] if other[:-1] == prefix]
