"""Users' text in a figure. Plotly reads markup in every label, and wraps none."""

import html
import re
from functools import cache

from rich.cells import cell_len

from basketry.feedback import printable

FONT = "Arial, Helvetica, sans-serif"
SIZE = 12
LINE = 16
"""The height of a line. Like every length here, it is in pixels."""

_TOOLTIP_WIDTH = 230  # It fits a phone.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_AFTER_MARK = re.compile(r"(?<=[-/_=…])")
_EMS = {" .,:;'!|ijl()/-ftrI": 0.33, "wGOQ": 0.78, "mM%": 0.9, "W@⇒…—": 1.0}


def visible(text: str) -> str:
    """Spell out what would break or reverse a line. Emoji keep the marks that join them."""
    return _CONTROLS.sub(lambda control: printable(control[0]), text)


def markup(*lines: str) -> str:
    """Lines that Plotly shows as they are. It would take "$5 to $9" for a formula."""
    return "<br>".join(html.escape(line, quote=False).replace("$", "&#36;") for line in lines)


def tooltip(*paragraphs: str) -> str:
    return markup(*(line for text in paragraphs for line in wrapped(text, _TOOLTIP_WIDTH)))


def width_of(*lines: str) -> float:
    """The width of the longest line, overestimated a little."""
    return max((sum(map(_advance, line)) for line in lines), default=0)


def wrapped(text: str, width: float) -> list[str]:
    """Break at spaces, and inside a word only if it is longer than a line."""
    lines, used = [""], 0.0
    for word in visible(text).split(" "):
        for at, piece in enumerate(_pieces(word, width)):
            joined = f" {piece}" if lines[-1] and not at else piece
            if lines[-1] and used + width_of(joined) > width:
                lines.append("")
                joined, used = piece, 0
            lines[-1] += joined
            used += width_of(joined)
    return lines


def fitted(text: str, width: float, most_lines: int) -> list[str]:
    """Wrap, and leave out the middle if need be: names often differ only at an end."""
    kept = min(len(text), int(width * most_lines / _advance("i")))
    shown = text
    while len(lines := wrapped(shown, width)) > most_lines:
        kept -= 1 + kept // 12
        shown = f"{text[: kept - kept // 2].rstrip()}…{text[len(text) - kept // 2 :].lstrip()}"
    return lines


def _pieces(word: str, width: float) -> list[str]:
    """Where a word may break: best after a mark, as in "whipped/sour" or "age=30..45"."""
    if width_of(word) <= width:
        return [word]
    parts = _AFTER_MARK.split(word)
    return [p for part in parts for p in ([part] if width_of(part) <= width else part)]


@cache
def _advance(character: str) -> float:
    if (cells := cell_len(character)) != 1:
        return SIZE * 0.63 * cells
    known = (em for characters, em in _EMS.items() if character in characters)
    return SIZE * next(known, 0.72 if character.isupper() or not character.isascii() else 0.56)
