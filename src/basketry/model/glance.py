"""A quick look at a few texts, which spares the Polars queries that would find nothing in them.

A query costs about a tenth of a millisecond however short its column is, and loading has a dozen.
"""

import polars as pl

FEW_TEXTS = 500
"""In more, a query is the quicker way to look."""


def may_hold(texts: pl.Series, *parts: str, unprintable: bool = False) -> bool:
    """False only if no text holds any of the parts, in which a line break stands for an edge.

    With `unprintable`, any character but those of printable ASCII counts as one more part.
    """
    if len(texts) > FEW_TEXTS or texts.null_count():
        return True
    listed = texts.to_list()
    if unprintable and not ((letters := "".join(listed)).isascii() and letters.isprintable()):
        return True
    return any(map("\n".join(["", *listed, ""]).__contains__, parts))
