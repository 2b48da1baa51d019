"""Arrays kept on disk."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import numpy as np

from basketry.errors import OutputError
from basketry.runtime.arrays import Array, allocate


class Stored(NamedTuple):
    position: int
    length: int
    kind: np.dtype[Any]

    def between(self, start: int, stop: int) -> "Stored":
        return Stored(self.position + int(start) * self.kind.itemsize, int(stop - start), self.kind)


class Scratch:
    """A temporary file with no name, so that it is gone however the process ends."""

    def __init__(self) -> None:
        with _explained():
            self._file = tempfile.TemporaryFile(prefix="basketry-")  # noqa: SIM115
        self._end = 0

    def close(self) -> None:
        with suppress(OSError):  # What could not be written is no longer wanted.
            self._file.close()

    def put(self, array: Array) -> Stored:
        stored = Stored(self._end, len(array), array.dtype)
        with _explained():
            self._file.seek(self._end)
            self._end += self._file.write(np.ascontiguousarray(array).view(np.uint8).data)
        return stored

    def get(self, parts: Sequence[Stored]) -> Array:
        """One array of all these, which have one type."""
        whole = allocate(sum(part.length for part in parts), parts[0].kind)
        start = 0
        with _explained():
            for part in filter(lambda part: part.length, parts):
                self._file.seek(part.position)
                self._file.readinto(
                    whole[start : (start := start + part.length)].view(np.uint8).data
                )
        return whole


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(
            f"Cannot keep the pieces of this data in {tempfile.tempdir or 'a temporary folder'}: "
            f"{error.strerror or error}. Free some space there, or set TMPDIR to another folder."
        ) from None
