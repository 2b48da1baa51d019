"""What is particular to rules over columns and intervals.

A column with gaps has a *marker*: a hidden item that is in each row where the column is known. A
rule is counted over the rows that have the markers of its consequent. So the index must also hold
each itemset with markers in the place of its consequent.
"""

from basketry.kernels.reading.derived_items import Lists
from basketry.kernels.rules.criteria import LEFT, RIGHT, Inputs, Traits
from basketry.kernels.rules.itemset_index import MISSING, Index, look_up
from basketry.kernels.rules.measures import lift
from basketry.runtime.arrays import Array
from basketry.runtime.bits import lowest, without_lowest
from basketry.runtime.compile import helper, kernel

NO_MARKER = 0
"""A marker's code is above those of all items, so none is zero."""


@helper
def marked_places(traits: Traits | None, items: Array) -> int:
    if traits is None:
        return 0
    places = 0
    for place in range(len(items)):
        places |= int(traits.markers[items[place]] != NO_MARKER) << place
    return places


@helper
def markers_fingerprint(traits: Traits | None, index: Index, items: Array, places: int) -> int:
    """The fingerprint of the markers of the items in these places, which must all have one."""
    if traits is None:
        return 0
    fingerprint = 0
    while places:
        fingerprint ^= index.hashes[traits.markers[items[lowest(places)]]]
        places = without_lowest(places)
    return fingerprint


@helper
def count_of(inputs: Inputs, fingerprint: int) -> float:
    inputs.steps[0] += 1
    return float(inputs.sets.counts[look_up(inputs.lookup, fingerprint)])


@helper
def lift_of(inputs: Inputs, whole: int, consequent: int, marks: int) -> float:
    """From the fingerprints of a rule's items, of its consequent, and of that one's markers."""
    n = count_of(inputs, marks) if marks else inputs.criteria.n
    base = count_of(inputs, whole ^ consequent ^ marks)
    return lift(count_of(inputs, whole), base, count_of(inputs, consequent), n)


@helper
def outdone(traits: Traits | None, inputs: Inputs, items: Array, right: int, picks: Array) -> bool:
    """Whether the rule with these places on the right has a wider one with at least its lift."""
    if traits is None:
        return False
    marks = markers_fingerprint(traits, inputs.lookup, items, right & marked_places(traits, items))
    for place in range(len(items)):
        picks[place] = 0
    own = _widened_lift(traits, inputs, items, right, picks, marks)
    while next_widening(traits.wider, items, picks):
        if _widened_lift(traits, inputs, items, right, picks, marks) >= own:
            return True
    return False


@helper
def next_widening(wider: Lists, items: Array, picks: Array) -> bool:
    """Step `picks` on like an odometer, through each item's wider intervals. Zero is the item."""
    for place in range(len(items)):
        picks[place] += 1
        if picks[place] <= wider.offsets[items[place] + 1] - wider.offsets[items[place]]:
            return True
        picks[place] = 0
    return False


@helper
def widened(wider: Lists, item: int, pick: int) -> int:
    return int(wider.codes[wider.offsets[item] + pick - 1]) if pick else item


@helper
def _widened_lift(
    traits: Traits, inputs: Inputs, items: Array, right: int, picks: Array, marks: int
) -> float:
    """The lift with the wider intervals that `picks` names, or -1 if that rule is not allowed."""
    index, criteria = inputs.lookup, inputs.criteria
    inputs.steps[0] += 1
    whole = consequent = 0
    for place in range(len(items)):
        item, on_right = widened(traits.wider, items[place], picks[place]), right >> place & 1
        if len(criteria.sides) and not criteria.sides[item] & (RIGHT if on_right else LEFT):
            return -1.0
        whole ^= index.hashes[item]
        consequent ^= index.hashes[item] * on_right
    row = look_up(index, whole)
    if row == MISSING or row >= traits.originals:
        return -1.0
    return lift_of(inputs, whole, consequent, marks)


@kernel
def count_over_known(
    traits: Traits, inputs: Inputs, sides: tuple[Array, Array], counts: tuple[Array, Array]
) -> None:
    """Correct the antecedents' counts, and n, of the rules whose consequents have markers."""
    sets, index = inputs.sets, inputs.lookup
    for rule in range(len(sides[0])):
        row = sides[1][rule]
        items = sets.items[sets.offsets[row] : sets.offsets[row + 1]]
        marks = markers_fingerprint(traits, index, items, marked_places(traits, items))
        if marks:
            left = index.fingerprints[sides[0][rule]]
            counts[0][rule] = sets.counts[look_up(index, left ^ marks)]
            counts[1][rule] = sets.counts[look_up(index, marks)]
