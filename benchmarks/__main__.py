"""Runs the named suites, or all, and prints a Markdown table for each."""

import argparse
import io
import logging
import os
import sys
from contextlib import redirect_stdout
from functools import partial


def all_suites():
    # Not at the top, since each process that measures a tool imports this file.
    from benchmarks import (
        amounts,
        classifying,
        database,
        features,
        findings,
        growth,
        habits,
        hit_rates,
        limits_documents,
        limits_tables,
        recommending,
        report,
        sequences,
        small,
        subgroups,
        unbounded,
        verbs,
        web,
    )
    from benchmarks.comparing import compare
    from benchmarks.fresh import fresh
    from benchmarks.limits import limits
    from benchmarks.suites import suites

    return {
        "start-up": growth.start_up,
        **{name: partial(compare, suite) for name, suite in suites().items()},
        "fresh": fresh,
        "small": small.small,
        "subgroups": subgroups.subgroups,
        "no-thresholds": unbounded.no_thresholds,
        "amounts": amounts.amounts,
        "richest": amounts.richest,
        "tables": growth.tables,
        "pieces": growth.pieces,
        "limits": partial(limits, limits_tables.CASES + limits_documents.CASES),
        "sources": features.sources,
        "results": features.results,
        "verbs": verbs.verbs,
        "weblog": web.weblog,
        "database": database.database,
        "sequences": sequences.patterns,
        "sequence-kinds": sequences.kinds,
        "million-sequences": sequences.million,
        "hit-rates": hit_rates.hit_rates,
        "next-page": hit_rates.next_page,
        "fitting": recommending.fitting,
        "related": recommending.related,
        "carts": recommending.speed,
        "habits": habits.speed,
        "habits-trust": habits.trust,
        "findings": findings.speed,
        "nulls": findings.nulls,
        "planted": findings.planted,
        "classifying": classifying.given_splits,
        "learners": classifying.beside_others,
        "applying": classifying.applying,
        "report": report.report,
    }


def main():
    from benchmarks import page

    if not os.environ.get("BASKETRY_DATA"):
        sys.exit("Set BASKETRY_DATA to the folder of public data. See docs/performance.md.")
    logging.getLogger("basketry").setLevel("ERROR")
    known, parser = all_suites(), argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=", ".join(known))
    parser.add_argument("--write", action="store_true", help="put them in docs/performance.md")
    options = parser.parse_args()
    for name in set(options.suites) - known.keys():
        parser.error(f"there is no suite {name}")
    for name in options.suites or known:
        print(f"### {name}\n", flush=True)
        with redirect_stdout(io.StringIO()) as table:
            known[name]()
        print(table.getvalue(), flush=True)
        if options.write:
            page.put(name, table.getvalue())
    if options.write:
        page.draw()


if __name__ == "__main__":
    main()
