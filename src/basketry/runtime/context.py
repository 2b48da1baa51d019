"""The threads, the memory budget and the notes of the call that is running.

A verb sets them once, with `using`. Everything below it reads them here, on whichever thread it
runs, so that no step can miss one.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from basketry.runtime.forks import require_threads
from basketry.runtime.memory import LEAST_BUDGET, default_budget
from basketry.runtime.memory_guard import MemoryGuard
from basketry.runtime.notes import Notes
from basketry.runtime.threads import ThreadPool, usable_cores


@dataclass(frozen=True)
class Context:
    threads: int = field(default_factory=usable_cores)
    budget: int = field(default_factory=default_budget)
    """`max_memory`, in bytes."""
    notes: Notes = field(default_factory=Notes)
    guard: MemoryGuard = field(default_factory=MemoryGuard)


_current: ContextVar[Context | None] = ContextVar("basketry", default=None)
_pool_of = cache(ThreadPool)


def current() -> Context:
    """Outside any verb, as in a result's methods, it has the defaults."""
    require_threads()
    return _current.get() or Context()


@contextmanager
def using(**changes: Any) -> Iterator[Context]:
    """The current context with some fields changed. None leaves a field as it is."""
    require_threads()
    before, changes = _current.get(), {n: v for n, v in changes.items() if v is not None}
    context = Context(**(vars(before) | changes if before else changes))
    _current.set(context)
    try:
        yield context
    finally:
        _current.set(before)


def loading(
    counts_baskets: bool = False, least_budget: int = LEAST_BUDGET
) -> AbstractContextManager[Context]:
    """The context of one loading, with fresh notes and a fresh guard."""
    budget = max(current().budget, least_budget)
    return using(notes=Notes(), guard=MemoryGuard(budget, counts_baskets))


def pool() -> ThreadPool:
    require_threads()
    context = _current.get()  # The other defaults would take longer to find than most brief work.
    return _pool_of(context.threads if context else usable_cores())


def notes() -> Notes:
    return current().notes


def guard() -> MemoryGuard:
    return current().guard
