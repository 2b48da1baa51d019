"""Whole processes: start-up, tables of growing size, and files beyond memory."""

import re
import sys
import tempfile
from pathlib import Path

from benchmarks.inputs import path_of
from benchmarks.timing import best_command, command, header, ratio, row, shown

_SHOP = Path(__file__).parent.parent / "src/basketry/examples/files/shop.csv"


def _megabytes(run):
    return f"{run.peak / 1e6:,.0f} MB"


def start_up():
    header("Command", "With an empty cache", "After `compile`", "Peak memory")
    jobs = {
        "rules examples/shop.csv --min-count 2": ("rules", _SHOP, "--min-count", 2),
        "discover groceries.csv": ("discover", path_of("groceries.csv")),
        "--help": ("--help",),
    }
    with tempfile.TemporaryDirectory() as folder:

        def run(cache, *words):
            env = {"BASKETRY_CACHE": f"{folder}/{cache}", "BASKETRY_ALWAYS_COMPILE": ""}
            return command(*words, env=env)

        compiling = run("full", "compile")
        for name, words in jobs.items():
            first, warm = run(words[0], *words), min(run("full", *words) for _ in range(3))
            row(f"`basketry {name}`", shown(first.seconds), shown(warm.seconds), _megabytes(first))
        row("`basketry compile`", shown(compiling.seconds), "", _megabytes(compiling))


def tables():
    header("Rows", "Rules", "Time", "Peak memory", left=0)
    job = (
        "--layout table --min-confidence 0.95 --max-antecedent 3 --consequent income=large --count"
    )
    for rows in (48_842, 500_000, 1_000_000, 2_500_000, 5_000_000):
        path = path_of("adult.csv.gz" if rows == 48_842 else f"census_{rows}.csv")
        run = best_command("rules", path, *job.split(), "--min-count", rows * 1000 // 48_842)
        row(f"{rows:,}", run.printed.strip(), shown(run.seconds), _megabytes(run))


def pieces():
    header(
        "File",
        "Options",
        "Passes",
        "Pieces",
        "Candidates",
        "Time",
        "Peak memory",
        "÷ in memory",
        left=2,
    )
    job = "--basket Order --item Product --min-support 0.001 --min-confidence 0.5 --count"
    small = [
        "--algorithm partition",
        "--algorithm partition --max-memory 200MB",
        "--algorithm sampling",
    ]
    large = ["--max-memory 1GB", "--max-memory 1GB --algorithm sampling"]
    for name, ways in (("orders_2M.csv", small), ("orders_26M.csv", large)):
        path = path_of(name)
        timed = best_command if ways is small else command
        runs = {
            way: timed("rules", path, *job.split(), *way.split())
            for way in ["--max-memory 20GB", *ways]
        }
        whole = next(iter(runs.values()))
        for way, run in runs.items():
            if run.printed != whole.printed:
                sys.exit(f"With {way}, {name} has {run.printed} rules, and not {whole.printed}.")
            work = re.search(r"took (\d+) .* over (\d+) .* with ([\d,]+)", run.notices)
            row(
                f"{path.stat().st_size / 1e9:.1f} GB",
                f"`{way}`",
                *(work.groups() if work else [""] * 3),
                shown(run.seconds),
                _megabytes(run),
                ratio(run.seconds / whole.seconds),
            )
