"""Which options each verb takes, for type checkers, `help()` and the command.

Any of them may be None, which stands for one that is not given.
"""

import os
from collections.abc import Sequence
from datetime import timedelta
from decimal import Decimal
from typing import Literal, TypedDict

from basketry.options import gaps  # noqa: F401 - it declares its options
from basketry.options.methods import Algorithm, Correction, Strategy
from basketry.options.reading import LoadOptions
from basketry.options.thresholds import Items, Kind, Ranking


class ResourceOptions(TypedDict, total=False):
    max_memory: int | str | None
    threads: int | None


class DataOptions(LoadOptions, ResourceOptions):
    """Those of every verb that takes baskets."""


class _Minimum(TypedDict, total=False):
    min_support: float | None
    min_count: int | None


class _MaxSize(TypedDict, total=False):
    max_size: int | None


class _Confidence(TypedDict, total=False):
    min_confidence: float | None


class _SetLimits(_Minimum, _MaxSize, total=False):
    min_size: int | None


class _RuleLimits(_Confidence, total=False):
    min_lift: float | None
    max_antecedent: int | None
    max_consequent: int | None


class _SetChoice(_SetLimits, total=False):
    containing: Items | None
    top: int | None
    kind: Kind | None


class _RuleChoice(_RuleLimits, total=False):
    antecedent: Items | None
    consequent: Items | None


class _Worth(TypedDict, total=False):
    min_amount: float | Decimal | str | None
    min_all_confidence: float | None


class BundleOptions(_SetLimits, _Worth, DataOptions, total=False):
    containing: Items | None
    top: int | None
    discount: float | None
    margin: float | None


class ItemsetOptions(_SetChoice, _Worth, DataOptions, total=False):
    by: Ranking | None
    algorithm: Algorithm | None


class RuleOptions(ItemsetOptions, _RuleChoice, total=False):
    productive: bool | None


class SequenceOptions(_SetChoice, DataOptions, total=False):
    starts_with: Items | None
    ends_with: Items | None
    min_gap: int | str | timedelta | None
    max_gap: int | str | timedelta | None
    max_span: int | str | timedelta | None


class SequentialRuleOptions(_SetLimits, _RuleChoice, DataOptions, total=False):
    top: int | None
    by: Ranking | None


class _Evidence(DataOptions, total=False):
    alpha: float | None
    min_customers: int | None


class SubstituteOptions(_Evidence, total=False):
    antecedent: Items | None


class NextVisitOptions(SubstituteOptions, total=False):
    consequent: Items | None


class ItemChangeOptions(_Evidence): ...


class CompareOptions(NextVisitOptions, _Confidence, _MaxSize, total=False):
    min_count: int | None
    containing: Items | None


class DiscoverOptions(CompareOptions, total=False):
    across: str | None
    top: int | None


class SignificantOptions(_Evidence, total=False):
    method: Correction | None


class ExplainOptions(_SetLimits, _RuleLimits, DataOptions): ...


class TraceOptions(_Minimum, _MaxSize, _Confidence, DataOptions): ...


class LatticeOptions(_Confidence, DataOptions): ...


class ItemsetLatticeOptions(_Minimum, DataOptions): ...


class RecommenderOptions(_Minimum, _MaxSize, DataOptions, total=False):
    consequent: Items | None
    in_order: bool | None


class RelatedOptions(_Minimum, DataOptions, total=False):
    k: int | None
    min_score: float | None
    across: str | None
    database: str | os.PathLike[str] | None
    table: str | None


class EvaluateOptions(_Minimum, _MaxSize, _Confidence, DataOptions, total=False):
    consequent: Items | None
    in_order: bool | None
    k: int | None
    test_share: float | None
    max_trials: int | None
    seed: int | None


class SparkItemsetOptions(_SetChoice, total=False):
    item: str | None
    basket: str | Sequence[str] | None
    weight: str | None
    quantity: str | Literal[False] | None
    item_separator: str | None
    exclude: Items | None
    max_basket_size: int | None
    strategy: Strategy | None
    partitions: int | None
    max_memory: int | str | None


class SparkRuleOptions(SparkItemsetOptions, _RuleChoice, total=False):
    by: Ranking | None
