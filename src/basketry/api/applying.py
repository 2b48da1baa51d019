"""`fires`: rules applied to new rows or baskets."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from basketry.api.loading import load_like
from basketry.api.verb import verb
from basketry.errors import OptionError
from basketry.extras import require
from basketry.mining.firing import firing, over_own_items
from basketry.model.patterns import Itemsets, Rules
from basketry.options.verbs import DataOptions

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_CELL_BYTES = 5  # A column's number, and the True in it.


@verb
def fires(rules: Rules | Itemsets, data: Any, **options: Unpack[DataOptions]) -> "csr_array":
    """Find which rules fire in which baskets.

    The result is a sparse matrix, with a row for each basket and a column for each rule. A cell is
    True if the basket holds the rule's antecedent, or the whole of an itemset. The rules' own
    intervals and hierarchy apply, and a table needs only the columns of the antecedents.

    Args:
        rules: The rules or itemsets to apply.
        data: Whatever `load` takes, or what it returned. The rows are in the order of its `ids`,
            if it has any.

    Examples:
        >>> rules = bk.rules([["tea", "jam"], ["tea", "jam"], ["scone"]], min_count=2)
        >>> [rule.antecedent for rule in rules]
        [['tea'], ['jam']]
        >>> bk.fires(rules, [["tea"], ["scone"], ["jam", "tea"]]).toarray().tolist()
        [[True, False], [False, False], [True, True]]
    """
    if not isinstance(rules, Rules | Itemsets):
        raise OptionError("fires takes rules or itemsets, and then the baskets to apply them to.")
    sparse = require("scipy.sparse", "sklearn")
    antecedents = over_own_items(rules.select_lists(next(iter(rules.sides))).copy())
    baskets = load_like(replace(rules, lists=antecedents), data, options)
    offsets, columns = firing(antecedents, baskets, _CELL_BYTES)
    # With wider offsets than it needs, SciPy would widen the columns too.
    offsets = offsets.astype(sparse.get_index_dtype(maxval=len(columns)))
    shape = len(baskets.lists), len(rules)
    return sparse.csr_array((np.ones(len(columns), bool), columns, offsets), shape)
