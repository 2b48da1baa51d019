"""The mistakes that a user can make, and can mend."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any


class BasketryError(Exception):
    """This is the base of every error that Basketry raises on purpose.

    Examples:
        >>> try:
        ...     bk.load("missing.csv")
        ... except bk.BasketryError as error:
        ...     print(error)
        There is no file 'missing.csv'.
    """

    advice: Mapping[str, Any] = MappingProxyType({})
    """Options that would settle it, where those are known."""


class OptionError(BasketryError, ValueError):
    """An option is missing, out of range, or at odds with another.

    Examples:
        >>> bk.itemsets([["tea"]], min_count=0)
        Traceback (most recent call last):
        basketry.errors.OptionError: min_count must be a whole number from 1 up, not 0.
    """


class DataError(BasketryError, ValueError):
    """The input cannot be read, or cannot be read in only one way.

    Examples:
        >>> bk.load("missing.csv")
        Traceback (most recent call last):
        basketry.errors.DataError: There is no file 'missing.csv'.
    """


class OutputError(BasketryError, OSError):
    """A result cannot be written.

    Examples:
        >>> bk.itemsets([["tea"]], min_count=1).write("nowhere/sets.csv")
        Traceback (most recent call last):
        basketry.errors.OutputError: Cannot write nowhere/sets.csv: there is no folder nowhere.
    """


class TooLargeError(BasketryError, MemoryError):
    """A result would not fit in the memory that it may use.

    Examples:
        One basket of 60 items has over 10^18 subsets.

        >>> bk.itemsets([range(60)], min_count=1)
        Traceback (most recent call last):
        basketry.errors.TooLargeError: There are 1,152,921,504,606,846,975 itemsets (over ...
    """
