"""Rules as estimators of scikit-learn. It needs the extra `sklearn`."""

from basketry.extras import require

require("sklearn", "sklearn")

from basketry.classify.estimators import RuleClassifier, RuleFeatures  # noqa: E402

__all__ = ["RuleClassifier", "RuleFeatures"]
