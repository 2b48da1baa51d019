"""Runs the named suites, or all, and prints a Markdown table for each."""

import argparse
import os
import sys
from statistics import geometric_mean

from benchmarks.measure import measure
from benchmarks.suites import suites

_IMPLIED = "algorithm", "kind"
_WORTH_TIMING = 0.1  # Seconds. Below this, a ratio says more about fixed costs than about speed.


def run(suite):
    peers = len(suite.tools) > 1
    print(f"\n### {suite.title}\n")
    print(_row("Data", "Options", *suite.tools, *["Best peer ÷ Basketry"] * peers))
    print(_row("---", "---", *["---:"] * (len(suite.tools) + peers)))
    ratios = []
    for name, options in suite.workloads:
        results = [measure(tool, name, options, suite.takes_path) for tool in suite.tools.values()]
        answers = dict(zip(suite.tools, (result.answer for result in results), strict=True))
        if any(result.answer != results[0].answer for result in results):
            sys.exit(f"The answers on {name} differ: {answers}")
        overhead = (
            measure(suite.peer_overhead, name, options, False).seconds if suite.peer_overhead else 0
        )
        ours, *theirs = [results[0].seconds, *(result.seconds - overhead for result in results[1:])]
        memory = [result.peak if suite.takes_path else result.growth for result in results]
        cells = [
            f"{1000 * s:,.{int(s < 0.1)}f} ms, {m / 1e6:,.0f} MB"
            for s, m in zip([ours, *theirs], memory, strict=True)
        ]
        if peers:
            cells.append(
                f"{min(theirs) / ours:.2f}" if min(theirs) < ours else f"{min(theirs) / ours:.1f}"
            )
            ratios += [min(theirs) / ours] * bool(overhead or min(theirs) > _WORTH_TIMING)
        print(_row(name.split(".")[0], _shown(options), *cells), flush=True)
    if len(ratios) > 3:
        scope = "" if suite.peer_overhead else " where the peer takes over 100 ms"
        print(f"\nGeometric mean{scope}: {geometric_mean(ratios):.1f}.")


def _shown(options):
    return ", ".join(f"{name} {value}" for name, value in options.items() if name not in _IMPLIED)


def _row(*cells):
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    if not os.environ.get("BASKETRY_DATA"):
        sys.exit("Set BASKETRY_DATA to the folder of public data. See docs/performance.md.")
    known = suites()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=", ".join(known))
    for name in parser.parse_args().suites or known:
        run(known[name] if name in known else parser.error(f"there is no suite {name}"))
