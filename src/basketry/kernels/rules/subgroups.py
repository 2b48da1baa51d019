"""The best rules with one given consequent, by branch and bound.

An antecedent's *hits* are its rows with the consequent, and its *misses* the other rows. Every
ranking rises with the hits and falls with the misses. A further condition gains no hit, and removes
no more misses than it would from a part of the antecedent (Bayardo, Agrawal and Gunopulos, 1999).
That bounds the score of all that lies below an antecedent.

Each item is a row of bits, with one for each row of the table. A level of the search lists its
*extensions* by the misses that they remove, most first, and each is extended by the later ones.
"""

from typing import NamedTuple

from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.rules.criteria import LEFT, RIGHT, Criteria, meets
from basketry.kernels.rules.measures import lift
from basketry.kernels.rules.productive import omission, omissions
from basketry.kernels.rules.tables import next_widening, widened
from basketry.kernels.search.exclusions import clash
from basketry.kernels.search.families import sort_by_count
from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.bits import WORD, popcount
from basketry.runtime.compile import helper, kernel
from basketry.runtime.threads import claim, stopped

NO_ITEM = -1
COUNTS = 4
"""A rule is written as its counts, as in `measures`; then its consequent, and its conditions."""


class Bitmap(NamedTuple):
    bits: Array  # (items, words)
    weight_bits: Array  # By word: each of its rows weighs 2 to this power.
    exclusions: Array
    wider: Lists  # By item: the intervals that contain it.


class Goal(NamedTuple):
    consequent: int
    targets: int  # The consequent's count.
    n: int  # The rows where its column is known.
    min_count: int
    root: int  # The level that the search starts from. Any conditions up to it are required.
    branches: int  # How many of that level's extensions the threads are to claim.


class Levels(NamedTuple):
    """One thread's stack. Level d is an antecedent of d conditions."""

    depth: Array  # One number.
    items: Array  # The consequent, and then the conditions.
    covers: Array  # (levels, words): its rows, among those where the consequent's column is known.
    own_misses: Array
    widths: Array  # The number of its extensions,
    places: Array  # and how many of them are done.
    extensions: Array  # (levels, items)
    hits: Array  # (levels, items): with each item added.
    misses: Array
    scratch: Array  # (3, the most of words, items and levels)


@kernel
def fill_bits(
    baskets: Lists, rows: Array, places: Array, words: tuple[int, int], bits: Array
) -> None:
    """Bit b of each item stands for basket `rows[b]`, unless that is negative."""
    for bit in range(words[0] * WORD, words[1] * WORD):
        if rows[bit] >= 0:
            for at in range(baskets.offsets[rows[bit]], baskets.offsets[rows[bit] + 1]):
                place = places[unsigned(baskets.codes[unsigned(at)])]
                bits[unsigned(place), unsigned(bit // WORD)] |= 1 << (bit & (WORD - 1))


@kernel
def count_singles(
    bitmap: Bitmap, known: Array, consequent: int, hits: Array, misses: Array
) -> None:
    for item in range(len(hits)):
        hits[item], misses[item] = _count(bitmap, known, item, consequent)


@kernel
def search_subgroups(
    signals: Array, bitmap: Bitmap, goal: Goal, criteria: Criteria, levels: Levels, out: Array
) -> int:
    """Write rules that reach the bar, and return their number. Call again if they fill `out`."""
    found, depth = 0, levels.depth[0]
    while found < len(out) and not stopped(signals):
        place = claim(signals) if depth == goal.root else levels.places[depth]
        if depth == goal.root and place >= goal.branches:
            break
        if place >= levels.widths[depth]:
            depth -= 1
            continue
        levels.places[depth] = place + 1
        item = levels.items[depth + 1] = levels.extensions[depth, place]
        hits, misses, size = levels.hits[depth, item], levels.misses[depth, item], depth + 2
        if size >= criteria.min_size and _would_do(goal, criteria, hits, misses, size):
            own_lift = lift(float(hits), float(hits + misses), float(goal.targets), criteria.n)
            if not _is_beaten(signals, bitmap, criteria, levels, size, own_lift):
                rule = out[found]
                rule[0], rule[1], rule[2], rule[3] = hits, hits + misses, goal.targets, goal.n
                for at in range(len(rule) - COUNTS):
                    rule[COUNTS + at] = levels.items[at] if at < size else NO_ITEM
                found += 1
        if size < criteria.max_size and place + 1 < levels.widths[depth]:
            _extend(bitmap, goal, criteria, levels, depth, place)
            depth += 1
    levels.depth[0] = depth
    return found


@helper
def _would_do(goal: Goal, criteria: Criteria, hits: int, misses: int, size: int) -> bool:
    b, a = float(hits), float(hits + max(0, misses))
    if hits < goal.min_count or b / a < criteria.min_confidence:
        return False
    return meets(criteria, b, a, float(goal.targets), criteria.n, size)


@helper
def _extend(
    bitmap: Bitmap, goal: Goal, criteria: Criteria, levels: Levels, depth: int, place: int
) -> None:
    """Make the next level, for the extension in this place."""
    hits, misses, before = levels.hits[depth], levels.misses[depth], levels.own_misses[depth]
    item, later = levels.extensions[depth, place], levels.extensions[depth, place + 1 :]
    size, cover, removed = depth + 3, levels.covers[depth + 1], levels.scratch[0]
    # The most misses that the conditions after the next one could remove.
    further = (criteria.max_size - size) * (before - misses[later[0]])
    _intersect(levels.covers[depth], bitmap.bits[item], cover)
    width = 0
    for other in later[: levels.widths[depth] - place - 1]:
        fewest = misses[item] - (before - misses[other]) - further
        if not _would_do(goal, criteria, hits[item], fewest, size):
            break
        if clash(bitmap.exclusions, item, other) or (
            hits[other] < hits[item] and not _would_do(goal, criteria, hits[other], fewest, size)
        ):
            continue
        new_hits, new_misses = _count(bitmap, cover, other, goal.consequent)
        # A condition that removes no miss here removes none further down.
        padded = criteria.productive and new_misses == min(misses[item], misses[other])
        if not padded and _would_do(goal, criteria, new_hits, new_misses - further, size):
            levels.hits[depth + 1, other], levels.misses[depth + 1, other] = new_hits, new_misses
            levels.extensions[depth + 1, width], removed[width] = other, misses[item] - new_misses
            width += 1
    sort_by_count(levels.extensions[depth + 1], removed, width)
    levels.own_misses[depth + 1] = misses[item]
    levels.widths[depth + 1], levels.places[depth + 1] = width, 0


@helper
def _is_beaten(
    signals: Array, bitmap: Bitmap, criteria: Criteria, levels: Levels, size: int, own_lift: float
) -> bool:
    """Whether a wider rule has this lift too. Or a shorter one, if it is to be productive."""
    items, rival, picks = levels.items[:size], levels.scratch[1, :size], levels.scratch[2, :size]
    if criteria.productive:
        if own_lift <= 1:
            return True
        for step in range(omissions(size - 1)):
            left_out = omission(size - 1, step) << 1  # The consequent stays.
            for place, item in enumerate(items):
                rival[place] = NO_ITEM if left_out >> place & 1 else item
            if stopped(signals) or _lift_of(bitmap, levels, rival, criteria.n) >= own_lift:
                return True
    for place in range(size):
        picks[place] = 0
    while next_widening(bitmap.wider, items, picks):
        allowed = True
        for place, item in enumerate(items):
            rival[place] = widened(bitmap.wider, item, picks[place])
            allowed &= criteria.sides[rival[place]] & (LEFT if place else RIGHT) != 0
        if stopped(signals) or (
            allowed and _lift_of(bitmap, levels, rival, criteria.n) >= own_lift
        ):
            return True
    return False


@helper
def _lift_of(bitmap: Bitmap, levels: Levels, rule: Array, n: float) -> float:
    known, cover = levels.covers[0], levels.scratch[0, : len(bitmap.weight_bits)]
    _intersect(known, known, cover)
    for item in rule[1:]:
        if item != NO_ITEM:
            _intersect(cover, bitmap.bits[item], cover)
    hits, misses = _count(bitmap, cover, NO_ITEM, rule[0])
    targets = levels.hits[0, rule[0]] + levels.misses[0, rule[0]]
    return lift(float(hits), float(hits + misses), float(targets), n)


@helper
def _intersect(one: Array, other: Array, out: Array) -> None:
    for word in range(len(out)):
        out[word] = one[word] & other[word]


@helper
def _count(bitmap: Bitmap, cover: Array, item: int, consequent: int) -> tuple[int, int]:
    """The hits and misses among the rows of `cover` that have the item."""
    bits, target = cover if item == NO_ITEM else bitmap.bits[item], bitmap.bits[consequent]
    hits = rows = 0
    for word in range(len(cover)):
        both, weight_bit = cover[word] & bits[word], bitmap.weight_bits[word]
        hits += popcount(both & target[word]) << weight_bit
        rows += popcount(both) << weight_bit
    return hits, rows - hits
