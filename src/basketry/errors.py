"""The mistakes that a user can make, and can mend."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any


class BasketryError(Exception):
    """The base of every error that Basketry raises on purpose."""

    advice: Mapping[str, Any] = MappingProxyType({})
    """Options that would settle it, where those are known."""


class OptionError(BasketryError, ValueError):
    """An option is missing, out of range, or at odds with another."""


class DataError(BasketryError, ValueError):
    """The input cannot be read, or cannot be read in only one way."""


class OutputError(BasketryError, OSError):
    """A result cannot be written."""


class TooLargeError(BasketryError, MemoryError):
    """A result would not fit in the memory that it may use."""
