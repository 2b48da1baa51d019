"""The verbs that mine and count."""

from typing import Any, Unpack

from basketry.api.jobs import Algorithm, basket_job, rule_job
from basketry.api.loading import load_like
from basketry.errors import OptionError
from basketry.feedback import first_few, notice, plural
from basketry.mining.counting import absent_items, matched, recounted
from basketry.model.patterns import Itemsets, Mined, Rules
from basketry.options.reading import LoadOptions
from basketry.options.thresholds import Items, Kind, Ranking
from basketry.runtime.threads import Crew


def count_itemsets(
    data: Any,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    containing: Items | None = None,
    top: int | None = None,
    kind: Kind | None = None,
    algorithm: Algorithm | None = None,
    max_memory: int | str | None = None,
    threads: int | None = None,
    **options: Unpack[LoadOptions],
) -> int:
    """The exact number of itemsets that `itemsets` would give. The default search stores none."""
    with basket_job(locals()) as job:
        return job.count_itemsets()


def itemsets(
    data: Any,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    containing: Items | None = None,
    top: int | None = None,
    kind: Kind | None = None,
    algorithm: Algorithm | None = None,
    max_memory: int | str | None = None,
    threads: int | None = None,
    **options: Unpack[LoadOptions],
) -> Itemsets:
    """Every set of items that is in enough baskets. All thresholds are inclusive.

    Args:
        data: Whatever `load` takes, or what it returned. `load`'s options apply too.
        min_support: The least fraction of baskets, in (0, 1]. Give this or `min_count`.
        min_count: The least number of baskets.
        min_size: The fewest items in a set.
        max_size: The most items in a set.
        containing: Items that every set must have.
        top: Only this many of the commonest sets. No minimum is then needed.
        kind: "all"; "closed" for the sets that have no superset with the same count; or
            "maximal" for those that have no frequent superset. Size limits apply afterwards.
        algorithm: "auto", which is the fastest, and mines a file in pieces if it does not fit;
            "apriori", "fpgrowth" or "brute"; or in pieces, "partition" or "sampling".
        max_memory: The most for the result, and for the baskets of a file. Bytes, or text such as
            "2GB". The default is half of what this process may use.
        threads: How many to use. The default is one for each core.
    """
    with basket_job(locals()) as job:
        return job.itemsets()


def rules(
    source: Any = None,
    /,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    min_confidence: float | None = None,
    min_lift: float | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    max_antecedent: int | None = None,
    max_consequent: int | None = None,
    antecedent: Items | None = None,
    consequent: Items | None = None,
    containing: Items | None = None,
    top: int | None = None,
    by: Ranking | None = None,
    kind: Kind | None = None,
    algorithm: Algorithm | None = None,
    max_memory: int | str | None = None,
    threads: int | None = None,
    data: Any = None,
    **options: Unpack[LoadOptions],
) -> Rules:
    """Every split of a frequent itemset into "antecedent ⇒ consequent" that meets the thresholds.

    It takes the options of `itemsets`, where support, count and size are those of both sides
    together, and these:

    Args:
        source: Baskets, as for `itemsets`. Or itemsets, which are then the ones that are split.
        min_confidence: The least share of the antecedent's baskets that hold the consequent too.
        min_lift: The least ratio of that share to the consequent's share of all baskets.
        max_antecedent: The most items on the left.
        max_consequent: The most items on the right.
        antecedent: The items that may be on the left.
        consequent: The items that may be on the right.
        top: Only this many of the best rules. With neither this nor a minimum support or count,
            the best 100, with each mirrored pair once.
        by: What `top` ranks by: "leverage", which is the default, "support", "confidence" or
            "lift". The last two get a `min_count` if you give no minimum.
        data: With itemsets that lack some of their subsets, the baskets to count those in.
    """
    with rule_job(locals()) as job:
        return job.rules()


def count_rules(source: Any, /, **options: Any) -> int:
    """The exact number of rules that `rules` would give. Only the itemsets need to fit."""
    with rule_job({"source": source, **options}) as job:
        return job.count_rules()


def recount(
    result: Mined, data: Any, *, threads: int | None = None, **options: Unpack[LoadOptions]
) -> Mined:
    """The same rules or itemsets, row for row, with their counts and measures in other baskets.

    No threshold applies, so a count may be zero. The result's own intervals and hierarchy apply.
    """
    if not isinstance(result, Itemsets | Rules):
        raise OptionError("recount takes rules or itemsets, and then the baskets to count them in.")
    baskets = load_like(result, data, threads, options)
    with Crew(threads) as crew:
        baskets, codes = matched(baskets, result.lists.table, crew)
        counted = recounted(result, baskets, crew)
    lacking = absent_items(result, baskets, codes)
    if len(lacking):
        notice(
            f"These baskets never hold {plural(len(lacking), 'item')} of the {result.NOUN}s: "
            f"{first_few(map(repr, lacking), len(lacking))}. For categories or ranges, pass "
            "hierarchy= or value=."
        )
    return counted
