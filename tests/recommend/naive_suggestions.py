"""Suggestions by their definitions."""

import math


def suggest(rules, popular, cart, k):
    """Scan every rule. `popular` has the count and n of each item that may be suggested."""
    cart, ranked = set(cart), []
    for left, (item,), count, base, right, n, *_ in rules:
        if cart.issuperset(left) and item not in cart:
            score = (count + 20 * (right / n)) / (base + 20)
            ranked.append(((0, -score, -count, len(left), left, item), count, base))
    for item, (count, n) in popular.items():
        if item not in cart:
            ranked.append(
                ((1, -(count + 20 * (count / n)) / (n + 20), -count, 0, [], item), count, n)
            )
    best = {}
    for (_, score, _, _, left, item), count, base in sorted(ranked):
        best.setdefault(item, (item, -score, left, count, base))
    return list(best.values())[:k]


def popular_in(baskets):
    items = {item for basket in baskets for item in basket}
    return {item: (sum(item in basket for basket in baskets), len(baskets)) for item in items}


def popular_among(rules):
    return {item: (right, n) for _, (item,), _, _, right, n, *_ in rules}


def cosine_sums(baskets, cart):
    def count(*items):
        return sum(set(items) <= set(basket) for basket in baskets)

    return {
        item: sum(count(item, held) / math.sqrt(count(item) * count(held)) for held in cart)
        for item in popular_in(baskets).keys() - set(cart)
    }
