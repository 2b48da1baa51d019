"""Thins out rules that differ only in where their intervals begin and end."""

from collections import defaultdict

import numpy as np

from basketry.model.patterns import Rules


def apart(rules: Rules) -> Rules:
    """Drop each rule that differs from an earlier one only by intervals that overlap."""
    subjects, lows, highs = map(list, rules.lists.table.rows()["subject", "low", "high"])

    def overlap(a: int, b: int) -> bool:
        return bool(lows[a] <= highs[b] and lows[b] <= highs[a])

    kept, earlier = [], defaultdict[object, list[list[int]]](list)
    for row, items in enumerate(rules.codes_by_row()):
        ranges = sorted((c for c in items if lows[c] is not None), key=subjects.__getitem__)
        rivals = earlier[frozenset(subjects[code] if code in ranges else code for code in items)]
        if not any(all(map(overlap, ranges, rival)) for rival in rivals):
            rivals.append(ranges)
            kept.append(row)
    return rules.take(np.array(kept, np.int64))
