"""The file that an output goes to."""

import gzip
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, cast

import polars as pl

from basketry.errors import OptionError, OutputError
from basketry.extras import require
from basketry.storage.atomic import replacing
from basketry.storage.formats import format_of, is_zipped


def check_destination(path: Path) -> None:
    if format_of(path) == "xlsx":
        require("xlsxwriter", "xlsx")
    check_writable(path)


def check_writable(path: Path) -> None:
    """Fail now, rather than after the mining, if nothing could be written there."""
    if not path.parent.is_dir():
        raise OutputError(f"Cannot write {path}: there is no folder {path.parent}.")
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        raise OutputError(f"Cannot write {path}: it is read-only, or not an ordinary file.")


def refuse_overwriting(output: Path, inputs: Iterable[Path]) -> None:
    """Refuse an output that is one of the inputs, even through a link."""
    for path in inputs if output.exists() else ():
        with suppress(OSError):  # An input that is gone cannot be destroyed.
            if path.samefile(output):
                raise OptionError(
                    f"{output} is an input. Writing the result there would destroy it."
                )


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """Yield a file that appears whole or not at all, zipped if its name says so."""
    try:
        with replacing(path) as file:
            zipped = is_zipped(path)
            with gzip.GzipFile("", "wb", 6, file, mtime=0) if zipped else nullcontext(file) as out:
                yield cast(IO[bytes], out)
    except OutputError:
        raise
    except (OSError, pl.exceptions.ComputeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise OutputError(f"Cannot write {path}: {cause}.") from None
