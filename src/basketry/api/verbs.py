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
    """Every set of items that is in enough baskets, or brings in enough. Thresholds are inclusive.

    With `amount=`, each set has the `amount` of its items over the baskets that hold them all.

    Args:
        data: Whatever `load` takes, or what it returned. `load`'s options apply too.
    """
    with basket_job(data, options) as job:
        return job.itemsets()


@verb
def count_itemsets(data: Any, **options: Unpack[ItemsetOptions]) -> int:
    """The exact number of itemsets that `itemsets` would give. The default search stores none."""
    with basket_job(data, options) as job:
        return job.count_itemsets()


@verb
def rules(source: Any = None, /, *, data: Any = None, **options: Unpack[RuleOptions]) -> Rules:
    """Every split of a frequent itemset into "antecedent ⇒ consequent" that meets the thresholds.

    Support, count and size are those of both sides together.

    Args:
        source: Baskets, as for `itemsets`. Or itemsets or the file that they were saved in,
            which are then the ones that are split.
        data: With itemsets that lack some of their subsets, the baskets to count those in.
        top: Only this many of the best rules. With neither this nor a minimum support or count,
            the best 100, with each mirrored pair once.
    """
    with rule_job(source, data, options) as job:
        return job.rules()


@verb
def count_rules(source: Any, /, *, data: Any = None, **options: Unpack[RuleOptions]) -> int:
    """The exact number of rules that `rules` would give. Only the itemsets need to fit."""
    with rule_job(source, data, options) as job:
        return job.count_rules()


@verb
def recount(result: Mined, data: Any, **options: Unpack[DataOptions]) -> Mined:
    """The same rules, itemsets or patterns, row for row, with their counts in other baskets.

    No threshold applies, so a count may be zero. The result's own intervals, hierarchy and
    limits on gaps apply.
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
