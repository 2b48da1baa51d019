"""Runs a suite's tools side by side."""

import sys
from statistics import geometric_mean

from benchmarks.measure import measure
from benchmarks.timing import header, ratio, row

RATIO = "Best peer ÷ Basketry"
WORTH_TIMING = 0.1  # Seconds. Below this, a ratio says more about fixed costs than about speed.
_IMPLIED = "algorithm", "kind"


def compare(suite):
    peers = len(suite.tools) > 1
    label = RATIO if "Basketry" in suite.tools else " ÷ ".join(reversed(suite.tools))
    header("Data", "Options", *suite.tools, *[label] * peers, left=2)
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
            f"{1000 * s:,.{int(s < 0.1)}f} ms" + f", {m / 1e6:,.0f} MB" * suite.shows_memory
            for s, m in zip([ours, *theirs], memory, strict=True)
        ]
        if peers:
            cells.append(ratio(min(theirs) / ours))
            ratios += [min(theirs) / ours] * bool(overhead or min(theirs) > WORTH_TIMING)
        shown = ", ".join(f"{key} {value}" for key, value in options.items() if key not in _IMPLIED)
        row(name.split(".")[0], shown.removeprefix("verb "), *cells)
    if len(ratios) > 3:
        scope = "" if suite.peer_overhead else " where the peer takes over 100 ms"
        print(f"\nGeometric mean{scope}: {geometric_mean(ratios):.1f}.")
