"""Runs kernels on all cores, while the calling thread stays free to see Ctrl-C.

Threads take pieces of work one at a time, so that uneven pieces even out. They are plain
Python ones: Numba's `parallel=True` would kill a forked child.
"""

import math
import os
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from basketry.feedback import progress
from basketry.runtime import container
from basketry.runtime.arrays import Array, atomic_increment, atomic_load
from basketry.runtime.compile import helper
from basketry.runtime.interpreter.trials import between_trials

Piece = TypeVar("Piece")
Result = TypeVar("Result")
Other = TypeVar("Other")

_STOP, _CLAIMED = 0, 16  # On separate cache lines: one is read often, the other written often.
_WORKERS = ThreadPoolExecutor(sys.maxsize, "basketry")
"""It starts a thread only when none is idle. Each pool limits how many it gives work to."""
_POLL_SECONDS = 0.02
_BRIEF_STEPS = 1 << 23  # A few hundredths of a second.
_STEPS_PER_THREAD = 1 << 15  # Less work is done before another thread has woken.


@helper
def stopped(signals: Array) -> bool:
    return bool(atomic_load(signals, _STOP))


@helper
def claim(signals: Array) -> int:
    """The number of the next piece, for a kernel whose pieces are too small to get from Python."""
    return int(atomic_increment(signals, _CLAIMED))


def all_claimed(signals: Array, claims: int) -> bool:
    """Whether a thread that comes now is too late for any of so many pieces."""
    return bool(signals[_CLAIMED] >= claims)


class Stopped(Exception):  # noqa: N818 - an answer to `until`, not a fault
    """The work ended early, because `until` said so."""


@dataclass(frozen=True)
class ThreadPool:
    """Shares work among so many threads."""

    threads: int

    def sized_for(self, steps: float) -> "ThreadPool":
        """Only as many of the threads as so much work would repay."""
        return ThreadPool(int(min(self.threads, 1 + steps / _STEPS_PER_THREAD)))

    def slices(self, size: int, smallest: int, largest: int) -> list[slice]:
        """Cut `range(size)` into a few pieces for each thread."""
        step = min(max(size // (8 * self.threads), smallest), largest)
        return [slice(start, min(start + step, size)) for start in range(0, size, step)]

    def map(
        self,
        description: str,
        work: Callable[[Array, Piece], Result],
        pieces: Sequence[Piece],
        *,
        steps: float = math.inf,
        claims: int = 0,
        until: Callable[[], bool] = lambda: False,
    ) -> list[Result]:
        """Return `work(signals, piece)` for each piece. Long work must look at `stopped(signals)`.

        `steps` bounds all of the work, where that is known: handing over a little costs more than
        doing it. `claims` is the number of smaller pieces that the work will `claim`, if it does.
        """
        signals = np.zeros(_CLAIMED + 1, np.int64)
        if steps < _BRIEF_STEPS:
            return self.sized_for(steps).map_brief(description, partial(work, signals), pieces)
        results: dict[int, Result] = {}

        def until_stopped(turn: int) -> None:
            try:
                if not signals[_STOP]:
                    results[turn] = work(signals, pieces[turn])
            except BaseException:
                signals[_STOP] = 1
                raise

        try:
            # A worker starts the rest: if this busy thread did, two would land on one core.
            call = self.start(self._share, until_stopped, len(pieces))
            with progress(description) as show:
                while wait([call], _POLL_SECONDS).not_done:
                    with between_trials:
                        enough = until()
                    if enough:
                        signals[_STOP] = 1
                        call.result()
                        raise Stopped
                    claimed = max(0, int(signals[_CLAIMED]) - self.threads)
                    show(claimed / claims if claims else len(results) / max(1, len(pieces)))
            call.result()
        finally:
            signals[_STOP] = 1
        return [results[turn] for turn in range(len(pieces))]

    def map_brief(
        self, description: str, work: Callable[[Piece], Result], pieces: Sequence[Piece]
    ) -> list[Result]:
        """Like `map`, for pieces so brief that this thread can take some and still see Ctrl-C."""
        if len(pieces) == 1:
            return [work(pieces[0])]
        results: dict[int, Result] = {}

        def take(turn: int) -> None:
            results[turn] = work(pieces[turn])

        with progress(description) as show:
            self._share(take, len(pieces), lambda: show(len(results) / len(pieces)))
        return [results[turn] for turn in range(len(pieces))]

    def _share(
        self, take: Callable[[int], None], turns: int, after_own: Callable[[], None] = lambda: None
    ) -> None:
        """Take each turn once, on this thread or on another."""
        waiting = iter(range(turns))

        def take_turns() -> None:
            for turn in waiting:
                take(turn)

        calls = [self.start(take_turns) for _ in range(min(self.threads, turns) - 1)]
        try:
            for turn in waiting:
                take(turn)
                after_own()
        finally:
            deque(waiting, 0)  # Leaves the others nothing more to take.
        for call in calls:
            if not call.cancel():
                call.result()

    def both(self, one: Callable[[], Result], other: Callable[[], Other]) -> tuple[Result, Other]:
        """Do two brief things, at once if a thread is free."""
        if self.threads == 1:
            return one(), other()
        call = self.start(other)
        return one(), other() if call.cancel() else call.result()

    def start(self, work: Callable[..., Result], *args: Any) -> Future[Result]:
        """Let another thread do some work meanwhile, in this one's context."""
        return _WORKERS.submit(copy_context().run, work, *args)

    def run(self, description: str, kernel: Callable[..., Result], *args: Any) -> Result:
        """Call `kernel(signals, *args)` once, in a way that Ctrl-C can stop."""
        return self.map(description, lambda signals, _: kernel(signals, *args), [None])[0]

    def ahead(self, pieces: Iterator[Piece]) -> Iterator[Piece]:
        """Yield the pieces. With more than one thread, another makes the next few meanwhile."""
        if self.threads == 1:
            yield from pieces
            return
        maker, make = ThreadPoolExecutor(1, "basketry"), partial(copy_context().run, next, pieces)
        try:
            coming = deque(maker.submit(make, None) for _ in range(2))
            while (piece := coming.popleft().result()) is not None:
                coming.append(maker.submit(make, None))
                yield piece
        finally:  # After Ctrl-C it may still be compiling, and nobody wants to wait for that.
            maker.shutdown(wait=False, cancel_futures=True)


def usable_cores() -> int:
    """Those that this process may run on, or fewer if its container has a CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *_cpu_quotas()])


@cache
def _cpu_quotas() -> list[int]:
    v1, v2 = ["cpu.cfs_quota_us", "cpu.cfs_period_us"], ["cpu.max"]
    limits = container.limits(Path("/"), "cpu", v1, v2)
    return [math.ceil(quota / period) for quota, period in limits]
