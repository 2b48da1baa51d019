"""Suggestions by their definitions."""

import math
from collections import Counter
from itertools import combinations

import numpy as np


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


def add_up(book, cart, k):
    """Scan every learned rule, those with no antecedent too."""
    cart, applying = set(cart), {}
    for rule in book:
        if cart.issuperset(rule.antecedent) and rule.consequent[0] not in cart:
            applying.setdefault(rule.consequent[0], []).append(rule)
    rows = []
    for item, rules in applying.items():
        (base,) = (rule for rule in rules if not rule.antecedent)
        others = [rule for rule in rules if rule.antecedent]
        main = min(
            (rule for rule in others if rule.weight > 0 and rule.lift > 1),
            key=lambda rule: (-rule.weight, len(rule.antecedent), rule.antecedent),
            default=base,
        )
        score = sum(rule.weight for rule in others) + base.weight
        rows.append((item, score, main.antecedent, main.count, main.antecedent_count))
    return sorted(rows, key=lambda row: (-row[1], row[0]))[:k]


def ridge_weights(baskets, most, min_count=2):
    """By antecedent and item, for data so small that every pair that goes together is kept."""
    baskets = [set(basket) for basket in baskets if len(set(basket)) > 1]
    says = np.array([len(basket) ** -0.5 for basket in baskets])
    says, items = says / says.mean(), sorted(set().union(*baskets))

    def holds(*items):
        return np.array([basket.issuperset(items) for basket in baskets], float)

    def excess(one, other):
        return (one - np.average(one, weights=says)) @ (says * other)

    def ridge(left):
        total = says @ holds(*left)
        return 0.05 * total + math.sqrt(total) + (32 if len(left) > 1 else 2)

    def gain(left, item):
        column = holds(*left)
        return excess(column, holds(item)) ** 2 / (excess(column, column) + ridge(left))

    pairs = [
        (a, b)
        for a, b in combinations(items, 2)
        if holds(a, b).sum() >= min_count and excess(holds(a), holds(b)) > 0
    ]
    weights = {}
    for item in items:
        lefts = [(other,) for other in items] + pairs
        lefts = [s for s in lefts if item not in s and holds(*s, item).sum() >= min_count]
        lefts = sorted(lefts, key=lambda left: -gain(left, item))[:most]
        columns = np.column_stack([holds(*left) for left in [(), *lefts]])
        gram = columns.T * says @ columns + np.diag([0, *map(ridge, lefts)])
        solved = np.linalg.solve(gram, columns.T * says @ holds(item))
        if solved[0] > (usual := np.average(holds(item), weights=says)):
            wanted = columns.T * says @ (holds(item) - usual)
            solved = [usual, *np.linalg.solve(gram[1:, 1:], wanted[1:])]
        weights |= {(left, item): w for left, w in zip([(), *lefts], solved, strict=True)}
    return weights


def companions(baskets, customers=None, min_count=2):
    """The score, count and lift of each item and companion."""
    baskets = list(map(set, baskets))
    items = set().union(*baskets)
    meetings = {item: sum(len(b) - 1 for b in baskets if item in b) for item in items}
    counts, found = {item: sum(item in b for b in baskets) for item in items}, {}
    for a, b in combinations(items, 2):
        rows = [row for row, basket in enumerate(baskets) if {a, b} <= basket]
        if len(rows) >= min_count:
            own = Counter(customers[row] if customers else row for row in rows).values()
            repeats = sum(n * n for n in own) / len(rows)
            seen = len(rows) / repeats - 1
            expected = meetings[a] * meetings[b] / sum(meetings.values()) / repeats
            if seen > expected:
                score = seen * math.log(seen / expected) - seen + expected
                lift = len(rows) * len(baskets) / (counts[a] * counts[b])
                found[a, b] = found[b, a] = score, len(rows), lift
    return found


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
