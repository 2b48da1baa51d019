"""What the suites that print their own tables share."""

import os
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple


class Run(NamedTuple):
    seconds: float
    peak: int
    printed: str
    notices: str


def best(call, runs=3, enough=2):
    """The shortest of some runs, or of two if they take `enough` seconds. The first may compile."""
    times = []
    while len(times) < runs and (len(times) < 2 or sum(times) < enough):
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return min(times)


def command(*words, env=None):
    """Run `basketry` as a whole process."""
    # A process starts with the peak memory of the one that forks it, so a small one does that.
    launcher = (
        "import os, sys, time; started = time.perf_counter();"
        "_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.executable, sys.argv[2:]), 0);"
        "open(sys.argv[1], 'w').write(f'{time.perf_counter() - started} {usage.ru_maxrss}');"
        "sys.exit(bool(status))"
    )
    with tempfile.NamedTemporaryFile("r") as report:
        program = [sys.executable, "-m", "basketry", *map(str, words)]
        done = subprocess.run(
            [sys.executable, "-S", "-c", launcher, report.name, *program],
            capture_output=True,
            text=True,
            env=os.environ | (env or {}),
        )
        if done.returncode:
            sys.exit(f"basketry {' '.join(program[3:])}\n{done.stderr}")
        seconds, peak = report.read().split()
    return Run(float(seconds), 1024 * int(peak), done.stdout, done.stderr)


def as_flags(options):
    named = {name.replace("_", "-"): value for name, value in options.items()}
    return [f"--{name}={value}" if value else f"--no-{name}" for name, value in named.items()]


def best_command(*words):
    """The first run may compile, so it counts only if it is long anyway."""
    runs = [command(*words)]
    while len(runs) < 3 and (len(runs) < 2 or runs[-1].seconds < 1):
        runs.append(command(*words))
    return min(runs)


def shown(seconds):
    return f"{1000 * seconds:,.{int(seconds < 0.1)}f} ms" if seconds < 1 else f"{seconds:.1f} s"


def ratio(value):
    return f"{value:.2f}" if value < 1 else f"{value:.1f}"


def header(*names, left=1):
    row(*names)
    row(*["---"] * left, *["---:"] * (len(names) - left))


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
