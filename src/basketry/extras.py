"""Optional dependencies."""

import importlib
from typing import Any

from basketry.errors import BasketryError


class MissingExtraError(BasketryError, ImportError):
    """A feature needs a package that is not installed."""


def require(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError:
        raise MissingExtraError(
            f'This needs {module}. In a clone of Basketry, run: pip install ".[{extra}]"'
        ) from None
