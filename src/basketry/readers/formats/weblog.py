"""The lines of Apache, nginx and IIS logs as columns. No message here quotes a line."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.feedback import progress
from basketry.kernels.reading import requests as field
from basketry.kernels.reading.cells import PADDING
from basketry.options.reading import Reading
from basketry.readers.encode.numbering import Numbering
from basketry.readers.encode.vocabulary import Vocabulary
from basketry.readers.formats.text_cells import TextCells, empty_cells
from basketry.readers.formats.text_files import larger, name_of, open_file, text_blocks
from basketry.readers.formats.w3c_log import as_combined, is_w3c_log
from basketry.runtime.context import guard, notes, pool

_BLOCK = 1 << 22
_LINE_BYTES = 170  # About the peak memory for each line, until baskets are made.
_TIME_FORMAT = "%d/%b/%Y:%H:%M:%S %z"


class Log(NamedTuple):
    lines: pl.DataFrame
    """Columns time, get, status and has_query; and address, user, agent and page as codes."""
    values: dict[str, pl.Series]
    """The text of each code, for those four columns."""


class _Cut(NamedTuple):
    cells: TextCells
    malformed: int
    first_malformed: int
    next_line: int


def read_log(paths: Sequence[Path], reading: Reading) -> Log:
    page = field.TARGET if "queries" in reading.keep else field.PATH
    texts = {"address": field.ADDRESS, "user": field.USER, "agent": field.AGENT, "page": page}
    numberings = {name: Vocabulary(name) for name in texts}
    frames, any_malformed, lines = [], False, 0
    for path in paths:
        malformed, firsts = 0, []
        for cut in pool().ahead(_cuts(path, reading)):
            numbers = {
                name: numberings[name].number(cut.cells.column(texts[name])) for name in texts
            }
            lines += len(cut.cells)
            guard().check(_LINE_BYTES * lines, sum(own.memory for own in numberings.values()))
            frame = _parsed_fields(cut.cells).with_columns(**numbers)
            frames.append(frame.drop_nulls())
            gaps = frame["time"].is_null() | frame["status"].is_null()
            unreadable = cut.cells.lines[gaps.to_numpy()]
            malformed += cut.malformed + len(unreadable)
            firsts += list(unreadable[:1])
            if cut.malformed:
                firsts.append(cut.first_malformed)
        if malformed:
            any_malformed = True
            place = f"in {name_of(path)}, first at line {min(firsts):,}."
            notes().count("Skipped", malformed, "malformed line", place)
    if not any(map(len, frames)):
        name = name_of(paths[0]) if len(paths) == 1 else f"any of the {len(paths):,} files"
        if not any_malformed:
            raise DataError(f"There is no line in {name}: the log is empty.")
        raise DataError(
            f"No line of {name} is in the common or combined log format: address - user "
            '[02/Mar/2026:09:15:00 +0000] "GET /page HTTP/1.1" 200 512. A log that was saved as '
            "UTF-16 needs encoding='utf-16'."
        )
    return _by_host(Log(pl.concat(frames), {name: numberings[name].values() for name in texts}))


def _by_host(log: Log) -> Log:
    """A client is the same from any port, and whether or not its address is written as IPv6."""
    addresses = log.values["address"].str.replace(r"^\[(.*)\](:\d+)?$", "${1}")
    addresses = addresses.str.replace(r"(?i)^(?:::ffff:)?([0-9.]+)(:\d+)?$", "${1}")
    hosts = Numbering("address")
    numbers = pl.Series(hosts.number(addresses)).gather(log.lines["address"])
    return Log(log.lines.with_columns(address=numbers), log.values | {"address": hosts.values()})


def is_weblog(first: bytes) -> bool:
    """Whether most lines in the first block of a file's text are those of a web log."""
    if b'] "' not in first:
        return is_w3c_log(first)
    cut = _cut(first, 1)
    requests = len(_parsed_fields(cut.cells).drop_nulls())
    return requests > 0 and 2 * requests >= len(cut.cells) + cut.malformed


def _parsed_fields(cells: TextCells) -> pl.DataFrame:
    """A time or a status that cannot be read is null."""
    ends = cells.bounds.ends.reshape(-1, field.FIELDS)
    return pl.DataFrame(
        {
            "time": cells.column(field.TIME).str.to_datetime(
                _TIME_FORMAT, time_unit="us", time_zone="UTC", strict=False
            ),
            "get": cells.column(field.METHOD) == "GET",
            "status": cells.column(field.STATUS).cast(pl.UInt16, strict=False),
            "has_query": ends[:, field.TARGET] > ends[:, field.PATH],
        }
    )


def _cuts(path: Path, reading: Reading) -> Iterator[_Cut]:
    encoding = reading.encoding
    blocks = larger(text_blocks(path, encoding)) if encoding else _blocks(path)
    first, line = next(blocks, b""), 1
    blocks = chain([first], blocks)
    for block in as_combined(name_of(path), blocks) if is_w3c_log(first) else blocks:
        yield (cut := _cut(block, line))
        line = cut.next_line


def _cut(block: bytes, line: int) -> _Cut:
    text = np.frombuffer(block + b"\n" * PADDING, np.uint8)
    most = len(block) // field.SHORTEST_LINE + 1
    bounds = empty_cells(most * field.FIELDS, most)
    rows, *rest = field.cut_requests(text, line, bounds)
    return _Cut(TextCells(text, bounds).rows(0, rows), *rest)


def _blocks(path: Path) -> Iterator[bytes]:
    """Unlike other text, a log holds what strangers sent, so no byte may stop the reading."""
    before = guard().done
    with open_file(path) as file, progress("Reading") as show:
        while block := file.read(_BLOCK) + file.readline(_BLOCK):
            if not block.isascii():
                block = block.decode(errors="backslashreplace").replace("\ufeff", "").encode()
            if path.is_file():
                position = os.lseek(file.fileno(), 0, os.SEEK_CUR)
                show(position / max(1, path.stat().st_size))
                guard().done = before + position
            yield block
