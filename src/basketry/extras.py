"""Optional dependencies."""

import importlib
from typing import Any

from basketry.errors import BasketryError


class MissingExtraError(BasketryError, ImportError):
    """A feature needs a package that is not installed."""


def require(module: str, extra: str) -> Any:
    """Import a module that comes with an extra, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError:
        package = module.partition(".")[0]
        raise MissingExtraError(
            f'This needs {package}. In a clone of Basketry, run: pip install ".[{extra}]"'
        ) from None
