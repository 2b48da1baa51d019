"""Thins out rules that differ only in where their intervals begin and end."""

from collections import defaultdict

import numpy as np

from basketry.model.patterns import Rules


def apart(rules: Rules) -> Rules:
    """Drop each rule whose intervals all overlap those of an earlier one with its other items."""
    subjects, lows, highs = (
        rules.lists.table.rows()[name].to_list() for name in ("subject", "low", "high")
    )
    offsets, codes = rules.lists.offsets.tolist(), rules.lists.codes.tolist()
    kept, earlier = [], defaultdict[object, list[list[int]]](list)
    for row, sides in enumerate(zip(*(s.tolist() for s in rules.sides.values()), strict=True)):
        items = [code for side in sides for code in codes[offsets[side] : offsets[side + 1]]]
        ranges = sorted(
            (code for code in items if lows[code] is not None), key=subjects.__getitem__
        )
        rivals = earlier[frozenset(subjects[code] if code in ranges else code for code in items)]
        if not any(
            all(
                lows[a] <= highs[b] and lows[b] <= highs[a]
                for a, b in zip(ranges, rival, strict=True)
            )
            for rival in rivals
        ):
            rivals.append(ranges)
            kept.append(row)
    return rules.take(np.array(kept, np.int64))
