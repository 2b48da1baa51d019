"""What is compared with what."""

import json
from functools import partial
from typing import NamedTuple

from benchmarks import tools
from benchmarks.inputs import data_folder

_ONLINE = "online_retail.csv.gz"


class Suite(NamedTuple):
    workloads: list[tuple[str, dict]]
    tools: dict
    """Basketry comes first."""
    takes_path: bool = False
    peer_overhead: object = None
    """A call whose time is subtracted from the peers' times."""
    shows_memory: bool = True


def _pyfim(job, *functions):
    return {f"PyFIM {name}": partial(job, function=name) for name in functions}


def suites():
    reference = json.loads((data_folder() / "reference.json").read_text())
    counts = [(row["file"], {"count": row["min_count"]}) for row in reference]
    rules = [
        (row["file"], {"count": row["min_count"], "confidence": row["min_confidence"]})
        for row in reference
    ]
    search = {
        "chess.dat.gz": 959,
        "accidents_10k.dat.gz": 1000,
        "mushroom.dat.gz": 82,
        "BMS-WebView-2.dat.gz": 10,
        "T40I10D100K_10k.dat.gz": 50,
        "kosarak_100k.dat.gz": 150,
        "retail.dat.gz": 5,
        "T10I4D100K.dat.gz": 10,
        "sparse_1M": 100,
        "wide_1M": 20,
        "long_1M": 5000,
        "dense_1M": 100_000,
    }
    counting = {"Basketry": tools.basketry_count, **_pyfim(tools.pyfim_count, "fpgrowth", "eclat")}

    def itemsets(workloads, functions, **options):
        workloads = [(name, own | options) for name, own in workloads]
        return Suite(
            workloads,
            {"Basketry": tools.basketry_itemsets, **_pyfim(tools.pyfim_itemsets, *functions)},
            shows_memory=False,
        )

    condensed = [*counts, ("chess.dat.gz", {"count": 959})]
    return {
        "search": Suite(
            [(name, {"count": count}) for name, count in search.items()],
            counting,
            peer_overhead=tools.pyfim_load,
        ),
        "large": Suite(
            [("sparse_10M", {"count": 1000})],
            {"Basketry": tools.basketry_count},
        ),
        "rules": Suite(
            [(name, options | {"max_consequent": 1}) for name, options in rules],
            {"Basketry": tools.basketry_rules, **_pyfim(tools.pyfim_rules, "fpgrowth", "eclat")},
        ),
        "any-rules": Suite(
            rules[:1],
            {
                "Basketry": tools.basketry_rules,
                "rusket": tools.rusket_rules,
                "mlxtend": tools.mlxtend_rules,
                "efficient-apriori": tools.efficient_apriori_rules,
            },
        ),
        "command": Suite(
            [("online_retail.csv", {"count": 130, "confidence": 0.5})],
            {
                "Basketry": partial(tools.command, ours=True),
                "pandas and mlxtend": partial(tools.command, ours=False),
            },
            takes_path=True,
            shows_memory=False,
        ),
        "loading": Suite(
            [(f"lines_20M{variant}.csv", {}) for variant in ("", "_shuffled", "_wide")],
            {"Basketry": tools.basketry_load, "Polars read_csv": tools.polars_read},
            takes_path=True,
        ),
        "memory": Suite(
            [(f"lines_20M{variant}.csv", {"count": 5}) for variant in ("", "_shuffled", "_wide")],
            {"Basketry": tools.basketry_load},
            takes_path=True,
        ),
        "compat": Suite(
            rules[:1],
            {
                "Basketry": partial(tools.mlxtend_rules, ours=True, encoded=True),
                "mlxtend": partial(tools.mlxtend_rules, encoded=True),
            },
        ),
        "choosing": Suite(
            [
                *(
                    (name, {"verb": "rules", "top": 100})
                    for name in ("groceries.csv", "retail.dat.gz", _ONLINE)
                ),
                (
                    "chess.dat.gz",
                    {"verb": "rules", "top": 100, "max_antecedent": 4, "max_consequent": 1},
                ),
                *(
                    (name, {"verb": "rules"})
                    for name in ("mushroom.dat.gz", "groceries_with_giants")
                ),
                *(
                    (_ONLINE, {"verb": "rules", "top": 100, "by": by, "count": 50})
                    for by in ("confidence", "lift")
                ),
                *((name, {"verb": "discover"}) for name in ("groceries.csv", _ONLINE)),
                *(
                    (
                        "retail.dat.gz",
                        {"verb": "rules", "count": 9, "min_confidence": 0.7, "then": then},
                    )
                    for then in ("productive", "significant")
                ),
            ],
            {"Basketry": tools.basketry_verb},
        ),
        "consequent": Suite(
            [
                (
                    "groceries.csv",
                    {"verb": "rules", "count": 3, "consequent": "female sanitary products"},
                ),
                (
                    "groceries.csv",
                    {"verb": "rules", "count": 5, "consequent": "female sanitary products"},
                ),
                ("retail.dat.gz", {"verb": "rules", "count": 9, "consequent": "1396"}),
                (_ONLINE, {"verb": "rules", "count": 60, "consequent": "20707"}),
            ],
            {"Fixed": tools.basketry_verb, "Filtered": tools.basketry_filtered},
        ),
        "hierarchy": Suite(
            [("groceries.csv", {"count": count, "confidence": 0.5}) for count in (99, 30)],
            {
                "Basketry": tools.basketry_hierarchy,
                **_pyfim(tools.pyfim_hierarchy, "fpgrowth", "eclat"),
            },
        ),
        "apriori": itemsets(counts, ["apriori"], algorithm="apriori"),
        "fpgrowth": itemsets(counts, ["fpgrowth"], algorithm="fpgrowth"),
        "closed": itemsets(condensed, ["fpgrowth", "eclat"], kind="closed"),
        "maximal": itemsets(condensed, ["fpgrowth", "eclat"], kind="maximal"),
        "generators": itemsets(condensed, ["fpgrowth", "eclat"], kind="generators"),
    }
