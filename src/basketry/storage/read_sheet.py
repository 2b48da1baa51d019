"""Reads a workbook's sheet within a budget of memory.

The parser fills the whole rectangle around a sheet's cells, and copies a repeated cell or a shared
text for each use. So a few bytes of any format can ask for gigabytes, and it aborts if they are
not there. It therefore runs in a process of its own, which is ended if it takes too much.
"""

import inspect
import io
import json
import os
import shutil
import sys
import zipfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import copy_context
from subprocess import PIPE, Popen
from typing import IO, Any, NamedTuple

import numpy as np
import polars as pl
import psutil

from basketry.errors import TooLargeError
from basketry.extras import require
from basketry.runtime import memory
from basketry.runtime.arrays import Array
from basketry.runtime.memory import LEAST_BUDGET
from basketry.storage import sheet_process
from basketry.storage.unzipping import read_whole, too_large
from basketry.storage.xlsx_parts import farthest_cells, merged_ranges

_POLL_SECONDS = 0.005
_PREVIEW_ROWS = 30


class WorkbookError(ValueError):
    """Why a workbook cannot be read."""


class Preview(NamedTuple):
    visible: bool
    height: int
    left: int
    """The number of its first column that is not empty, from 0."""
    rows: list[list[str]]
    """Its first rows, without their empty cells."""


class Sheet(NamedTuple):
    cells: pl.DataFrame
    left: int
    """As in `Preview`."""


Choose = Callable[[list[str], Callable[[int], Preview]], int]
"""Picks a sheet, given all their names and a way to look at one."""


def read_sheet(
    file: IO[bytes], name: str, budget: int, *, header: bool, choose: Choose = lambda *_: 0
) -> Sheet:
    """With no `header` the cells are text, and a merged one is in all its rows."""
    require("fastexcel", "xlsx")
    budget = max(budget, LEAST_BUDGET)
    content = read_whole(file, name, budget)
    if 4 * _largest_part(content) > budget:
        raise too_large(name, budget)
    with _start(len(content), header) as child, ThreadPoolExecutor(2) as pool:
        parser = _Parser(child)
        try:
            watched = psutil.Process(child.pid)
            errors = pool.submit(child.stderr.read)
            talk = pool.submit(copy_context().run, parser.talk, content, choose)
            while wait([talk], _POLL_SECONDS).not_done:
                # The bytes received count twice, since they will be copied into a frame.
                if _resident(watched) + 2 * parser.cells.tell() > budget:
                    raise MemoryError
            talk.result()
            if child.wait():
                raise _failure(errors.result().decode(errors="replace"))
        except MemoryError:
            child.kill()
            raise _too_many_cells(name, budget, farthest_cells(content, parser.sheet)) from None
        finally:
            child.kill()
    cells, left = pl.read_ipc_stream(parser.cells.getvalue()), parser.look(parser.sheet).left
    if not header and len(ranges := merged_ranges(content, parser.sheet)) and cells.width:
        cells = _unmerged(cells, ranges, left)
        if 2 * sum(texts.str.len_bytes().cast(pl.Int64).sum() for texts in cells) > budget:
            raise _too_many_cells(name, budget, [])
    return Sheet(cells, left)


class _Parser:
    """Our side of the talk with `sheet_process`."""

    def __init__(self, child: Any) -> None:
        self.cells, self.sheet = io.BytesIO(), 0
        self._child = child
        self._preview: Preview | None = None

    def talk(self, content: bytes, choose: Choose) -> None:
        with (
            suppress(OSError),
            self._child.stdin,
        ):  # If the child has ended, its own error says why.
            self.look(choose(self._ask(content), self.look))
        shutil.copyfileobj(self._child.stdout, self.cells)

    def look(self, sheet: int) -> Preview:
        if self._preview is None or sheet != self.sheet:
            self.sheet = sheet
            self._preview = Preview(*self._ask(b"%d\n" % sheet))
        return self._preview

    def _ask(self, message: bytes) -> Any:
        self._child.stdin.write(message)
        self._child.stdin.flush()
        if not (answer := self._child.stdout.readline()).endswith(b"\n"):
            raise BrokenPipeError
        return json.loads(answer)


def _unmerged(cells: pl.DataFrame, ranges: Array, left: int) -> pl.DataFrame:
    """Merged cells are copied down, but not across or into empty rows, as a title's would be."""
    rows = np.arange(cells.height)
    filled = cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series().to_numpy()
    tall = pl.DataFrame(ranges, ["column", "top", "bottom"], orient="row").filter(
        pl.col("top").is_between(0, pl.col("bottom") - 1),
        pl.col("column").is_between(left, left + cells.width - 1),
    )
    columns = cells.get_columns()
    for (column,), own in tall.sort("top").partition_by("column", as_dict=True).items():
        tops, bottoms = own["top"].to_numpy(), own["bottom"].to_numpy()
        above = np.searchsorted(tops, rows, "right") - 1
        covered = filled & (above >= 0) & (rows <= bottoms[above])
        columns[column - left] = columns[column - left][np.where(covered, tops[above], rows)]
    return pl.DataFrame(columns)


def _largest_part(content: bytes) -> int:
    """The unzipped size of the largest file inside, which may be small in memory but slow."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return max((part.file_size for part in archive.infolist()), default=0)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):  # An .xls, or else damaged.
        return 0


def _start(size: int, header: bool) -> Any:
    # On Windows, a virtual environment's python.exe only launches the real one.
    python = sys._base_executable  # type: ignore[attr-defined]
    program = inspect.getsource(sheet_process)
    arguments = json.dumps([size, 0 if header else None, _PREVIEW_ROWS])
    return Popen(
        [python, "-P", "-S", "-c", program, arguments],
        stdin=PIPE,
        stdout=PIPE,
        stderr=PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(str(path) for path in sys.path if path)},
    )


def _resident(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:  # It has ended, which each system reports in its own way.
        return 0


def _failure(errors: str) -> Exception:
    if "memory allocation of" in errors or "MemoryError" in errors:
        return MemoryError()
    return WorkbookError(errors.strip().rpartition("\n")[2] or "its parser was stopped")


def _too_many_cells(name: str, budget: int, farthest: list[str]) -> TooLargeError:
    reach = f" This one reaches to {' and '.join(farthest)}." if farthest else ""
    return TooLargeError(
        f"{name} will not fit in {memory.describe(budget)}. Each cell up to a sheet's last row and "
        f"column takes memory, even an empty one.{reach} Delete any stray cells far from the data, "
        "save the sheet as CSV, or raise max_memory."
    )
