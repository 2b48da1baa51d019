"""The words of a text that say what it is about."""

import re
from collections.abc import Iterable

import polars as pl

from basketry.errors import OptionError

ENGLISH = """
    an the this that these those each every either neither some any all both few many much more
    most less least other others another such same own no none several enough
    me my mine myself we us our ours ourselves you your yours yourself yourselves he him his
    himself she her hers herself it its itself they them their theirs themselves
    anybody anyone anything everybody everyone everything nobody nothing somebody someone something
    who whom whose which what whatever whichever whoever when whenever where wherever why how
    am is are was were be been being have has had having do does did doing done
    can cannot could may might must shall should will would ought
    aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't mustn't shouldn't
    wasn't weren't won't wouldn't i'd i'll i'm i've you'd you'll you're you've he'd he'll she'd
    she'll it'll we'd we'll we're we've they'd they'll they're they've
    about above across after against along among around as at before behind below beside besides
    between beyond by despite down during except for from in inside into of off on onto out
    outside over per since through throughout till to toward towards under until up upon via with
    within without
    and or but nor so yet if unless because although though while whereas whether than
    again almost already also always else etc even ever hence here however instead just never not
    now often once only otherwise perhaps quite rather still then there therefore thus too very yes
"""

_LANGUAGES = """
    en eng arabic chinese danish dutch finnish french german greek hindi hungarian italian japanese
    korean norwegian polish portuguese romanian russian spanish swedish turkish
"""

_LETTERS = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*"
_WORD = rf"{_LETTERS}(?:['_]{_LETTERS})*"
_URL = r"(?:https?://|www\.)[^\s<>)\]]+"
_INVISIBLE = r"[\u00ad\u2060]|\x1b\[[0-9;]*[a-z]"  # Soft hyphens, joiners and terminal colours.


def stop_list(given: object) -> pl.Series:
    """Stop words are cut as documents are, so their case and punctuation do not matter."""
    given = "english" if given is None else given
    entries = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for entry in entries:
        if not isinstance(entry, str) or re.search(r"\.(txt|csv)$", entry):
            raise OptionError(f"stop_words takes the words themselves, not {entry!r:.60}.")
    names = [str(entry).strip().lower() for entry in entries]
    if len(names) == 1 and names[0] in _LANGUAGES.split():
        raise OptionError(
            f"stop_words takes the words themselves, or 'english'. There is no list {names[0]!r}."
        )
    text = " ".join(ENGLISH if name == "english" else name for name in names)
    return _words(pl.Series([text])).explode(empty_as_null=False)


def terms(texts: pl.Series, stop_words: pl.Series) -> pl.Series:
    """A list of distinct terms for each text."""
    word = pl.element()
    wanted = word.str.contains(r"\p{L}.|.\p{L}") & ~word.is_in(stop_words.implode())
    return _words(texts).list.unique().list.filter(wanted)


def _words(texts: pl.Series) -> pl.Series:
    plain = texts.str.normalize("NFKC").str.to_lowercase().str.replace_all(_INVISIBLE, "")
    plain = plain.str.replace_all(_URL, " ").str.replace_all("’", "'")
    return plain.str.replace_all(r"'s(?-u:\b)", "").str.extract_all(_WORD)
