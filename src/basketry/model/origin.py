"""What rules remember of the customers that they came from."""

from dataclasses import dataclass
from typing import Any

from basketry.model.transactions import Transactions


@dataclass(frozen=True, eq=False)
class Origin:
    """Says that the baskets had customers, without whom no test of the rules is right."""

    baskets: Transactions | None = None
    """They stay in this process: neither a file nor a pickle has them."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Origin, ()
