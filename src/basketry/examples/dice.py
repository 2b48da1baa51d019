"""Random draws that are the same on every platform and in every version of Python."""

import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """All draws come from `random()`, the one stream that Python promises never to change."""

    def __init__(self, seed: int) -> None:
        self.share = random.Random(seed).random

    def chance(self, probability: float) -> bool:
        return self.share() < probability

    def between(self, low: int, high: int) -> int:
        return low + int(self.share() * (high - low + 1))

    def one_of(self, choices: Sequence[T]) -> T:
        return choices[self.between(0, len(choices) - 1)]

    def some_of(self, choices: Sequence[T], how_many: int) -> list[T]:
        left = list(choices)
        return [left.pop(self.between(0, len(left) - 1)) for _ in range(how_many)]
