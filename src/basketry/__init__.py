"""Exact, fast association rule mining: from baskets to rules such as {milk, diapers} ⇒ {beer}."""

import importlib
from typing import TYPE_CHECKING, Any

from basketry import forks  # noqa: F401 - it watches for forks from now on
from basketry.errors import BasketryError, DataError, OptionError, OutputError, TooLargeError

if TYPE_CHECKING:
    from basketry.analysis.discovery import discover
    from basketry.analysis.evaluation import evaluate
    from basketry.analysis.explanation import Explanation, explain
    from basketry.analysis.inspection import Inspection, inspect
    from basketry.analysis.lattices import Lattice, lattice
    from basketry.analysis.recommending import Recommender
    from basketry.analysis.redundancy import productive
    from basketry.analysis.significance import significant
    from basketry.analysis.tracing import Trace, trace
    from basketry.api.loading import load
    from basketry.api.verbs import count_itemsets, count_rules, itemsets, recount, rules
    from basketry.model.patterns import Itemset, Itemsets, Rule, Rules
    from basketry.model.transactions import Transactions
    from basketry.storage.read import read_itemsets, read_rules
    from basketry.views.report import report

# These load Numba and Polars, which takes a third of a second. So they wait until first use.
_HOMES = {
    "api.loading": "load",
    "api.verbs": "count_itemsets count_rules itemsets recount rules",
    "model.patterns": "Itemset Itemsets Rule Rules",
    "model.transactions": "Transactions",
    "storage.read": "read_itemsets read_rules",
    "analysis.discovery": "discover",
    "analysis.evaluation": "evaluate",
    "analysis.explanation": "Explanation explain",
    "analysis.inspection": "Inspection inspect",
    "analysis.lattices": "Lattice lattice",
    "analysis.recommending": "Recommender",
    "analysis.redundancy": "productive",
    "analysis.significance": "significant",
    "analysis.tracing": "Trace trace",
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
    "Recommender",
    "Rule",
    "Rules",
    "TooLargeError",
    "Trace",
    "Transactions",
    "count_itemsets",
    "count_rules",
    "discover",
    "evaluate",
    "explain",
    "inspect",
    "itemsets",
    "lattice",
    "load",
    "productive",
    "read_itemsets",
    "read_rules",
    "recount",
    "report",
    "rules",
    "significant",
    "trace",
]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names.split():
            module = importlib.import_module(f"{__name__}.{home}")
            return globals().setdefault(name, getattr(module, name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
