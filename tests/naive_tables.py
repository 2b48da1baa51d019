"""Rules over tables, ranges and hierarchies, by the definitions. Nothing here is the package's."""

import re
from itertools import combinations, product

from tests.naive import splits


def holds(span, number):
    """Whether a span such as "30..45" selects a number, as a reader would take it."""
    if match := re.fullmatch(r"([<>]=?)(.*)", span):
        bound = float(match[2])
        return {"<": number < bound, "<=": number <= bound, ">=": number >= bound}[match[1]]
    low, _, high = span.strip("[)").partition("..")
    return float(low) <= number and (
        number < float(high) if span.endswith(")") else number <= float(high or low)
    )


def cell_has(item, row):
    column, value = re.fullmatch(r"(\w+)=?(.*)", item).groups()
    cell = row[column]
    return cell is not None and (cell == value if isinstance(cell, str) else holds(value, cell))


def column_of(item):
    return re.match(r"\w+", item)[0]


def ancestors(parents, item):
    return {a for parent in parents.get(item, ()) for a in {parent, *ancestors(parents, parent)}}


def itemsets(item_rows, clash, min_count, max_size):
    """`item_rows` has each item's set of rows."""
    found = {}
    for size in range(1, max_size + 1):
        for items in combinations(sorted(item_rows), size):
            if size > 1 and items[:-1] not in found:
                continue
            rows = set.intersection(*(item_rows[item] for item in items))
            if len(rows) >= min_count and not any(clash(*pair) for pair in combinations(items, 2)):
                found[items] = rows
    return found


def rules(item_rows, clash, known, wider, min_count, max_size, min_confidence=0, **limits):
    """Each rule with its count, antecedent count, consequent count and n.

    `known(items)` gives the rows that a consequent is counted over, and `wider(item)` the intervals
    that contain an item.
    """
    sets, found = itemsets(item_rows, clash, min_count, max_size), {}
    for items, rows in sets.items():
        for left, right in splits(items):
            base = known(right)
            if (
                set(left) <= set(limits.get("antecedent") or left)
                and set(right) <= set(limits.get("consequent") or right)
                and set(limits.get("containing") or ()) <= set(items)
                and len(left) <= (limits.get("max_antecedent") or max_size)
                and len(right) <= (limits.get("max_consequent") or max_size)
            ):
                found[left, right] = len(rows), len(sets[left] & base), len(sets[right]), len(base)

    def lift(rule):
        both, left, right, n = found[rule]
        return both * n / (left * right)

    def widenings(side):
        return [tuple(sorted(way)) for way in product(*([item, *wider(item)] for item in side))]

    return {
        rule: counts
        for rule, counts in found.items()
        if counts[0] / counts[1] >= min_confidence
        and lift(rule) >= (limits.get("min_lift") or 0)
        and not any(
            other != rule and other in found and lift(other) >= lift(rule)
            for other in product(*map(widenings, rule))
        )
    }
