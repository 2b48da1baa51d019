"""The two estimators, with scikit-learn's conventions."""

# ruff: noqa: N803 - scikit-learn's tools know the table as X

from collections.abc import Sequence
from functools import cache
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import (
    check_is_fitted,
)
from threadpoolctl import ThreadpoolController

from basketry.classify.examples import Examples
from basketry.classify.inputs import classes_of, columns_of, one_row, table_of, weights_of
from basketry.classify.learning import learn
from basketry.classify.scorecard import Prediction, Scorecard
from basketry.errors import OptionError
from basketry.options.methods import Resources
from basketry.options.values import whole_number
from basketry.runtime.arrays import Array
from basketry.runtime.context import using

_libraries = cache(ThreadpoolController)


class _RuleLearner(BaseEstimator):
    def __init__(
        self,
        max_rules: int = 30,
        *,
        max_conditions: int = 3,
        validate: bool = True,
        categorical: Sequence[str | int] | None = None,
        random_state: Any = 0,
        threads: int | None = None,
    ) -> None:
        self.max_rules = max_rules
        self.max_conditions = max_conditions
        self.validate = validate
        self.categorical = categorical
        self.random_state = random_state
        self.threads = threads

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from a frame or an array, and each row's class. A whole weight counts as copies."""
        max_rules = whole_number("max_rules", self.max_rules)
        max_conditions = whole_number("max_conditions", self.max_conditions)
        random = check_random_state(self.random_state) if self.validate else None
        with (
            using(threads=Resources.of({"threads": self.threads}).threads),
            _libraries().limit(limits=1, user_api="blas"),  # Its sums depend on its threads.
        ):
            model = learn(self._examples(X, y, sample_weight), max_rules, max_conditions, random)
        self.scorecard_ = Scorecard.of(model, list(map(str, self.classes_)))
        return self

    @property
    def rules_(self) -> pl.DataFrame:
        """A row for each `rule`, with its `points` and its `support` in the training rows."""
        check_is_fitted(self)
        return self.scorecard_.to_polars()

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "scorecard_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        return tags

    def _examples(self, X: Any, y: Any, sample_weight: Any) -> Examples:
        table = table_of(self, X, fitting=True)
        weights = weights_of(sample_weight, table.height)
        self.classes_, classes = classes_of(y, table.height)
        table, classes, weights = table.filter(used := weights > 0), classes[used], weights[used]
        named = () if self.categorical is None else self.categorical
        columns = columns_of(table, weights, [named] if isinstance(named, str | int) else named)
        return Examples.of(columns, table, classes, len(self.classes_), weights)

    def _firing(self, X: Any) -> Array:
        check_is_fitted(self)
        return self.scorecard_.firing(table_of(self, X, fitting=False))


class RuleClassifier(ClassifierMixin, _RuleLearner):
    """A short list of rules with points, which add up to a class and its probability.

    After `fit(X, y, sample_weight=None)`, `print(model)` shows the scorecard, and `model.rules_`
    is a Polars frame of its rules.

    Args:
        max_rules: The most rules. The default is 30.
        max_conditions: The most conditions in a rule. The default is 3.
        validate: Whether to choose the number of rules by cross-validation, as by default. If
            not, it is `max_rules`, unless no further rule would help.
        categorical: The names or positions of columns whose numbers are codes. Text, booleans
            and a frame's categories need no mention.
        random_state: Decides the folds of the validation.
        threads: How many to use. The default is one for each core.
    """

    def predict(self, X: Any) -> Array:
        """The likeliest class of each row."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        classes: Array = self.classes_[likeliest]
        return classes

    def predict_proba(self, X: Any) -> Array:
        """For each row, the probability of each of the `classes_`."""
        fires = self._firing(X)
        return self.scorecard_.probabilities(fires)

    def decision_function(self, X: Any) -> Array:
        """Each row's total as the log odds of the second class, or one for each of more classes."""
        fires = self._firing(X)
        scores = self.scorecard_.log_odds(fires)
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def explain(self, row: Any) -> Prediction:
        """The rules that hold in one row, and what they add up to.

        Args:
            row: A table of one row, a list of its values, or a mapping from columns to them.
        """
        check_is_fitted(self)
        if len(fires := self._firing(one_row(self, row))) != 1:
            raise OptionError(f"explain takes one row, not {len(fires):,}.")
        return self.scorecard_.explained(fires[0])

    def __str__(self) -> str:
        return repr(getattr(self, "scorecard_", self))


class RuleFeatures(TransformerMixin, _RuleLearner):
    """Learns the rules that `RuleClassifier` would, and makes a column of 1 and 0 for each.

    It takes the same arguments. But `validate` is off, since a later step may weigh the columns.
    """

    def __init__(
        self,
        max_rules: int = 30,
        *,
        max_conditions: int = 3,
        validate: bool = False,
        categorical: Sequence[str | int] | None = None,
        random_state: Any = 0,
        threads: int | None = None,
    ) -> None:
        super().__init__(
            max_rules,
            max_conditions=max_conditions,
            validate=validate,
            categorical=categorical,
            random_state=random_state,
            threads=threads,
        )

    def transform(self, X: Any) -> Array:
        """For each row and rule, 1 if the rule holds and otherwise 0."""
        return self._firing(X).astype(float)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The rules in words. `input_features` name the columns of an array."""
        check_is_fitted(self)
        names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        return np.array(self.scorecard_.renamed(names).texts(), object)
