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
from subprocess import PIPE, Popen
from typing import IO, Any

import polars as pl
import psutil

from basketry.errors import TooLargeError
from basketry.extras import require
from basketry.runtime import memory
from basketry.runtime.memory import LEAST_BUDGET
from basketry.storage import sheet_process
from basketry.storage.unzipping import read_whole, too_large

_POLL_SECONDS = 0.005


class WorkbookError(ValueError):
    """Why a workbook cannot be read."""


def read_sheet(
    file: IO[bytes],
    name: str,
    budget: int,
    *,
    header: bool,
    choose: Callable[[list[str]], int] = lambda names: 0,
) -> pl.DataFrame:
    """A sheet's cells, as text unless it has a `header`. `choose` picks it from all the names."""
    require("fastexcel", "xlsx")
    budget = max(budget, LEAST_BUDGET)
    content = read_whole(file, name, budget)
    if 4 * _largest_part(content) > budget:
        raise too_large(name, budget)
    cells = io.BytesIO()
    with _start(len(content), header) as child, ThreadPoolExecutor(2) as pool:
        try:
            watched = psutil.Process(child.pid)
            errors = pool.submit(child.stderr.read)
            talk = pool.submit(_talk, child, content, choose, cells)
            while wait([talk], _POLL_SECONDS).not_done:
                # The bytes received count twice, since they will be copied into a frame.
                if _resident(watched) + 2 * cells.tell() > budget:
                    raise _too_many_cells(name, budget)
            talk.result()
            if child.wait():
                raise _failure(name, budget, errors.result().decode(errors="replace"))
        finally:
            child.kill()
    return pl.read_ipc_stream(cells.getvalue())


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
    program, arguments = inspect.getsource(sheet_process), json.dumps([size, 0 if header else None])
    return Popen(
        [python, "-P", "-S", "-c", program, arguments],
        stdin=PIPE,
        stdout=PIPE,
        stderr=PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(str(path) for path in sys.path if path)},
    )


def _talk(child: Any, content: bytes, choose: Callable[[list[str]], int], cells: IO[bytes]) -> None:
    with suppress(OSError), child.stdin:  # If the child has ended, its own error says why.
        child.stdin.write(content)
        child.stdin.flush()
        if names := child.stdout.readline():
            child.stdin.write(b"%d\n" % choose(json.loads(names)))
    shutil.copyfileobj(child.stdout, cells)


def _resident(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.NoSuchProcess:
        return 0


def _failure(name: str, budget: int, errors: str) -> Exception:
    if "memory allocation of" in errors or "MemoryError" in errors:
        return _too_many_cells(name, budget)
    return WorkbookError(errors.strip().rpartition("\n")[2] or "its parser was stopped")


def _too_many_cells(name: str, budget: int) -> TooLargeError:
    return TooLargeError(
        f"{name} will not fit in {memory.describe(budget)}. Each cell up to a sheet's last row and "
        "column takes memory, even an empty one. Delete any stray cells far from the data, save "
        "the sheet as CSV, or raise max_memory."
    )
