"""The type of each part of a file's metadata. A file may be damaged, or edited by hand."""

from itertools import repeat
from typing import Any, get_args, get_origin

from basketry.model.disclosure import ITEM_SETTINGS

_LIMITS = "min_support min_count min_confidence max_size max_antecedent max_consequent"
_SETTINGS = dict.fromkeys(ITEM_SETTINGS, list) | dict.fromkeys(_LIMITS.split(), int | float | None)
_TYPES: dict[str, Any] = {
    "kind": str,
    "n": int,
    "settings": dict,
    "cut": bool,
    "folds": bool,
    "remarks": list[str],
    "why_empty": str | None,
    "in_sequences": dict[str, str | int] | None,
    "items": list[str] | list[int],
    "labels": list[str | None] | None,
    "traits": dict[str, list[str | None]] | None,
    "ancestors": dict[str, list[str] | list[int]] | None,
    "columns": dict[str, bool],
    "missing": list[str],
    "windows": dict[str, int | None] | None,
    "unlisted": dict[str, int],
    "order": list[str],
    "decimals": dict[str, int],
    "sheet": str,
    "headings": dict[str, str],
}


def check_types(about: dict[str, Any]) -> None:
    """Of the parts that it has. Earlier versions lack some."""
    _check(about, _TYPES)
    _check(about.get("settings", {}), _SETTINGS)


def require(sound: bool, part: str) -> None:
    if not sound:
        raise ValueError(f"its metadata is damaged, at {part!r}. Save the result again")


def _check(parts: dict[str, Any], types: dict[str, Any]) -> None:
    for name, kind in types.items():
        require(name not in parts or _is_of(parts[name], kind), name)


def _is_of(value: Any, kind: Any) -> bool:
    inner = get_args(kind)
    if get_origin(kind) is list:  # Lists may be long, and hold only plain values.
        return isinstance(value, list) and all(map(isinstance, value, repeat(inner[0])))
    if get_origin(kind) is dict:
        return isinstance(value, dict) and all(_is_of(part, inner[1]) for part in value.values())
    if inner:  # A union.
        return any(_is_of(value, one) for one in inner)
    return isinstance(value, kind) and (kind is not int or 0 <= value < 1 << 63)
