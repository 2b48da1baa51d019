"""Spells the options that a message or a help text names as the command takes them."""

import re
import shlex
from collections.abc import Iterable

_QUOTED = r"""'[^']*'|"[^"]*\""""
_VALUE = rf"{_QUOTED}|\w+(?:\.\d+)?(?:e-\d+)?|"


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def with_flags(message: str, names: Iterable[str]) -> str:
    """Such as "--min-count 5" for "min_count=5". Paths and quoted text stay as they are."""
    option = rf"(?<![\w/.-])({'|'.join(names)})(?:=({_VALUE})|(?![\w/-]|\.\w))"
    return re.sub(rf"{option}|(?<!\w)(?:{_QUOTED})", _respelled, message)


def _respelled(mention: re.Match[str]) -> str:
    name, value = mention.groups()
    if not name or (value is None and "_" not in name):  # Users' own text, or a plain word.
        return mention[0]
    if value in ("True", "False"):
        return flag(name if value == "True" else f"no_{name}")
    if value and value[0] == "'":
        value = shlex.quote(value[1:-1].replace("\\t", "\t"))
    return f"{flag(name)} {value or ''}".rstrip()
