"""The verbs that mine and count."""

from typing import Any, Unpack

from basketry.api.jobs import basket_job, rule_job
from basketry.api.loading import load_like
from basketry.api.verb import verb
from basketry.errors import OptionError
from basketry.feedback import first_few, notice, plural
from basketry.mining.amounts import with_amounts
from basketry.mining.counting import absent_items, matched, recounted, with_counts
from basketry.mining.sequences.counting import counts_in_sequences
from basketry.model.patterns import Itemsets, Mined, Rules, Sequences
from basketry.model.sequences import by_sequence
from basketry.options.verbs import DataOptions, ItemsetOptions, RuleOptions


@verb
def itemsets(data: Any, **options: Unpack[ItemsetOptions]) -> Itemsets:
    """Find every set of items that is in enough baskets, or that brings in enough money.

    Thresholds are inclusive. With `amount=`, each set has the `amount` of its items over the
    baskets that hold them all.

    Args:
        data: Whatever `load` takes, or what it returned. `load`'s options apply too.

    Examples:
        >>> baskets = [["tea", "jam"], ["tea", "jam", "scone"], ["tea"], ["scone"]]
        >>> bk.itemsets(baskets, min_count=2)
        4 itemsets from 4 baskets (min_count=2)
        items     count  support
        ────────────────────────
        tea           3     0.75
        jam           2      0.5
        jam, tea      2      0.5
        scone         2      0.5

        Which sets bring in the most?

        >>> bk.itemsets(bk.examples.orders(), amount="Quantity * Price", top=2, by="amount")
        2 itemsets from 6,121 baskets (...)
        items               count   lift  all_confidence    amount  top_basket_share
        ────────────────────────────────────────────────────────────────────────────
        sleeping bag, tent     75  45.01           0.735  9,600.00                1%
        doormat, umbrella      98   9.30           0.383  2,782.50                2%
    """
    with basket_job(data, options) as job:
        return job.itemsets()


@verb
def count_itemsets(data: Any, **options: Unpack[ItemsetOptions]) -> int:
    """Count exactly the itemsets that `itemsets` would give. The default search stores none.

    Args:
        data: Whatever `load` takes, or what it returned. `load`'s options apply too.

    Examples:
        >>> bk.count_itemsets(bk.examples.orders(), min_count=10)
        982
    """
    with basket_job(data, options) as job:
        return job.count_itemsets()


@verb
def rules(source: Any = None, /, *, data: Any = None, **options: Unpack[RuleOptions]) -> Rules:
    """Find every rule "antecedent ⇒ consequent" that meets the thresholds.

    A rule splits a frequent itemset in two. Its support, count and size are those of both sides
    together. To get only the rules that stand out from chance, use `discover`.

    Args:
        source: Baskets, as for `itemsets`. It may also be itemsets or the file that they were
            saved in, and those are then the ones that are split.
        data: With itemsets that lack some of their subsets, the baskets to count those in.
        top: Only this many of the best rules. With neither this nor a minimum support or count,
            you get the best 100, with each mirrored pair once.

    Examples:
        >>> bk.rules(bk.examples.orders(), min_count=50, min_confidence=0.75, max_size=2)
        1 rule from 6,121 baskets (min_count=50, max_size=2, min_confidence=0.75)
        antecedent  consequent    count  support  confidence   lift
        ───────────────────────────────────────────────────────────
        tent        sleeping bag     75   0.0123       0.750  45.01

        In a table, which rows have a high income?

        >>> bk.rules(bk.examples.table(), layout="table", consequent="income=high", top=2)
        2 rules from 2,000 baskets (...)
        antecedent               consequent   count  support  confidence  lift
        ──────────────────────────────────────────────────────────────────────
        age=30..44, married=yes  income=high    275    0.138       0.905  2.95
        degree=yes, hours>=45    income=high    261    0.131       0.922  3.01
    """
    with rule_job(source, data, options) as job:
        return job.rules()


@verb
def count_rules(source: Any, /, *, data: Any = None, **options: Unpack[RuleOptions]) -> int:
    """Count exactly the rules that `rules` would give. Only the itemsets need to fit in memory.

    Args:
        source: Baskets or itemsets, as for `rules`.
        data: With itemsets that lack some of their subsets, the baskets to count those in.

    Examples:
        >>> bk.count_rules(bk.examples.orders(), min_count=10, min_confidence=0.5)
        96
    """
    with rule_job(source, data, options) as job:
        return job.count_rules()


@verb
def recount(result: Mined, data: Any, **options: Unpack[DataOptions]) -> Mined:
    """Count the same rules, itemsets or patterns, row for row, in other baskets.

    No threshold applies, so a count may be zero. The result's own intervals, hierarchy and
    limits on gaps apply.

    Args:
        result: The rows to count.
        data: Whatever `load` takes, or what it returned. `load`'s options apply too.

    Examples:
        >>> monday = [["tea", "jam"], ["tea", "jam"], ["tea"], ["scone"]]
        >>> tuesday = [["tea", "jam"], ["jam"], ["jam", "scone"], ["tea"]]
        >>> rules = bk.rules(monday, min_count=2, min_confidence=1)
        >>> rules[0].confidence, bk.recount(rules, tuesday)[0].confidence
        (1.0, 0.3333333333333333)
    """
    if not isinstance(result, Itemsets | Rules | Sequences):
        raise OptionError(
            "recount takes rules or itemsets or patterns, and then the baskets to count them in."
        )
    baskets, codes = matched(load_like(result, data, options), result.lists.table)
    if result.in_sequences:
        baskets = by_sequence(baskets)
        counted = with_counts(result, baskets, counts_in_sequences(result, baskets, codes))
    else:
        counted = with_amounts(recounted(result, baskets), baskets)
    lacking = absent_items(result, baskets, codes)
    if len(lacking):
        notice(
            f"These baskets never hold {plural(len(lacking), 'item')} of the {result.NOUN}s: "
            f"{first_few(map(repr, lacking), len(lacking))}. For categories or ranges, pass "
            "hierarchy= or value=."
        )
    return counted
