"""A text file as a stream of blocks, and of the cells in them."""

import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from basketry.errors import DataError
from basketry.feedback import progress
from basketry.kernels.reading.cells import PADDING, cut
from basketry.readers.formats.buffer_pool import BufferPool
from basketry.readers.formats.text_cells import Empty, TextCells, empty_cells
from basketry.runtime.arrays import Array
from basketry.runtime.context import guard, notes

STDIN = Path("-")
OTHER_ENCODINGS = (
    "It is binary, or in an encoding that goes by its language: encoding='cp1252' for Western "
    "European, 'cp1250' for Central European, 'cp1251' for Cyrillic, 'cp1253' for Greek, 'cp1254' "
    "for Turkish, 'cp1255' for Hebrew, 'cp1256' for Arabic, 'cp874' for Thai, 'gb18030' or 'big5' "
    "for Chinese, 'cp932' for Japanese, 'cp949' for Korean, and 'utf-16' for Excel's Unicode Text. "
    "A wrong one may garble the items with no error, so look at them."
)
_FIRST_BLOCK = 1 << 17
_BLOCK = 1 << 18  # So small that it is decoded and copied within the processor's cache.
_LARGER = 1 << 23


def name_of(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


@contextmanager
def open_file(path: Path) -> Iterator[IO[bytes]]:
    """The file's bytes, unzipped if need be. A failure names the file and the cause."""
    try:
        with ExitStack() as stack:
            file = sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb"))
            zipped = isinstance(file, io.BufferedReader) and file.peek(2).startswith(b"\x1f\x8b")
            yield stack.enter_context(gzip.open(file)) if zipped else file  # type: ignore[arg-type]
    except EOFError:
        raise DataError(f"{name_of(path)} is cut short: the gzip data ends too early.") from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise DataError(f"{name_of(path)} is a damaged gzip file: {error}.") from None
    except OSError as error:
        raise DataError(f"Cannot read {name_of(path)}: {error.strerror or error}.") from None


def text_blocks(path: Path, encoding: str | None) -> Generator[bytes]:
    """The file as UTF-8, in blocks of whole lines. The first is small, to serve as a sample.

    A line is split between blocks only if it is over the limit for a row.
    """
    name = name_of(path)
    with open_file(path) as file, progress("Reading") as show:
        text = io.TextIOWrapper(file, encoding or "utf-8", newline="")
        longest = guard().longest_row
        before, size = guard().done, path.stat().st_size if path.is_file() else 0
        try:
            block, seen = text.read(_FIRST_BLOCK).removeprefix("\ufeff"), 0
            while block:
                block += text.readline(longest + 1)
                seen = min(seen, _LARGER) + len(block)
                if "\0" in block:
                    block = _without_nul(name, block, seen)
                if size:
                    position = os.lseek(file.fileno(), 0, os.SEEK_CUR)
                    show(position / size)
                    guard().done = before + position
                yield block.encode()
                block = text.read(_BLOCK)
        except UnicodeError:
            raise DataError(
                f"{name} is not {encoding or 'UTF-8'} text. {OTHER_ENCODINGS}"
            ) from None
        finally:
            text.detach()


def larger(blocks: Iterator[bytes], size: int | None = None) -> Iterator[bytes]:
    """The blocks joined into fewer, for work that costs much to start."""
    while parts := _take(blocks, size or _LARGER):
        yield b"".join(parts)


def _take(blocks: Iterator[bytes], size: int) -> list[bytes]:
    taken = []
    while size > 0 and (block := next(blocks, None)) is not None:
        taken.append(block)
        size -= len(block)
    return taken


def _without_nul(name: str, block: str, letters_read: int) -> str:
    """Some tills leave a stray NUL in their exports. Many of them mean that this is no text."""
    nuls = block.count("\0")
    if nuls > 1 + letters_read / 1000:
        raise DataError(
            f"{name} is full of NUL bytes. It is binary, or else needs encoding='utf-16-le'."
        )
    notes().count("Ignored", nuls, "stray NUL byte", "in the text.")
    return block.replace("\0", "")


class _Cut(NamedTuple):
    cells: TextCells
    rest: bytes
    """The text from the first row that is incomplete or malformed."""
    line: int
    """The line on which that starts."""
    malformed: bool


def cut_block(block: bytes, separator: str) -> TextCells:
    """The rows of a sample, up to the first that is malformed."""
    (block,), separator = _with_one_byte_separator([block], separator)
    text = np.frombuffer(bytearray(block + b"\n" * (1 + PADDING)), np.uint8)
    return _cut(text, separator, 1, np.empty).cells


def cell_blocks(
    name: str, blocks: Iterator[bytes], separator: str, size: int
) -> Iterator[TextCells]:
    """The rows of about `size` bytes at a time. The blocks may end anywhere."""
    given, separator = _with_one_byte_separator(blocks, separator)
    blocks, buffers = chain(given, [b"\n"]), BufferPool()
    rest, beyond, line, more = b"", b"", 1, True
    while more:
        # The buffer doubles for a long row, which would else be parsed again for each block.
        most = max(size, min(2 * len(rest), guard().longest_row + 2))
        text = buffers.empty(most + PADDING, np.uint8)
        filled, beyond = _fill(text[:most], chain([rest, beyond], blocks))
        text[filled : filled + PADDING], more = ord("\n"), filled == most
        cells, rest, line, malformed = _cut(
            text[: filled + PADDING], separator, line, buffers.empty
        )
        if malformed or (rest and not more):
            fault = "is never closed, or text follows it" if malformed else "is never closed"
            raise DataError(f"{name}, line {line}: a cell opens with a quote that {fault}.")
        # The rest may be a whole row, with the CR before its LF.
        guard().check_row(f"{name}, line {line}", len(rest) - 1, " Is a quote left open?")
        yield cells


def _with_one_byte_separator(
    blocks: Iterable[bytes], separator: str
) -> tuple[Iterable[bytes], str]:
    """The kernel looks for one byte. A wider separator becomes ASCII's own, outside quotes."""
    if separator.isascii():
        return blocks, separator
    outside = re.compile(b'("[^"\\r\\n]*")|' + re.escape(separator.encode()))
    return (outside.sub(lambda match: match[1] or b"\x1f", block) for block in blocks), "\x1f"


def _fill(text: Array, blocks: Iterator[bytes]) -> tuple[int, bytes]:
    """Copy blocks into `text` until it is full. Return the bytes copied, and those left over."""
    filled = 0
    for block in blocks:
        taken = block[: len(text) - filled]
        text.data[filled : filled + len(taken)] = taken
        filled += len(taken)
        if filled == len(text):
            return filled, block[len(taken) :]
    return filled, b""


def _cut(text: Array, separator: str, line: int, empty: Empty) -> _Cut:
    bounds = empty_cells(len(text), len(text) // 2, empty)
    rows, end, line, malformed = cut(text, ord(separator), line, bounds)
    return _Cut(
        TextCells(text, bounds, empty).rows(0, rows), text[end:-PADDING].tobytes(), line, malformed
    )
