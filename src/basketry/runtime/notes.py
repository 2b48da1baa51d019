"""What loading chose, dropped or merged."""

from collections import Counter
from collections.abc import Iterator
from typing import SupportsInt

from basketry.feedback import plural

NEGATIVE_QUANTITIES, NO_ID_LINES, NOT_BOUGHT = "negative quantities", "no id", "not bought"


class Notes:
    def __init__(self) -> None:
        self._counts: dict[tuple[str, str, str], int] = {}
        self.tally = Counter[str]()
        """Numbers that later steps need, by the names above."""

    def say(self, sentence: str) -> None:
        self._counts[sentence, "", ""] = 1

    def count(self, before: str, number: SupportsInt, noun: str, after: str) -> None:
        """Add to a sentence such as "Dropped 3 lines with no item.", which is left out at zero."""
        if number:
            key = before, noun, after
            self._counts[key] = self._counts.get(key, 0) + int(number)

    def __iter__(self) -> Iterator[str]:
        for (before, noun, after), number in self._counts.items():
            yield f"{before} {plural(number, noun)} {after}" if noun else before
