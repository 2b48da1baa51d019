"""How loading asks, where it will not guess."""

from collections.abc import Mapping
from typing import Any

from basketry.errors import DataError


def spelled(options: Mapping[str, Any]) -> str:
    return " and ".join(f"{name}={value!r}" for name, value in options.items())


def ask(cause: str, advice: Mapping[str, Any], otherwise: str = "") -> DataError:
    """An error with the options that settle it. The command also shows itself with them."""
    error = DataError(f"{cause} Pass {spelled(advice)}. {otherwise}".rstrip())
    error.advice = dict(advice)
    return error
