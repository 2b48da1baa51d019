"""The words in items' names. No list of words is used, so that any language will do."""

from collections import Counter

import polars as pl

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
"""In these scripts nothing marks the end of a word, so each two characters stand for one."""
_WORD = rf"{_UNSPACED}{{2}}|\p{{Hangul}}{{2,}}|[[\p{{L}}\p{{M}}]--{_UNSPACED}]{{3,}}"
_LONGEST_GAP = len(" of ")


def words_in(names: pl.Series) -> pl.DataFrame:
    """Each `item`, by its position, with each `word` of its name, and how that is `spelled`.

    A word is in lower case, and lacks the ending of a plural. Two in a row are a word too, so that
    "cake stand" has something in common with "cakestand".
    """
    name, spelled = pl.col("name"), pl.col("spelled")
    shifted = name.str.replace_all(rf"{_UNSPACED}({_UNSPACED}*)", " ${1}")
    items = names.to_frame("name").with_row_index("item")
    words, overlapping = (
        items.select("item", spelled=text.str.extract_all(_WORD)).explode(
            "spelled", empty_as_null=False
        )
        for text in (name, shifted)
    )
    pairs = words.with_columns(spelled + spelled.shift(-1).over("item")).drop_nulls()
    stem = spelled.str.to_lowercase().str.replace(r"(..)(es|s|e)$", "${1}")
    words, pairs = (f.with_columns(word=stem) for f in (pl.concat([words, overlapping]), pairs))
    compounds = pairs.join(words, "word", "semi", maintain_order="left")
    return pl.concat([words, compounds]).unique(["item", "word"], keep="first", maintain_order=True)


def common_name(names: list[str], words: list[dict[str, str]]) -> str:
    """The words that most of these names have, as the first name with most of them spells them."""
    uses = Counter(word for own in words for word in own)
    enough = max(2, min(len(names) // 2 + 1, max(uses.values(), default=0)))
    shared = [[own[word] for word in own if uses[word] >= enough] for own in words]
    name, own = max(zip(names, shared, strict=True), key=lambda pair: len(pair[1]))
    spans = sorted((name.find(word), name.find(word) + len(word)) for word in own if word in name)
    text, reached = "", spans[0][0] if spans else 0
    for start, end in spans:
        if start - reached > _LONGEST_GAP:
            text, reached = f"{text} ", start
        text, reached = text + name[reached:end], max(reached, end)
    return text
