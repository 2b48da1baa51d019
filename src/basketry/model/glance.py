"""A quick look at a few texts, which spares the Polars queries that would find nothing in them.

A query costs about a tenth of a millisecond however short its column is, and loading has a dozen.
"""

import polars as pl

_FEW_TEXTS = 500  # In more, a query is the quicker way to look.


def are_few(texts: pl.Series) -> bool:
    """Whether a glance can tell anything about them."""
    return len(texts) <= _FEW_TEXTS and not texts.null_count()


def may_hold(texts: pl.Series, *parts: str, unprintable: bool = False) -> bool:
    """False only if no text holds any of the parts, in which a line break stands for an edge.

    With `unprintable`, any character but those of printable ASCII counts as one more part.
    """
    if not are_few(texts):
        return True
    listed = texts.to_list()
    if unprintable and not ((letters := "".join(listed)).isascii() and letters.isprintable()):
        return True
    return any(map("\n".join(["", *listed, ""]).__contains__, parts))


def may_include(texts: pl.Series, words: list[str]) -> bool:
    """False only if no text is one of the words."""
    return not (are_few(texts) and set(words).isdisjoint(texts.to_list()))


def may_repeat_in_lower_case(texts: pl.Series) -> bool:
    return not (are_few(texts) and len(set(map(str.lower, texts.to_list()))) == len(texts))
