"""The functions of mlxtend 0.25's `frequent_patterns`, and its `TransactionEncoder`.

The manual's guide to switching lists the differences.
"""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import chain, pairwise
from numbers import Real
from typing import Any, Self

import numpy as np
import polars as pl

from basketry.api import verbs
from basketry.errors import DataError, OptionError
from basketry.extras import require
from basketry.mining.rule_generation import RuleGenerator
from basketry.mining.subsets import with_subsets
from basketry.model.items import ItemTable
from basketry.model.lists import CODE, ItemLists, offsets_of
from basketry.model.patterns import Rules
from basketry.options.thresholds import Kind, Thresholds
from basketry.runtime.arrays import Array
from basketry.runtime.context import current

pd = require("pandas", "pandas")

__all__ = ["TransactionEncoder", "apriori", "association_rules", "fpgrowth", "fpmax", "hmine"]

_METRICS = [
    "antecedent support",
    "consequent support",
    "support",
    "confidence",
    "lift",
    "representativity",
    "leverage",
    "conviction",
    "zhangs_metric",
    "jaccard",
    "certainty",
    "kulczynski",
]
_UNDEFINED_AS = {"conviction": np.inf, "zhangs_metric": 0.0, "certainty": 0.0}  # mlxtend's 0/0.
_FRAME_ROW_BYTES = 256  # A rule, and its row of the frame.
_FINEST = 1 << 52


def apriori(
    df: Any,
    min_support: float = 0.5,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
    low_memory: bool = False,
    n_jobs: int = 1,
) -> Any:
    """Find the frequent itemsets of a one-hot frame, by size and then by column.

    Memory is low with or without `low_memory`.

    Examples:
        >>> import pandas as pd
        >>> from basketry.compat.mlxtend import apriori
        >>> flags = pd.DataFrame({"jam": [True, False], "tea": [True, True]})
        >>> apriori(flags, min_support=0.5, use_colnames=True)["support"].tolist()
        [0.5, 1.0, 0.5]
    """
    threads = n_jobs if n_jobs > 0 else None
    return _itemsets(df, min_support, use_colnames, max_len, verbose, threads=threads)


def fpgrowth(
    df: Any,
    min_support: float = 0.5,
    null_values: bool = False,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
) -> Any:
    """Find the frequent itemsets of a one-hot frame, by size and then by column.

    Examples:
        >>> import pandas as pd
        >>> from basketry.compat.mlxtend import fpgrowth
        >>> flags = pd.DataFrame({"jam": [True, False], "tea": [True, True]})
        >>> [sorted(items) for items in fpgrowth(flags, use_colnames=True)["itemsets"]]
        [['jam'], ['tea'], ['jam', 'tea']]
    """
    _unsupported(null_values=null_values)
    return _itemsets(df, min_support, use_colnames, max_len, verbose)


def fpmax(
    df: Any,
    min_support: float = 0.5,
    null_values: bool = False,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
) -> Any:
    """Find the maximal itemsets of a one-hot frame, by size and then by column.

    Examples:
        >>> import pandas as pd
        >>> from basketry.compat.mlxtend import fpmax
        >>> flags = pd.DataFrame({"jam": [True, False], "tea": [True, True]})
        >>> [sorted(items) for items in fpmax(flags, use_colnames=True)["itemsets"]]
        [['jam', 'tea']]
    """
    _unsupported(null_values=null_values)
    return _itemsets(df, min_support, use_colnames, max_len, verbose, kind="maximal")


def hmine(
    df: Any,
    min_support: float = 0.5,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
) -> Any:
    """Find the frequent itemsets of a one-hot frame, by size and then by column.

    Examples:
        >>> import pandas as pd
        >>> from basketry.compat.mlxtend import hmine
        >>> flags = pd.DataFrame({"jam": [True, False], "tea": [True, True]})
        >>> hmine(flags, min_support=0.5, use_colnames=True)["support"].tolist()
        [0.5, 1.0, 0.5]
    """
    return fpgrowth(df, min_support, False, use_colnames, max_len, verbose)


def association_rules(
    df: Any,
    num_itemsets: int | None = 1,
    df_orig: Any = None,
    null_values: bool = False,
    metric: str = "confidence",
    min_threshold: float = 0.8,
    support_only: bool = False,
    return_metrics: Sequence[str] = _METRICS,
) -> Any:
    """Find the rules of a frame of itemsets whose `metric` is at least `min_threshold`.

    As in mlxtend, `num_itemsets` and `df_orig` matter only with `null_values`.

    Examples:
        >>> import pandas as pd
        >>> from basketry.compat.mlxtend import apriori, association_rules
        >>> flags = pd.DataFrame({"jam": [True, False], "tea": [True, True]})
        >>> rule = association_rules(apriori(flags, use_colnames=True), min_threshold=0.8).iloc[0]
        >>> sorted(rule["antecedents"]), sorted(rule["consequents"])
        (['jam'], ['tea'])
    """
    _unsupported(null_values=null_values)
    if not isinstance(num_itemsets, Real | None):
        raise TypeError(
            f"num_itemsets is a number, not {num_itemsets!r}. Pass the metric as metric=."
        )
    if not len(df):
        raise DataError("The frame of frequent itemsets is empty.")
    if not {"support", "itemsets"} <= set(df.columns):
        raise DataError("The frame needs the columns 'support' and 'itemsets'.")
    metric = "support" if support_only else metric
    if metric not in _METRICS:
        raise OptionError(f"metric must be one of {_METRICS}, not {metric!r}.")
    min_confidence = min(1, max(0, min_threshold)) if metric == "confidence" else 0
    rules, itemsets = _split(df, min_confidence, support_only)

    passed = np.flatnonzero(_metric(rules, metric) >= min_threshold)
    if not len(passed):  # As in mlxtend, every column then has the dtype `object`.
        return pd.DataFrame(columns=["antecedents", "consequents", *return_metrics])
    columns = {f"{name}s": itemsets[rows[passed]] for name, rows in rules.sides.items()}
    for name in return_metrics:
        unknown = support_only and name != "support" and name in _METRICS
        columns[name] = np.full(len(passed), np.nan) if unknown else _metric(rules, name)[passed]
    return pd.DataFrame(columns, copy=False)


def _unsupported(**options: object) -> None:
    for name, value in options.items():
        if value:
            raise OptionError(f"Basketry does not support {name}={value!r}.")


def _itemsets(
    df: Any,
    min_support: float,
    use_colnames: bool,
    max_len: int | None,
    verbose: int,
    kind: Kind = "all",
    threads: int | None = None,
) -> Any:
    matrix, max_len = _flags(df), None if max_len == math.inf else max_len
    sets = verbs.itemsets(
        matrix,
        layout="onehot",
        min_support=min_support,
        max_size=max_len,
        kind=kind,
        threads=threads,
    )
    if verbose:
        print(sets.summary())
    frame = sets.to_polars(["support", "items"]).sort(pl.col("items").list.len(), "items")
    columns = frame["items"].explode(empty_as_null=False).to_numpy().astype(np.int64)
    items = _objects(df.columns.tolist())[columns] if use_colnames else columns
    itemsets = _frozensets(offsets_of(frame["items"].list.len().to_numpy()), items)
    return pd.DataFrame({"support": frame["support"].to_numpy(), "itemsets": itemsets})


def _flags(df: Any) -> Any:
    sparse = len(df.columns) and all(isinstance(kind, pd.SparseDtype) for kind in df.dtypes)
    sparse = sparse and not any(kind.fill_value for kind in df.dtypes)
    matrix = df.sparse.to_coo() if sparse else df.to_numpy()
    values = matrix.data if sparse else matrix
    if values.dtype != bool and values.size:
        if pd.isna(values).any():
            raise DataError("The frame holds NaN. Fill those cells with False.")
        if (others := values[(values != 0) & (values != 1)]).size:
            raise DataError(f"The frame may hold True, False, 0 and 1, but holds {others[0]}.")
    return matrix.astype(bool, copy=False)


def _split(df: Any, min_confidence: float, support_only: bool) -> tuple[Rules, Array]:
    """The rules, and the frozenset for each of their lists."""
    df = df[df["itemsets"].map(len) > 0]
    given = df["itemsets"].to_numpy()
    codes, names = pd.factorize(_objects(list(chain.from_iterable(given))), use_na_sentinel=False)
    sizes = np.fromiter(map(len, given), np.int64, len(given))
    lists = ItemLists(ItemTable.of_size(len(names)), offsets_of(sizes), codes.astype(CODE))
    counts, n = _as_counts(df["support"].to_numpy(float))
    budget = current().budget
    sets, rows = with_subsets(lists, counts, budget)
    if rows < len(sets.counts) and not support_only:
        missing = set(names[sets.items[sets.offsets[-2] :]])
        raise KeyError(
            f"The frame lacks the support of {missing}. Mine it too, or pass support_only=True."
        )
    generator = RuleGenerator(sets, lists.table, n, Thresholds(min_confidence=min_confidence), rows)
    rules = generator.fitting_rules(budget, _FRAME_ROW_BYTES)
    as_given = len(sets.counts) == rows == len(given) and set(map(type, given)) == {frozenset}
    return rules, given if as_given else _frozensets(sets.offsets, names[sets.items])


def _as_counts(supports: Array) -> tuple[Array, int]:
    """Whole counts and an n that give exactly these supports, so rounding decides no rule."""
    if not ((supports >= 0) & (supports <= 1)).all():
        raise DataError("A support is a number from 0 to 1.")
    n = 1
    while n < _FINEST and (odd := supports[np.rint(supports * n) / n != supports]).size:
        denominator = Fraction(odd[0]).limit_denominator(1 << 26).denominator
        n = min(_FINEST, math.lcm(n, denominator)) if n % denominator else _FINEST
    return np.rint(supports * n).astype(np.int64), n


def _metric(rules: Rules, name: str) -> Array:
    if name not in _METRICS:
        raise KeyError(name)
    if name == "representativity":  # The share of baskets with no missing cell.
        return np.ones(len(rules))
    if name.endswith(" support"):
        return rules.counts[name.replace(" support", "_count")] / rules.n
    values = rules.to_polars(name).to_series()
    return (values.fill_nan(_UNDEFINED_AS[name]) if name in _UNDEFINED_AS else values).to_numpy()


def _objects(values: Sequence[Any]) -> Array:
    return np.fromiter(values, object, len(values))


def _frozensets(offsets: Array, items: Array) -> Array:
    flat = items.tolist()
    return _objects([frozenset(flat[start:stop]) for start, stop in pairwise(offsets.tolist())])


class TransactionEncoder:
    """This turns lists of items into a matrix of flags, with a column for each item in order.

    It is a transformer to scikit-learn, but does not need that installed.

    Examples:
        >>> from basketry.compat.mlxtend import TransactionEncoder
        >>> TransactionEncoder().fit_transform([["tea", "jam"], ["tea"]]).tolist()
        [[True, True], [False, True]]
    """

    _as_frame = False

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"

    def fit(self, X: Iterable[Iterable[Any]], y: Any = None) -> Self:  # noqa: N803 - mlxtend's name
        """Learn the items, which are then `columns_`, in sorted order.

        Examples:
            >>> from basketry.compat.mlxtend import TransactionEncoder
            >>> encoder = TransactionEncoder().fit([["tea", "jam"], ["tea"]])
            >>> encoder.columns_
            ['jam', 'tea']
        """
        self.columns_ = sorted(set(chain.from_iterable(X)))
        self.columns_mapping_ = {item: column for column, item in enumerate(self.columns_)}
        return self

    def transform(self, X: Iterable[Iterable[Any]], sparse: bool = False) -> Any:  # noqa: N803
        """Make a row of flags for each basket, as an array or with `sparse` as a CSR matrix.

        Examples:
            >>> from basketry.compat.mlxtend import TransactionEncoder
            >>> encoder = TransactionEncoder().fit([["tea", "jam"], ["tea"]])
            >>> encoder.transform([["jam"]]).tolist()
            [[True, False]]
        """
        baskets = list(map(set, X))
        sizes = np.fromiter(map(len, baskets), np.int64, len(baskets))
        columns = np.fromiter(
            map(self.columns_mapping_.__getitem__, chain.from_iterable(baskets)), np.int64
        )
        cells = np.repeat(np.arange(len(baskets)), sizes), columns
        shape = len(baskets), len(self.columns_)
        if sparse:
            matrix = require("scipy.sparse", "pandas").csr_matrix
            return matrix((np.ones(len(columns), bool), cells), shape)
        flags = np.zeros(shape, bool)
        flags[cells] = True
        return pd.DataFrame(flags, columns=self.columns_) if self._as_frame else flags

    def fit_transform(self, X: Iterable[Iterable[Any]], sparse: Any = False) -> Any:  # noqa: N803
        """Learn the items of some baskets, and make the flags of the same baskets.

        Examples:
            >>> from basketry.compat.mlxtend import TransactionEncoder
            >>> TransactionEncoder().fit_transform([["tea", "jam"], ["tea"]], sparse=True).nnz
            3
        """
        baskets = list(map(list, X))
        is_target = isinstance(sparse, Iterable)  # A pipeline passes its `y` in this place.
        return self.fit(baskets).transform(baskets, not is_target and sparse)

    def inverse_transform(self, array: Any) -> list[list[Any]]:
        """Turn rows of flags back into lists of items.

        Examples:
            >>> from basketry.compat.mlxtend import TransactionEncoder
            >>> encoder = TransactionEncoder().fit([["tea", "jam"], ["tea"]])
            >>> encoder.inverse_transform([[False, True]])
            [['tea']]
        """
        return [
            [self.columns_[column] for column in np.flatnonzero(row)] for row in np.asarray(array)
        ]

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Give the item of each column.

        Examples:
            >>> from basketry.compat.mlxtend import TransactionEncoder
            >>> encoder = TransactionEncoder().fit([["tea", "jam"], ["tea"]])
            >>> encoder.get_feature_names_out().tolist()
            ['jam', 'tea']
        """
        return _objects(self.columns_)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Choose whether `transform` gives an array, as by "default", or a frame, as by "pandas".

        Examples:
            >>> from basketry.compat.mlxtend import TransactionEncoder
            >>> encoder = TransactionEncoder().fit([["tea", "jam"], ["tea"]])
            >>> encoder.set_output(transform="pandas").transform([["tea"]])
                 jam   tea
            0  False  True
        """
        if transform not in (None, "default", "pandas"):
            _unsupported(transform=transform)
        self._as_frame = self._as_frame if transform is None else transform == "pandas"
        return self

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {}

    def set_params(self, **params: Any) -> Self:
        if params:
            raise OptionError(f"{self!r} has no parameters, so none is {min(params)!r}.")
        return self

    def __sklearn_clone__(self) -> Self:
        return type(self)().set_output(transform="pandas" if self._as_frame else None)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags, TransformerTags

        return Tags(None, TargetTags(required=False), TransformerTags(preserves_dtype=[]))
