"""The definitions, written as simply as possible. Nothing here comes from the package."""

import math
from fractions import Fraction
from itertools import combinations, product


def count(baskets, items):
    return sum(set(items) <= set(basket) for basket in baskets)


def frequent(baskets, min_count=None, min_support=None):
    """Each frequent itemset, as a sorted tuple, with its count."""
    item_rows = {}  # For each item, a bit for each basket that holds it.
    for at, basket in enumerate(baskets):
        for item in basket:
            item_rows[item] = item_rows.get(item, 0) | 1 << at

    def extend(items, rows, later):
        for at, item in enumerate(later):
            both = rows & item_rows[item]
            if (
                both.bit_count() >= min_count
                if min_count
                else both.bit_count() / len(baskets) >= min_support
            ):
                yield (*items, item), both.bit_count()
                yield from extend((*items, item), both, later[at + 1 :])

    return dict(extend((), -1, sorted(item_rows)))


def itemsets(baskets, kind="all", min_size=1, max_size=None, **threshold):
    return of_kind(frequent(baskets, **threshold), kind, min_size, max_size)


def generators(baskets, min_size=1, max_size=None, **threshold):
    counts = frequent(baskets, **threshold)
    return {
        items: n
        for items, n in of_kind(counts, "all", min_size, max_size).items()
        if all(
            counts.get(subset, len(baskets)) > n for subset in combinations(items, len(items) - 1)
        )
    }


def of_kind(counts, kind, min_size=1, max_size=None):
    outdone = {
        subset
        for items, n in counts.items()
        for subset in combinations(items, len(items) - 1)
        if subset and (kind == "maximal" or (kind == "closed" and counts[subset] == n))
    }
    return {
        s: n
        for s, n in counts.items()
        if s not in outdone and min_size <= len(s) <= (max_size or math.inf)
    }


def by_amount(baskets):
    """Each itemset's amount in each basket that holds it. A basket maps its items to amounts."""
    found = {}
    for basket in baskets:
        for size in range(1, len(basket) + 1):
            for items in combinations(sorted(basket), size):
                found.setdefault(items, []).append(sum(basket[item] for item in items))
    return found


def splits(items):
    for size in range(1, len(items)):
        for right in combinations(items, size):
            yield tuple(item for item in items if item not in right), right


def rules(
    baskets, min_confidence=0, min_lift=0, max_antecedent=None, max_consequent=None, **options
):
    """Each rule, as (antecedent, consequent), with its three counts."""
    counts = frequent(baskets, options.get("min_count"), options.get("min_support"))
    return {
        (left, right): (both, counts[left], counts[right])
        for items, both in itemsets(baskets, **options).items()
        for left, right in splits(items)
        if both / counts[left] >= min_confidence
        and both * len(baskets) / (counts[left] * counts[right]) >= min_lift
        and len(left) <= (max_antecedent or math.inf)
        and len(right) <= (max_consequent or math.inf)
    }


def parts(items):
    return [part for size in range(len(items) + 1) for part in combinations(items, size)]


def productive(baskets, rules):
    """Those whose lift is higher than with any of their items left out. An empty side gives 1."""
    counts = frequent(baskets, 1) | {(): len(baskets)}
    return productive_by(
        lambda left, right: Fraction(
            counts[tuple(sorted(left + right))] * len(baskets), counts[left] * counts[right]
        ),
        rules,
    )


def productive_by(lift, rules):
    return {
        rule: counts
        for rule, counts in rules.items()
        if all(lift(*part) < lift(*rule) for part in product(*map(parts, rule)) if part != rule)
    }


def minimal(baskets, rules):
    """Those that no rule with the same counts beats, with less on the left or more in all."""
    counts = frequent(baskets, 1) | {(): len(baskets)}
    items = {item for basket in baskets for item in basket}
    return {
        (left, right): found
        for (left, right), found in rules.items()
        if all(counts[part] > counts[left] for part in parts(left)[:-1])
        and all(
            counts.get(tuple(sorted([*left, *right, item]))) != found[0]
            for item in items - {*left, *right}
        )
    }


def measures(both, left, right, n):
    def over(top, bottom):
        return top / bottom if bottom else math.inf if top else math.nan

    p, a, c = Fraction(both, n), Fraction(left, n), Fraction(right, n)
    exact = {
        "support": p,
        "confidence": p / a,
        "lift": p / a / c,
        "leverage": p - a * c,
        "conviction": over(1 - c, 1 - p / a),
        "jaccard": p / (a + c - p),
        "kulczynski": (p / a + p / c) / 2,
        "certainty": over(p / a - c, 1 - c),
        "zhangs_metric": over(p - a * c, max(p * (1 - a), a * (c - p))),
    }
    return {name: float(value) for name, value in exact.items()}
