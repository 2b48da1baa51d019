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
        """Learn rules from a table and the class of each of its rows.

        Args:
            X: A Polars or pandas frame, or an array. It may hold text and missing values.
            y: The class of each row.
            sample_weight: The weight of each row. A whole weight counts as that many copies.

        Examples:
            >>> from basketry.sklearn import RuleClassifier
            >>> table = bk.examples.table()
            >>> X, y = table.drop("income"), table["income"]
            >>> model = RuleClassifier(max_rules=2, validate=False).fit(X, y)
            >>> model.classes_.tolist()
            ['high', 'low']
        """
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
        """This frame has each `rule`, with its `points` and its `support` in the training rows.

        Examples:
            >>> from basketry.sklearn import RuleClassifier
            >>> table = bk.examples.table()
            >>> X, y = table.drop("income"), table["income"]
            >>> model = RuleClassifier(max_rules=2, validate=False).fit(X, y)
            >>> model.rules_["rule"].to_list()
            ['29 < age <= 44 and married = yes', 'hours > 44 and degree = yes']
        """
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
    """This classifier is a short list of rules, whose points add up to a class and its probability.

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

    Examples:
        >>> from basketry.sklearn import RuleClassifier
        >>> table = bk.examples.table()
        >>> print(RuleClassifier().fit(table.drop("income"), table["income"]))
        2 rules. Add up the points of those that hold.
        points  rows  rule
           +68   all  (start)
          -132   14%  hours > 44 and degree = yes
          -126   15%  29 < age <= 44 and married = yes
        A total above 0 means low, and any other high.
        At 0 the odds are even, and every 20 points double them.
    """

    def predict(self, X: Any) -> Array:
        """Give the likeliest class of each row.

        Examples:
            >>> from basketry.sklearn import RuleClassifier
            >>> table = bk.examples.table()
            >>> X, y = table.drop("income"), table["income"]
            >>> model = RuleClassifier(max_rules=2, validate=False).fit(X, y)
            >>> model.predict(X.filter(age=35).head(3)).tolist()
            ['high', 'low', 'low']
        """
        likeliest = self.predict_proba(X).argmax(axis=1)
        classes: Array = self.classes_[likeliest]
        return classes

    def predict_proba(self, X: Any) -> Array:
        """Give, for each row, the probability of each of the `classes_`.

        Examples:
            >>> from basketry.sklearn import RuleClassifier
            >>> table = bk.examples.table()
            >>> X, y = table.drop("income"), table["income"]
            >>> model = RuleClassifier(max_rules=2, validate=False).fit(X, y)
            >>> model.predict_proba(X.filter(age=35).head(3)).round(2).tolist()
            [[0.78, 0.22], [0.12, 0.88], [0.12, 0.88]]
        """
        fires = self._firing(X)
        return self.scorecard_.probabilities(fires)

    def decision_function(self, X: Any) -> Array:
        """Give each row's total as the log odds of the second class.

        With more than two classes, a row has a total for each.

        Examples:
            >>> from basketry.sklearn import RuleClassifier
            >>> table = bk.examples.table()
            >>> X, y = table.drop("income"), table["income"]
            >>> model = RuleClassifier(max_rules=2, validate=False).fit(X, y)
            >>> model.decision_function(X.filter(age=35).head(3)).round(1).tolist()
            [-1.3, 2.0, 2.0]
        """
        fires = self._firing(X)
        scores = self.scorecard_.log_odds(fires)
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def explain(self, row: Any) -> Prediction:
        """Show the rules that hold in one row, and what they add up to.

        Args:
            row: A table of one row, a list of its values, or a mapping from columns to them.

        Examples:
            >>> from basketry.sklearn import RuleClassifier
            >>> table = bk.examples.table()
            >>> X, y = table.drop("income"), table["income"]
            >>> model = RuleClassifier(max_rules=2, validate=False).fit(X, y)
            >>> model.explain(X.filter(age=35, married="yes").head(1))
            Predicted high, with a probability of 78%.
            points  rows  rule
               +57   all  (start)
               -94   15%  29 < age <= 44 and married = yes
               -37        (total)
        """
        check_is_fitted(self)
        if len(fires := self._firing(one_row(self, row))) != 1:
            raise OptionError(f"explain takes one row, not {len(fires):,}.")
        return self.scorecard_.explained(fires[0])

    def __str__(self) -> str:
        return repr(getattr(self, "scorecard_", self))


class RuleFeatures(TransformerMixin, _RuleLearner):
    """This transformer learns the rules that `RuleClassifier` would, and makes a column of each.

    It takes the same arguments. But `validate` is off, since a later step may weigh the columns.

    Examples:
        >>> from basketry.sklearn import RuleFeatures
        >>> table = bk.examples.table()
        >>> RuleFeatures(max_rules=2).fit_transform(table.drop("income"), table["income"]).shape
        (2000, 2)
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
        """Give, for each row and rule, 1 if the rule holds and otherwise 0.

        Examples:
            >>> from basketry.sklearn import RuleFeatures
            >>> table = bk.examples.table()
            >>> X, y = table.drop("income"), table["income"]
            >>> features = RuleFeatures(max_rules=2).fit(X, y)
            >>> features.transform(X.filter(age=35).head(3)).tolist()
            [[1.0, 0.0], [0.0, 0.0], [0.0, 0.0]]
        """
        return self._firing(X).astype(float)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Give the rules in words. `input_features` name the columns of an array.

        Examples:
            >>> from basketry.sklearn import RuleFeatures
            >>> table = bk.examples.table()
            >>> X, y = table.drop("income"), table["income"]
            >>> features = RuleFeatures(max_rules=2).fit(X, y)
            >>> features.get_feature_names_out().tolist()
            ['29 < age <= 44 and married = yes', 'hours > 44 and degree = yes']
        """
        check_is_fitted(self)
        names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        return np.array(self.scorecard_.renamed(names).texts(), object)
