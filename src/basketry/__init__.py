"""Exact, fast association rule mining: from baskets to rules such as {milk, diapers} ⇒ {beer}.

The examples in all docstrings assume `import basketry as bk`.
"""

import importlib
from typing import TYPE_CHECKING, Any

from basketry.errors import BasketryError, DataError, OptionError, OutputError, TooLargeError
from basketry.runtime import forks  # noqa: F401 - it watches for forks from now on

if TYPE_CHECKING:
    from basketry import examples
    from basketry.api.applying import fires
    from basketry.api.loading import load
    from basketry.api.sequences import count_sequences, sequences, sequential_rules
    from basketry.api.verbs import count_itemsets, count_rules, itemsets, recount, rules
    from basketry.model.patterns import Itemset, Itemsets, Pattern, Rule, Rules, Sequences
    from basketry.model.transactions import Transactions
    from basketry.recommend.evaluate import evaluate
    from basketry.recommend.recommender import Recommender
    from basketry.recommend.related import related
    from basketry.stats.bundles import bundles
    from basketry.stats.comparing.compare import compare
    from basketry.stats.comparing.items import item_changes
    from basketry.stats.discover import discover
    from basketry.stats.next_visit import next_visit
    from basketry.stats.productive import productive
    from basketry.stats.significance import significant
    from basketry.stats.substitutes import substitutes
    from basketry.storage.read import read_itemsets, read_rules, read_sequences
    from basketry.teaching.explain import Explanation, explain
    from basketry.teaching.inspect import Inspection, inspect
    from basketry.teaching.lattice import Lattice, lattice
    from basketry.teaching.trace import Trace, trace
    from basketry.views.report import report

# These load Numba and Polars, which takes a third of a second. So they wait until first use.
_HOMES = {
    "api.applying": "fires",
    "api.loading": "load",
    "api.sequences": "count_sequences sequences sequential_rules",
    "api.verbs": "count_itemsets count_rules itemsets recount rules",
    "model.patterns": "Itemset Itemsets Pattern Rule Rules Sequences",
    "model.transactions": "Transactions",
    "storage.read": "read_itemsets read_rules read_sequences",
    "stats.comparing.compare": "compare",
    "stats.comparing.items": "item_changes",
    "stats.bundles": "bundles",
    "stats.discover": "discover",
    "recommend.evaluate": "evaluate",
    "teaching.explain": "Explanation explain",
    "teaching.inspect": "Inspection inspect",
    "teaching.lattice": "Lattice lattice",
    "recommend.recommender": "Recommender",
    "recommend.related": "related",
    "stats.productive": "productive",
    "stats.significance": "significant",
    "stats.substitutes": "substitutes",
    "stats.next_visit": "next_visit",
    "teaching.trace": "Trace trace",
    "views.report": "report",
}

__all__ = [
    "BasketryError",
    "DataError",
    "Explanation",
    "Inspection",
    "Itemset",
    "Itemsets",
    "Lattice",
    "OptionError",
    "OutputError",
    "Pattern",
    "Recommender",
    "Rule",
    "Rules",
    "Sequences",
    "TooLargeError",
    "Trace",
    "Transactions",
    "bundles",
    "compare",
    "count_itemsets",
    "count_rules",
    "count_sequences",
    "discover",
    "evaluate",
    "examples",
    "explain",
    "fires",
    "inspect",
    "item_changes",
    "itemsets",
    "lattice",
    "load",
    "next_visit",
    "productive",
    "read_itemsets",
    "read_rules",
    "read_sequences",
    "recount",
    "related",
    "report",
    "rules",
    "sequences",
    "sequential_rules",
    "significant",
    "substitutes",
    "trace",
]


def __getattr__(name: str) -> Any:
    if name == "examples":
        return importlib.import_module(f"{__name__}.{name}")
    for home, names in _HOMES.items():
        if name in names.split():
            module = importlib.import_module(f"{__name__}.{home}")
            return globals().setdefault(name, getattr(module, name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
