"""Refuses work in a forked child, where Polars would wait for ever for its parent's threads."""

import os
from contextlib import suppress
from pathlib import Path

from basketry.errors import BasketryError

_has_threads = False
_lost_threads = False


def require_threads() -> None:
    """Call this before any work in Polars."""
    global _has_threads
    if _lost_threads:
        raise BasketryError(
            "This process was forked after Basketry or Polars had started threads, and would hang "
            'without them. Start it with "spawn", as in multiprocessing.get_context("spawn").'
        )
    _has_threads = True


def _before_fork() -> None:
    """The program may have used Polars by itself. Linux shows that in the names of the threads."""
    global _has_threads
    for name in Path("/proc/self/task").glob("*/comm"):
        with suppress(OSError):  # The thread has ended.
            _has_threads |= name.read_bytes() == b"polars-0\n"


def _in_child() -> None:
    global _lost_threads
    _lost_threads = _has_threads


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_in_child)
