"""Each reader past its stated limits, and at ten times a usual size, under a cap on memory."""

import logging
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import memory_of
from benchmarks.timing import header, ratio, row, shown

CAP, BUDGET, OVERHEAD = 3 * 10**9, 10**9, 400 * 10**6
PROMPT_SECONDS, MOST_GROWTH = 5, 12
_PATIENCE = 60
_NOISE_SECONDS, _NOISE_BYTES = 0.02, 16 * 10**6  # Ratios to less than these say nothing.


class Case(NamedTuple):
    name: str
    file: str
    write: Callable[[Path, int], dict | None]
    """Writes an input of some size to a path. It may return more arguments for `load`, such as
    `hierarchy` and another `source`."""
    size: int
    options: dict
    expect: str = "linear"
    """Or else "refused" or "read": either is due within `PROMPT_SECONDS`. A "linear" case is also
    read at ten times its size."""


class Load(NamedTuple):
    outcome: str
    seconds: float = 0
    """Of the processor, on all threads."""
    peak: int = 0
    growth: int = 0


def limits(cases):
    faults = _extremes([case for case in cases if case.expect != "linear"])
    print()
    faults += _growth([case for case in cases if case.expect == "linear"])
    print(f"\nOut of bounds: {'; '.join(faults) or 'none'}.")


def _extremes(cases):
    header("Input", "Outcome", "Time", "Peak memory", left=2)
    faults = []
    for case in cases:
        [load] = _loads(case, [case.size])
        row(case.name, load.outcome, shown(load.seconds), _megabytes(load.peak))
        if load.seconds > PROMPT_SECONDS or not _is_sound(load, case.expect):
            faults.append(case.name)
    return faults


def _growth(cases):
    header("Input", "Time", "Ten times the size", "÷", "Added memory", "Ten times the size", "÷")
    faults = []
    for case in cases:
        *_, usual, large = _loads(case, [max(1, case.size // 20), case.size, 10 * case.size])
        slower = large.seconds / max(usual.seconds, _NOISE_SECONDS)
        larger = large.growth / max(usual.growth, _NOISE_BYTES)
        row(
            case.name if large.outcome == "read" else f"{case.name} ({large.outcome})",
            *(shown(usual.seconds), shown(large.seconds), ratio(slower)),
            *(_megabytes(usual.growth), _megabytes(large.growth), ratio(larger)),
        )
        if max(slower, larger) > MOST_GROWTH or not _is_sound(large, "read"):
            faults.append(case.name)
    return faults


def _is_sound(load, outcome):
    return load.outcome.startswith(outcome) and load.peak <= BUDGET + OVERHEAD


def _megabytes(size):
    return f"{size / 1e6:,.0f} MB"


def _loads(case, sizes):
    """Load each size in turn, in one new process. The first also loads the compiled code."""
    context = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder:
        calls = []
        for at, size in enumerate(sizes):
            path = Path(folder, f"{at}-{case.file}")
            calls.append({"source": path, **case.options, **(case.write(path, size) or {})})
        answers = context.SimpleQueue()
        process = context.Process(target=_load_each, args=(calls, answers))
        process.start()
        process.join(_PATIENCE)
        failure = Load("hung" if process.is_alive() else "crashed")
        process.kill()
        process.join()
        return [failure if answers.empty() else answers.get() for _ in sizes]


def _load_each(calls, answers):
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))
    logging.getLogger("basketry").setLevel("ERROR")
    import basketry as bk

    bk.load([["tea"]])
    before = memory_of("VmRSS")
    for call in calls:
        started, outcome = _processor_seconds(), "read"
        try:
            bk.load(call.pop("source"), **call, max_memory=BUDGET)
        except bk.BasketryError as error:
            outcome = f"refused: {type(error).__name__}"
        # A workbook is read by a child, whose peak starts as that of this process.
        child = 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
        peak = memory_of("VmHWM")
        peak = max(peak, before + child if child > peak else 0)
        answers.put(Load(outcome, _processor_seconds() - started, peak, peak - before))


def _processor_seconds():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


if __name__ == "__main__":  # For some of the cases: python -m benchmarks.limits JSON
    from benchmarks import limits_documents, limits_tables

    every = limits_tables.CASES + limits_documents.CASES
    limits([case for case in every if all(word in case.name for word in sys.argv[1:])])
