"""The two measures that kernels filter by. Results show the very same formulas."""

from typing import Any


def confidence(count: Any, antecedent_count: Any) -> Any:
    return count / antecedent_count


def lift(count: Any, antecedent_count: Any, consequent_count: Any, n: Any) -> Any:
    """Takes floats. The products are then exact up to 2**53, so there is only one rounding."""
    return count * n / (antecedent_count * consequent_count)
