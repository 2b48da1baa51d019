"""Basketry beside its peers. `docs/performance.md` gives the method."""

import os

# Otherwise warming up on a few baskets would compile nothing.
os.environ.setdefault("BASKETRY_ALWAYS_COMPILE", "1")
