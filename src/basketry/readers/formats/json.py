"""JSON Lines, and JSON that is one array. An object is a row, and an array is a basket."""

import io
import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain

import numpy as np
import polars as pl

from basketry.errors import DataError, TooLargeError
from basketry.feedback import plural
from basketry.kernels.reading.json_rows import DEEPEST, LEVEL, NESTED, TALLY, prune
from basketry.options.reading import Reading
from basketry.readers.formats.text_files import larger
from basketry.runtime.context import guard, pool, using
from basketry.runtime.memory import LEAST_BUDGET
from basketry.storage.unzipping import too_large

_CELL_BYTES, _ELEMENT_BYTES = 16, 32
_PARSED_ROW = 128  # How many times its size a row may take while it is parsed.
_LONG_LINE = 1 << 17
_ARRAY_OF_ROWS = re.compile(rb"\s*\[(?=\s*[\[{]|[^\S\r\n]*[\r\n]|\s*\]\s*$)")
_ONE_OBJECT = re.compile(rb"\s*\{[^\S\r\n]*[\r\n]")


def starts_with_json(block: bytes) -> bool:
    line = block.lstrip()[:_LONG_LINE].splitlines()[0]
    if len(line) == _LONG_LINE:  # Parsing all of it could take too much memory.
        return bool(re.match(rb'\[\s*[\[{"\d]|\{\s*"', line))
    try:
        return isinstance(json.loads(line), list | dict)
    except ValueError:
        return False
    except RecursionError:
        return True


def json_frame(name: str, blocks: Iterator[bytes], reading: Reading) -> pl.DataFrame:
    first = next(blocks)
    if not first.decode().strip():
        raise DataError(f"{name} is empty.")
    array = _ARRAY_OF_ROWS.match(first)
    pruner = _Pruner(name, reading, by_commas=bool(array or _ONE_OBJECT.match(first)))
    parts = [pruner.add(b) for b in larger(chain([first[array.end() if array else 0 :]], blocks))]
    parts = [part for part in (*parts, pruner.close(bool(array))) if part]
    if not parts:
        return pl.DataFrame(schema={"items": pl.Null})
    are_objects = next(
        (row[0] == "{" for part in parts for row in _lines(part) if row != "null"), False
    )
    at_once = guard().budget // (_PARSED_ROW * (1 + pruner.longest))
    threads = max(1, min(pool().threads, at_once))
    try:
        with using(threads=threads):  # Polars finds the columns and types on one thread.
            read = partial(_from_lines, name, are_objects, bool(array))
            frame = _joined(pool().map_brief("Reading", partial(read, {}), parts))
            if as_text := _rounded_columns(frame):
                frame = _joined(pool().map_brief("Reading", partial(read, as_text), parts))
    except pl.exceptions.ComputeError as error:
        cause = str(error).splitlines()[0][:200]
        raise DataError(
            f"Cannot read {name}: it is not valid JSON, or has NaN for null ({cause})."
        ) from None
    if pruner.skipped:
        frame = pl.DataFrame(list(map(_nested_again, frame)))
    if frame.height == 1 < frame.width and all(kind.is_nested() for kind in frame.dtypes):
        raise DataError(
            f"{name} is one JSON object. Save it as an array of rows, as orient='records' does."
        )
    guard().held = max(pruner.cell_bytes, int(frame.estimated_size()))
    return frame


class _Pruner:
    """Turns blocks into JSON Lines without unused nested values, and checks their size."""

    def __init__(self, name: str, reading: Reading, by_commas: bool) -> None:
        self._name, self._by_commas = name, by_commas
        # Only a condition can reach into a nested value.
        self._wanted = np.frombuffer(" ".join(reading.where).encode(errors="replace"), np.uint8)
        self._levels, self._tallies = np.zeros(DEEPEST + 1, LEVEL), np.zeros(1, TALLY)
        self._slots = np.zeros(2 << guard().most_columns.bit_length(), np.int64)
        self._rest, self._size = b"", 0

    @property
    def skipped(self) -> bool:
        return bool(self._tallies[0]["skips"])

    @property
    def longest(self) -> int:
        return int(self._tallies[0]["longest"])

    @property
    def cell_bytes(self) -> int:
        tally = self._tallies[0]
        cells = tally["records"] * max(1, tally["keys"])
        return int(_CELL_BYTES * cells + _ELEMENT_BYTES * tally["elements"])

    def add(self, block: bytes) -> bytes:
        """The rows that are complete with this block."""
        text, self._size = self._rest + block, self._size + len(block)
        out = np.empty(3 * len(text) + 8, np.uint8)
        state = self._wanted, self._levels, self._slots, self._tallies
        read, written = prune(np.frombuffer(text, np.uint8), self._by_commas, *state, out)
        self._rest = text[read:]
        self._check()
        return out[:written].tobytes()

    def close(self, in_array: bool) -> bytes:
        """The last row."""
        last, self._rest = self._rest.rstrip(), b""
        lines = self.add((last[:-1] if in_array else last) + (b"," if self._by_commas else b"\n"))
        if self._rest or (in_array and not last.endswith(b"]")):
            raise DataError(
                f"Cannot read {self._name}: it is not valid JSON, as its brackets do not pair up."
            )
        return lines

    def _check(self) -> None:
        name, budget = self._name, max(guard().budget, LEAST_BUDGET)
        keys, records, _, longest, depth, _ = self._tallies[0].item()
        if depth > DEEPEST:
            raise DataError(f"{name}: a value that where= uses is nested over {DEEPEST} deep.")
        guard().check_columns(name, keys, "different keys")
        guard().check_row(name, max(longest, len(self._rest)), " Is a bracket left open?")
        if 4 * self._size > budget:
            raise too_large(name, budget)
        if 2 * self.cell_bytes > budget:
            raise TooLargeError(
                f"{name} is read whole, and is too large for max_memory: each of its {records:,} "
                f"rows so far takes a cell for each of {plural(max(1, keys), 'key')}, and more for "
                "its arrays. Raise max_memory, keep only the keys you need, or save it as Parquet."
            )


def _nested_again(column: pl.Series) -> pl.Series:
    """A column that had nested values gets a nested type, so that any use of it is refused."""
    if column.dtype == pl.String and (column == NESTED).any():
        return column.to_frame("object").to_struct(column.name)
    if column.dtype == pl.List(pl.String) and column.list.contains(NESTED).any():
        return column.list.eval(pl.struct(object=pl.element()))
    return column


def _rounded_columns(frame: pl.DataFrame) -> dict[str, pl.DataType]:
    """One 1.0 makes a whole column floats, which merges long ids. As text, they stay apart."""
    texts: dict[str, pl.DataType] = {}
    for column in frame.select(pl.col(pl.Float64, pl.List(pl.Float64))):
        listed = column.dtype == pl.List
        if ((column.explode(empty_as_null=False) if listed else column).abs() >= 1 << 53).any():
            texts[column.name] = pl.List(pl.String) if listed else pl.String()
    return texts


def _joined(frames: list[pl.DataFrame]) -> pl.DataFrame:
    widest = max(frames, key=lambda frame: frame.width)
    rows = [frame if frame.width else widest.clear(frame.height) for frame in frames]
    return pl.concat(rows, how="diagonal_relaxed")


def _lines(block: bytes) -> pl.Series:
    lines = pl.read_lines(block).to_series().str.strip_chars()
    return lines.filter(lines != "")


def _from_lines(
    name: str, are_objects: bool, in_array: bool, types: dict[str, pl.DataType], block: bytes
) -> pl.DataFrame:
    lines, text = _lines(block), io.BytesIO()
    if lines.is_empty():
        return pl.DataFrame()
    if in_array and are_objects:
        lines = lines.replace("null", "{}")
    if are_objects or not in_array:
        is_array, is_object = (
            lines.str.starts_with(a) & lines.str.ends_with(b) for a, b in ("[]", "{}")
        )
        if len(broken := lines.filter(~is_array & ~is_object)):
            raise DataError(
                f"Cannot read {name}: {broken[0][:60]!r} is no whole JSON array or object."
            )
    objects = lines if are_objects else '{"items":' + lines + "}"
    objects.to_frame().write_csv(text, include_header=False, quote_style="never")
    # Polars reserves several times the memory that lists need, which a copy gives back.
    frame = pl.read_ndjson(text.getvalue(), infer_schema_length=None).rechunk()
    if own := {name: kind for name, kind in types.items() if name in frame}:
        frame = frame.with_columns(pl.read_ndjson(text.getvalue(), schema=own))
    return frame if frame.width else pl.DataFrame(height=len(lines))  # Each line is {}.
