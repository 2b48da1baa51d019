"""Copies of frozen dataclasses."""

from dataclasses import replace
from typing import Any, TypeVar

Frozen = TypeVar("Frozen")


def updated(value: Frozen, **changes: Any) -> Frozen:
    """Like `dataclasses.replace`, which is slow, but with no copy where nothing would change."""
    for name, new in changes.items():
        if getattr(value, name) is not new:
            return replace(value, **changes)  # type: ignore[type-var]
    return value
