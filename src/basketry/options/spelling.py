"""Spells the options that a message or a help text names as the command takes them."""

import ast
import re
import shlex
from collections.abc import Iterable, Mapping
from typing import Any

_QUOTED = r"""'[^']*'|"[^"]*\""""
_VALUE = rf"{_QUOTED}|\[(?:(?:{_QUOTED})(?:, )?)+\]|\w+(?:\.\d+)?(?:e-\d+)?|"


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
    try:
        return as_flags({name: ast.literal_eval(value or "")})
    except (SyntaxError, ValueError):  # No value, or a bare word.
        return f"{flag(name)} {value or ''}".rstrip()


def quoted(word: str) -> str:
    """For a shell. Double quotes read better around a condition such as `Day = 'Mon'`."""
    return f'"{word}"' if "'" in word and not re.search(r'["$`!\\]', word) else shlex.quote(word)


def as_flags(options: Mapping[str, Any]) -> str:
    """As a shell takes them."""
    words = []
    for name, value in options.items():
        if isinstance(value, bool):
            words.append(flag(name if value else f"no_{name}"))
        else:
            values = value if isinstance(value, list) else [value]
            words += [word for each in values for word in (flag(name), quoted(str(each)))]
    return " ".join(words)
