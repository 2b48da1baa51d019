"""Lists the fields of a message in Thrift's compact protocol, such as a Parquet file's footer."""

import numpy as np

from basketry.runtime.arrays import Array
from basketry.runtime.compile import helper, kernel

FIELD = np.dtype([("path", np.int64), ("value", np.int64)])
LEVEL = np.dtype([(name, np.int64) for name in ("path", "field", "kind", "left")])
"""An open struct and its latest field, or an open list with the kind of the elements left."""

_STOP, _TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _, _STRUCT = range(13)
_IS_STRUCT = -1


@kernel
def list_fields(message: Array, levels: Array, fields: Array) -> int:
    """Note each integer, and the length of each text. Return how many, or -1 if it is damaged.

    A path has a byte for the number of each field on the way. `fields` is as long as the message.
    """
    at = found = depth = 0
    _open(levels, 0, 0, _IS_STRUCT, 0)
    while depth >= 0:
        if at >= len(message) or depth + 1 == len(levels):
            return -1
        level = levels[depth]
        path, kind = level.path, level.kind
        if kind == _IS_STRUCT:
            step, kind = message[at] >> 4, message[at] & 15
            at += 1
            level.field += step
            if kind != _STOP and not step:
                number, at = _varint(message, at)
                level.field = number >> 1
            path = path << 8 | level.field & 255
        else:
            kind = _STOP if not level.left else _BYTE if kind in (_TRUE, _FALSE) else kind
            level.left -= 1

        if kind == _STOP:
            depth -= 1
        elif kind == _STRUCT:
            depth += 1
            _open(levels, depth, path, _IS_STRUCT, 0)
        elif kind in (_LIST, _SET) and at < len(message):
            left, kind = message[at] >> 4, message[at] & 15
            left, at = _varint(message, at + 1) if left == 15 else (left, at + 1)
            depth += 1
            _open(levels, depth, path, kind, left)
        elif kind in (_I16, _I32, _I64, _BINARY):
            number, at = _varint(message, at)
            at += min(number, len(message)) if kind == _BINARY else 0
            # An integer's lowest bit is its sign.
            value = number if kind == _BINARY else (number >> 1) ^ -(number & 1)
            fields[found].path, fields[found].value = path, value
            found += 1
        elif kind in (_BYTE, _DOUBLE):
            at += 1 if kind == _BYTE else 8
        elif kind not in (_TRUE, _FALSE):
            return -1
    return found


@helper
def _open(levels: Array, depth: int, path: int, kind: int, left: int) -> None:
    level = levels[depth]
    level.path, level.field, level.kind, level.left = path, 0, kind, left


@helper
def _varint(message: Array, at: int) -> tuple[int, int]:
    """A number of seven bits to a byte, which is never negative, and where it ends."""
    number = shift = 0
    while at < len(message):
        byte, at = message[at], at + 1
        if shift < 63:
            number |= (byte & 127) << shift
        shift += 7
        if byte < 128:
            break
    return number, at
