"""Sequential patterns and rules by definition. A sequence is a list of (time, set of items)."""

import math
import random
from collections import Counter
from itertools import combinations, pairwise, product

import polars as pl

import basketry as bk


def random_sequences(dice, items="abcd", longest=5, widest=None):
    widest = widest or dice.choice([1, 1, 2, 3])
    return [
        [
            (time, frozenset(dice.choices(items, k=dice.randint(1, widest))))
            for time in sorted(dice.sample(range(12), dice.randint(1, longest)))
        ]
        for _ in range(dice.randint(1, 7))
    ]


def loaded(sequences, **options):
    """By way of shuffled order lines, whose times are days."""
    lines = [
        (who, f"2024-03-{1 + day:02}", item)
        for who, sequence in enumerate(sequences)
        for day, items in sequence
        for item in sorted(items)
    ]
    random.Random(0).shuffle(lines)
    frame = pl.DataFrame(lines, ["who", "day", "item"], orient="row")
    return bk.load(frame, layout="sequences", per="who", time="day", item="item", **options)


def subsets(items):
    return [c for size in range(1, len(items) + 1) for c in combinations(sorted(items), size)]


def patterns_in(sequence, min_gap=None, max_gap=None, max_span=None):
    """A distance is a number of elements, or of days such as "3d"."""

    def within(limit, first, last, sign=1):
        if limit is None:
            return True
        if isinstance(limit, str):
            return sign * (sequence[last][0] - sequence[first][0]) <= sign * int(limit[:-1])
        return sign * (last - first) <= sign * limit

    return {
        pattern
        for places in subsets(range(len(sequence)))
        if within(max_span, places[0], places[-1])
        and all(within(max_gap, *p) and within(min_gap, *p, sign=-1) for p in pairwise(places))
        for pattern in product(*(subsets(sequence[place][1]) for place in places))
    }


def size(pattern):
    return sum(map(len, pattern))


def is_within(pattern, other):
    rest = iter(other)
    return all(any({*element} <= {*theirs} for theirs in rest) for element in pattern)


def counts_of(sequences, **gaps):
    return Counter(pattern for sequence in sequences for pattern in patterns_in(sequence, **gaps))


def patterns(
    sequences,
    min_count=1,
    min_size=1,
    max_size=math.inf,
    containing=(),
    starts_with=(),
    ends_with=(),
    kind=None,
    allowed=lambda element: True,
    **gaps,
):
    counts = counts_of(sequences, **gaps).items()
    frequent = {p: count for p, count in counts if count >= min_count and all(map(allowed, p))}

    def is_of_kind(pattern):
        needed = frequent[pattern] if kind == "closed" else min_count
        rivals = (p for p, count in frequent.items() if count >= needed and p != pattern)
        return not kind or not any(is_within(pattern, rival) for rival in rivals)

    return {
        pattern: count
        for pattern, count in frequent.items()
        if min_size <= size(pattern) <= max_size
        and {*containing} <= {item for element in pattern for item in element}
        and {*starts_with} <= {*pattern[0]}
        and {*ends_with} <= {*pattern[-1]}
        and is_of_kind(pattern)
    }


def rule_counts(sequences, left, right):
    def held(part):
        return {item for _, items in part for item in items}

    return (
        sum(
            any({*left} <= held(s[:cut]) and {*right} <= held(s[cut:]) for cut in range(len(s)))
            for s in sequences
        ),
        *(sum({*side} <= held(s) for s in sequences) for side in (left, right)),
    )


def rules(
    sequences,
    min_count=1,
    min_confidence=0,
    min_lift=0,
    min_size=1,
    max_size=math.inf,
    max_antecedent=math.inf,
    max_consequent=math.inf,
    antecedent=None,
    consequent=None,
    allowed=lambda side: True,
):
    items = {item for sequence in sequences for _, items in sequence for item in items}
    counts = {
        (left, right): rule_counts(sequences, left, right)
        for left in filter(allowed, subsets(antecedent or items))
        for right in filter(allowed, subsets({*(consequent or items)} - {*left}))
        if min_size <= len(left + right) <= max_size
        and len(left) <= max_antecedent
        and len(right) <= max_consequent
    }
    return {
        rule: (b, a, c)
        for rule, (b, a, c) in counts.items()
        if b >= min_count and b / a >= min_confidence and b * len(sequences) / (a * c) >= min_lift
    }


def found_patterns(result):
    found = {tuple(map(tuple, row.sequence)): row.count for row in result}
    assert len(found) == len(result)
    return found


def found_rules(result):
    found = {(tuple(row.antecedent), tuple(row.consequent)): row[2:5] for row in result}
    assert len(found) == len(result)
    return found
