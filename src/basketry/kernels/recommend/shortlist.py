"""The best few of many scored numbers. Ties go to the lower number.

While they are offered, the list is a heap with its worst entry first.
"""

from typing import NamedTuple

from basketry.runtime.arrays import Array
from basketry.runtime.compile import helper


class Shortlist(NamedTuple):
    scores: Array
    numbers: Array


@helper
def offer(best: Shortlist, size: int, score: float, number: int) -> int:
    """Keep the number if it is among the best so far. Returns how many are kept."""
    if size < len(best.numbers):
        at, parent = size, (size - 1) >> 1
        while at and _beats(best.scores[parent], best.numbers[parent], score, number):
            best.scores[at], best.numbers[at] = best.scores[parent], best.numbers[parent]
            at, parent = parent, (parent - 1) >> 1
        best.scores[at], best.numbers[at] = score, number
        return size + 1
    if _beats(score, number, best.scores[0], best.numbers[0]):
        _replace_worst(best, size, score, number)
    return size


@helper
def put_best_first(best: Shortlist, size: int) -> None:
    for last in range(size - 1, 0, -1):
        score, number = best.scores[last], best.numbers[last]
        best.scores[last], best.numbers[last] = best.scores[0], best.numbers[0]
        _replace_worst(best, last, score, number)


@helper
def _replace_worst(best: Shortlist, size: int, score: float, number: int) -> None:
    (scores, numbers), at, child = best, 0, 1
    while child < size:
        if child + 1 < size:
            child += _beats(scores[child], numbers[child], scores[child + 1], numbers[child + 1])
        if not _beats(score, number, scores[child], numbers[child]):
            break
        scores[at], numbers[at] = scores[child], numbers[child]
        at, child = child, 2 * child + 1
    scores[at], numbers[at] = score, number


@helper
def _beats(score: float, number: int, other_score: float, other_number: int) -> bool:
    return (score > other_score) | ((score == other_score) & (number < other_number))
