"""A text file as a stream of grids."""

import gzip
import io
import os
import sys
import zlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from basketry.errors import DataError
from basketry.feedback import progress
from basketry.kernels.arrays import allocate
from basketry.kernels.reading.cells import PADDING, cut
from basketry.readers.grid import Grid, empty_cells
from basketry.readers.notes import Notes
from basketry.readers.room import Room

STDIN = Path("-")
_FIRST_BLOCK, _BLOCK = 1 << 17, 1 << 23
_LONGEST_ROW = 1 << 28  # Positions in a block are 32-bit.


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


def text_blocks(
    path: Path, encoding: str | None, notes: Notes, room: Room | None = None
) -> Generator[bytes]:
    """The file as UTF-8, in blocks of whole lines. The first is small, to be looked at."""
    name = name_of(path)
    with open_file(path) as file, progress("Reading") as show:
        text = io.TextIOWrapper(file, encoding or "utf-8", newline="")
        room = room or Room()
        before = room.done
        try:
            block = text.read(_FIRST_BLOCK).removeprefix("\ufeff")
            while block:
                block += text.readline(_LONGEST_ROW)
                if "\0" in block:
                    block = _without_nul(name, block, notes)
                if path.is_file():
                    position = os.lseek(file.fileno(), 0, os.SEEK_CUR)
                    show(position / max(1, path.stat().st_size))
                    room.done = before + position
                yield block.encode()
                block = text.read(_BLOCK)
        except UnicodeError:
            raise DataError(
                f"{name} is not {encoding or 'UTF-8'} text. It is binary, or else needs another "
                "encoding, such as encoding='cp1252' or encoding='utf-16'."
            ) from None
        finally:
            text.detach()


def _without_nul(name: str, block: str, notes: Notes) -> str:
    """Some tills leave a stray NUL in their exports. Many of them mean that this is no text."""
    nuls = block.count("\0")
    if nuls > 1 + len(block) / 1000:
        raise DataError(
            f"{name} is full of NUL bytes. It is binary, or else needs encoding='utf-16-le'."
        )
    notes.count("Ignored", nuls, "stray NUL byte", "in the text.")
    return block.replace("\0", "")


class Cut(NamedTuple):
    grid: Grid
    rest: bytes
    """The text from the first row that is incomplete or malformed."""
    line: int
    """The line on which that starts."""
    malformed: bool


def cut_block(block: bytes, separator: str, line: int = 1) -> Cut:
    text = allocate(len(block) + PADDING, np.uint8)
    text[: len(block)], text[len(block) :] = np.frombuffer(block, np.uint8), ord("\n")
    cells = empty_cells(len(block) + 1, len(block) // 2 + 1)
    rows, end, line, malformed = cut(text, ord(separator), line, cells)
    return Cut(Grid(text, cells).rows(0, rows), block[end:], line, malformed)


def grids(name: str, blocks: Iterator[bytes], separator: str) -> Iterator[Grid]:
    rest, line, waiting = b"", 1, 0
    for block in chain(blocks, [None]):
        rest += block or b"\n"
        if len(rest) > _LONGEST_ROW:
            raise DataError(
                f"{name}, line {line}: the row is over {_LONGEST_ROW >> 20} MiB long. Is a quote "
                "left open?"
            )
        if (
            block and len(rest) < 2 * waiting
        ):  # Cutting an open quote again and again would be slow.
            continue
        grid, rest, line, malformed = cut_block(rest, separator, line)
        if malformed or (rest and not block):
            fault = "is never closed, or text follows it" if malformed else "is never closed"
            raise DataError(f"{name}, line {line}: a cell opens with a quote that {fault}.")
        waiting = len(rest)
        yield grid
