"""Small synthetic data sets, with things planted in them to find. Nothing in them is real."""

from basketry.examples.folder import write
from basketry.examples.frames import categories, log, orders, outfits, table

__all__ = ["categories", "log", "orders", "outfits", "table", "write"]
