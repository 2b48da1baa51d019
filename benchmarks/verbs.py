"""Each verb through Python and the command, on a generated shop and on one ten times as large."""

import tempfile
from functools import cache, partial
from pathlib import Path

import basketry as bk
from benchmarks.shop import shop
from benchmarks.timing import as_flags, best, command, header, ratio, row, shown

_SIZES = (2_000, 3), (20_000, 1)  # Customers, and runs. The small shop's runs compile the code.
_LINES = {"basket": "basket", "item": "item"}
_MORE = {name: name for name in ("amount", "customer", "label", "time")}
_OF_LOADING = {*_MORE, "group", "period"}
_COMMON = {"min_support": 0.0002}
_ALGORITHMS = "apriori", "fpgrowth", "partition", "sampling"
_SEARCHES = [
    _COMMON,
    *(_COMMON | {"algorithm": name} for name in _ALGORITHMS),
    *(_COMMON | {"kind": name} for name in ("closed", "maximal")),
]
"""These read only baskets and items. All other calls read every column."""
_CALLS = [
    ("itemsets", {"top": 20, "by": "amount"}),
    ("bundles", {}),
    ("rules", {}),
    ("inspect", {}),
    ("discover", {}),
    ("discover", {"across": "family"}),
    ("discover", {"period": "month"}),
    ("compare", {"period": "quarter"}),
    ("compare", {"group": "store"}),
    ("item_changes", {"group": "store"}),
    ("substitutes", {}),
    ("substitutes", {"customer": False}),
    ("next_visit", {}),
    ("sequences", {"top": 100}),
    ("sequential_rules", {"top": 100}),
    ("related", {}),
    ("evaluate", {}),
]


def verbs():
    header("Call", "Python, small", "Command", "Python, large", "Command", "Growth")
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{customers}.parquet") for customers, _ in _SIZES]
        for path, (customers, _) in zip(paths, _SIZES, strict=True):
            shop(customers).write_parquet(path)
        for cases in zip(*map(_cases, paths), strict=True):
            times, cells = [], []
            for (_, call, words), (_, runs) in zip(cases, _SIZES, strict=True):
                times.append(best(call, runs))
                seconds = (command(*words).seconds for _ in range(min(runs, 2)))
                cells += shown(times[-1]), shown(min(seconds)) if words else ""
            row(cases[0][0], *cells, ratio(times[1] / times[0]))


def _cases(path):
    """Each one's name, call and command. The command loads the file, but the call has baskets."""
    load = cache(partial(bk.load, path, **_LINES))

    def words(verb, options, *more):
        return [verb.replace("_", "-"), path, *more, *as_flags(_LINES | options)]

    whole = [*words("itemsets", _MORE | {"min_support": 1}), "--count"]
    yield "`load`", partial(load.__wrapped__, **_MORE), whole
    searches = [("itemsets", options) for options in _SEARCHES]
    for verb, options in searches + [(verb, _MORE | options) for verb, options in _CALLS]:
        reading = {name: options[name] for name in sorted(options.keys() & _OF_LOADING)}
        others = {name: options[name] for name in options.keys() - _OF_LOADING}
        own = (pair for pair in options.items() if pair not in (_MORE | _COMMON).items())
        named = (f"{name}={value!r}" for name, value in own)
        name = f"`{verb}({', '.join(named)})`".replace("'", '"').replace("()", "")
        yield name, partial(getattr(bk, verb), load(**reading), **others), words(verb, options)

    data = load(**_MORE)
    rules = bk.rules(data, **_COMMON, min_confidence=0.1)
    rule = " => ".join(map(str, rules[0].antecedent[:1] + rules[0].consequent[:1]))
    yield "`explain`", partial(bk.explain, data, rule), words("explain", _MORE, rule)
    yield "`Recommender`", partial(bk.Recommender, data), None
    yield "`recount`", partial(bk.recount, rules, data), None
    yield "`productive`", partial(bk.productive, rules), None
    yield "`significant`", partial(bk.significant, rules), None
