"""Finds what users call, and runs the examples in its docstrings."""

import doctest
import importlib
import inspect
from functools import cached_property

import basketry as bk

# Members that only the package's other modules, or scikit-learn's tools, use.
INTERNAL = {
    "Result": "also_from check_columns codes_by_row counted_in for_screen introduction itemsets "
    "preview refuse_across_visits refuse_from select_lists spans_baskets summary unit",
    "Transactions": "attribute basket_names counted customers from_codes groups independent "
    "read_from subset table with_items without_customers without_unused",
    "Recommender": "best_codes",
    "Page": "lines",
    "TransactionEncoder": "get_params set_params",
}


def public_in(module_name):
    """A module's functions and classes, and their methods and properties, each once by name."""
    module, found = importlib.import_module(module_name), {}
    for name in module.__all__:
        if not inspect.ismodule(member := getattr(module, name)):
            found[f"{module_name}.{name}"] = member
            found |= _members(member) if inspect.isclass(member) else {}
    return found


def _members(kind):
    own = [base for base in kind.__mro__ if base.__module__.startswith("basketry")]
    internal = " ".join(INTERNAL.get(base.__name__, "") for base in own).split()
    return {
        f"{base.__name__}.{name}": member
        for base in own
        for name, member in vars(base).items()
        if inspect.isfunction(member) or isinstance(member, property | cached_property)
        if name[0] != "_" and name not in internal
    }


def check_example(name, member, **names):
    """Run it in the current folder, with nothing but `bk` and these names defined."""
    text = inspect.cleandoc(member.__doc__ or "")
    test = doctest.DocTestParser().get_doctest(text, {"bk": bk, **names}, name, None, 0)
    assert "\nExamples:\n" in text and test.examples, f"{name} has no example."
    report = []
    failed = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, out=report.append).failed
    assert not failed, "".join(report)
