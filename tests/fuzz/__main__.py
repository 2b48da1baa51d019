"""NUMBA_BOUNDSCHECK=1 python -m tests.fuzz TARGET --seconds 60 --seed 1

Prints the first case that fails at each place, and exits non-zero if there is any. The seconds are
of processor time.
"""

import argparse
import faulthandler
import logging
import os
import re
import signal
import sys
import traceback
import warnings
from contextlib import chdir
from itertools import count
from tempfile import TemporaryDirectory

from numba.core.compiler_lock import global_compiler_lock
from polars.exceptions import PanicException

from tests.fuzz import make_case, run_case
from tests.fuzz.targets import TARGETS

HANG_SECONDS = 5
"""Of processor time, for a case of at most 300,000 characters."""


def interrupt(*_):
    if not global_compiler_lock.is_locked():
        raise RuntimeError("The case hangs.")


def squeezed(argument):
    """Short enough to read."""
    return re.sub(r"(.{1,12}?)\1{20,}", r"<\1 many times>", repr(argument)[:20_000])[:700]


def processor_time():
    """With that of other processes, such as the parser of workbooks."""
    return sum(os.times()[:4])


def fuzz(target, seed, start, seconds):
    started, places, cases, accepted = processor_time(), set(), 0, 0
    for number in count(start):
        function, *arguments = make_case(target, seed, number)
        signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS, HANG_SECONDS)
        try:
            accepted += run_case(function, *arguments)
        except (Exception, PanicException) as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [f for f in frames if "/basketry/" in f.filename] or frames
            if (place := (own[-1].filename, own[-1].lineno)) not in places:
                places.add(place)
                print(f"\n--seed {seed} --start {number}: {function.__name__}")
                print(*(f"  {squeezed(argument)}" for argument in arguments), sep="\n")
                print(*traceback.format_list(own[-2:]), f"{error!r:.300}", sep="", flush=True)
        signal.setitimer(signal.ITIMER_PROF, 0)
        cases += 1
        if (spent := processor_time() - started) >= seconds:
            break
    print(f"{target}: {cases} cases in {spent:.0f} s, {accepted} accepted, {len(places)} faults")
    return len(places)


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument(
        "--seconds", type=float, default=60, help="of the processor. 0 runs one case"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--start", type=int, default=0, help="the number of the first case")
    given = parser.parse_args()
    logging.disable()
    warnings.simplefilter("error", RuntimeWarning)  # Such as NumPy's, on an overflow.
    faulthandler.enable()
    faulthandler.register(signal.SIGTERM, chain=True)  # Shows where compiled code hangs.
    signal.signal(signal.SIGPROF, interrupt)
    with TemporaryDirectory() as folder, chdir(folder):
        faults = fuzz(given.target, given.seed, given.start, given.seconds)
    sys.exit(bool(faults))


main()
