"""Times one tool on one workload, in a process of its own."""

import logging
import multiprocessing
import re
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks.inputs import lists_of, path_of

_MOST_RUNS, _ENOUGH_SECONDS = 7, 5


class Measurement(NamedTuple):
    answer: object
    seconds: float
    """Of the best run."""
    growth: int
    """How far the first run took memory above that of the warmed process, in bytes."""
    peak: int


def measure(tool, name, options, takes_path):
    if takes_path:
        path_of(name)  # Making the file would count towards the peak of the tool's process.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_measure, tool, name, options, takes_path).result()


def _measure(tool, name, options, takes_path):
    logging.getLogger("basketry").setLevel("ERROR")
    source = path_of(name) if takes_path else lists_of(name)
    if not takes_path:  # Imports and compiled code are no part of the work.
        sample = [basket[:3] for basket in source[:20]] + [
            [item] for basket in source[:99] for item in basket
        ]
        tool(sample, **options | {"count": 1})[0]()
    call, answer_of = tool(source, **options)

    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before, times = memory_of("VmRSS"), []
    while len(times) < _MOST_RUNS and sum(times) < _ENOUGH_SECONDS * (1 if times[1:] else 2):
        started = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - started)
        if len(times) == 1:
            peak, answer = memory_of("VmHWM"), answer_of(result)
        del result
    return Measurement(answer, min(times), peak - before, peak)


def memory_of(field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])
