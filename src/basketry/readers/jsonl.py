"""JSON Lines, and JSON that is one array. An object is a row, and an array is a basket."""

import io
import json
import re
from functools import partial

import polars as pl

from basketry.errors import DataError
from basketry.kernels.crew import Crew


def starts_with_json(block: bytes) -> bool:
    try:
        return isinstance(json.loads(block.lstrip().splitlines()[0]), list | dict)
    except (ValueError, RecursionError):
        return False


def json_frame(name: str, blocks: list[bytes], threads: int) -> pl.DataFrame:
    """The blocks are of whole lines."""
    start = _lines(blocks[0])
    if start.is_empty():
        raise DataError(f"{name} is empty.")
    try:
        if _is_document(start):
            frame = _from_document(b"".join(blocks))
        else:
            with Crew(threads) as crew:  # Polars finds the columns and their types on one thread.
                read = partial(_from_lines, name, start[0].startswith("["))
                frame = _joined(crew.map_brief("Reading", read, blocks))
    except pl.exceptions.ComputeError as error:
        cause = str(error).splitlines()[0]
        raise DataError(
            f"Cannot read {name}: it is not valid JSON, or has NaN for null ({cause})."
        ) from None
    if frame.height == 1 < frame.width and all(kind.is_nested() for kind in frame.dtypes):
        raise DataError(
            f"{name} is one JSON object. Save it as an array of rows, as orient='records' does."
        )
    return frame


def _joined(frames: list[pl.DataFrame]) -> pl.DataFrame:
    widest = max(frames, key=lambda frame: frame.width)
    rows = [frame if frame.width else widest.clear(frame.height) for frame in frames]
    return pl.concat(rows, how="diagonal_relaxed")


def _lines(block: bytes) -> pl.Series:
    lines = pl.read_lines(block.replace(b"\r", b"\n")).to_series().str.strip_chars()
    return lines.filter(lines != "")


def _is_document(lines: pl.Series) -> bool:
    nested = bool(re.match(r"\[\s*[\[{]", lines[0]))
    return nested or lines[0] in ("[", "{") or lines[:2].to_list() == ["[]"]


def _from_document(text: bytes) -> pl.DataFrame:
    frame = pl.read_json(io.BytesIO(b'{"items":' + text + b"}"), infer_schema_length=None)
    frame = frame.explode("items", empty_as_null=False) if frame.dtypes == [pl.List] else frame
    return frame.unnest("items") if frame.dtypes == [pl.Struct] else frame


def _from_lines(name: str, are_arrays: bool, block: bytes) -> pl.DataFrame:
    lines, text = _lines(block), io.BytesIO()
    if lines.is_empty():
        return pl.DataFrame()
    is_array, is_object = (
        lines.str.starts_with(a) & lines.str.ends_with(b) for a, b in ("[]", "{}")
    )
    for broken in lines.filter(~is_array & ~is_object)[:1]:
        raise DataError(f"Cannot read {name}: {broken[:60]!r} is no whole JSON array or object.")
    objects = '{"items":' + lines + "}" if are_arrays else lines
    objects.to_frame().write_csv(text, include_header=False, quote_style="never")
    frame = pl.read_ndjson(text.getvalue(), infer_schema_length=None)
    return frame if frame.width else pl.DataFrame(height=len(lines))  # Each line is {}.
