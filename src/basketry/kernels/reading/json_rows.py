"""Copies JSON as one row to a line, without the nested values that nothing can use.

A parser makes a column of each key at each depth, and recurses. So what a row nests can cost far
more than its size. This pass also counts what is left, which tells that cost beforehand.
"""

import numpy as np

from basketry.runtime.arrays import Array, unsigned
from basketry.runtime.bits import scramble
from basketry.runtime.compile import helper, kernel

DEEPEST = 16
NESTED = "\uffff"
"""The text that stands for a value that was left out. Unicode keeps it free for such use."""
TALLY = np.dtype(
    [
        ("keys", np.int64),  # Distinct ones.
        ("records", np.int64),  # Rows, and objects in arrays. Each takes a cell for every key.
        ("elements", np.int64),  # Of arrays.
        ("longest", np.int64),  # The bytes of a row.
        ("depth", np.int64),
        ("skips", np.int64),  # Values that were left out.
    ]
)
LEVEL = np.dtype([("path", np.int64), ("is_array", np.bool_)])

_LF, _CR, _SPACE, _QUOTE, _ESCAPE, _COMMA, _COLON = b'\n\r "\\,:'
_OPEN_ARRAY, _CLOSE_ARRAY, _OPEN_OBJECT, _CLOSE_OBJECT = b"[]{}"
_STAND_IN = np.frombuffer(f'"{NESTED}"'.encode(), np.uint8)


@kernel
def prune(
    text: Array,
    by_commas: bool,
    wanted: Array,
    levels: Array,
    slots: Array,
    tallies: Array,
    out: Array,
) -> tuple[int, int]:
    """Copy the complete rows, and return how many bytes that read and wrote.

    Rows end at a comma or else at the end of a line. A row keeps its values and its arrays of
    values. Anything else becomes `NESTED`, unless its key occurs in the text `wanted`. So `out`
    needs three times the length of `text`.
    `slots` is a hash set of the keys' paths. The copying stops when that is half full, or at a
    depth over `DEEPEST`, which is as far as `levels` goes.
    """
    tally = tallies[0]
    at = filled = read = written = depth = start = end = hashed = records = elements = 0
    skipped, whole = 0, False  # The depth of the value that is being left out, if any.
    while at < len(text) and depth >= 0:
        byte = text[unsigned(at)]
        at += 1
        line_ends = byte in (_LF, _CR)
        if (byte == _COMMA and not depth) if by_commas else line_ends:
            if filled > written:
                out[filled] = _LF
                filled += 1
                tally.records += 1 + records
                tally.elements += elements
            tally.longest = max(tally.longest, at - 1 - read)
            read, written, whole = at, filled, False
            depth = skipped = records = elements = 0
            continue
        if not skipped and (byte > _SPACE or filled > written):
            out[unsigned(filled)] = _SPACE if line_ends else byte
            filled += 1

        if byte == _QUOTE:
            start, end = at, _end_of_string(text, at)
            closed = end < len(text) and text[end] == _QUOTE
            if by_commas and not closed:  # Each later quote would be misread.
                break
            at = end + closed
            for inside in range(start, start if skipped else at):
                out[unsigned(filled)] = text[unsigned(inside)]
                filled += 1
        elif byte in (_CLOSE_ARRAY, _CLOSE_OBJECT):
            skipped = 0 if depth == skipped else skipped
            depth -= 1
        elif byte in (_OPEN_ARRAY, _OPEN_OBJECT):
            depth += 1
            if skipped:
                continue
            in_array = depth > 1 and levels[depth - 1].is_array
            if depth == 2:
                whole = not in_array and _occurs(text, start, end, wanted)
            if depth > 1 and not whole and (in_array or byte == _OPEN_OBJECT):
                filled -= 1  # Over the bracket.
                for byte in _STAND_IN:
                    out[unsigned(filled)] = byte
                    filled += 1
                skipped = depth
                tally.skips += 1
                continue
            tally.depth = max(tally.depth, depth)
            if depth > DEEPEST:
                break
            levels[depth].is_array, levels[depth].path = byte == _OPEN_ARRAY, levels[depth - 1].path
            records += in_array and byte == _OPEN_OBJECT
        elif byte == _COMMA and depth > 0 and not skipped:
            elements += levels[depth].is_array
        elif byte == _COLON and depth > 0 and not skipped and end > hashed:
            levels[depth].path = _hash(text, start, end, levels[depth - 1].path)
            hashed = end  # Stray colons must not hash a long key again and again.
            tally.keys += _add(slots, levels[depth].path)
            if 2 * tally.keys > len(slots):
                break
    return read, written


@helper
def _end_of_string(text: Array, at: int) -> int:
    """Where its closing quote is, or else the end of the line."""
    while at < len(text) and text[unsigned(at)] not in (_QUOTE, _LF, _CR):
        at += 2 if text[unsigned(at)] == _ESCAPE else 1
    return min(at, len(text))


@helper
def _occurs(text: Array, start: int, end: int, wanted: Array) -> bool:
    """Whether a key may be part of the wanted text. Only ASCII is compared."""
    for first in range(len(wanted)):
        for at in range(start, end):
            if text[at] > 127 or text[at] == _ESCAPE:
                return True
            if (
                first + at - start == len(wanted)
                or text[at] | 32 != wanted[first + at - start] | 32
            ):
                break
        else:
            return True
    return False


@helper
def _hash(text: Array, start: int, end: int, parent: int) -> int:
    for at in range(start, end):
        parent = 257 * parent + text[unsigned(at)]
    return scramble(parent + 1) | 1  # Zero marks a free slot.


@helper
def _add(slots: Array, path: int) -> bool:
    """Whether it is new."""
    at = (path >> 1) & (len(slots) - 1)
    while slots[unsigned(at)] not in (0, path):
        at = (at + 1) & (len(slots) - 1)
    new, slots[unsigned(at)] = not slots[unsigned(at)], path
    return new
