"""JSON Lines, and JSON that is one array. An object is a row, and an array is a basket."""

import io
import json
import re

import polars as pl

from basketry.errors import DataError


def starts_with_json(block: bytes) -> bool:
    try:
        return isinstance(json.loads(block.lstrip().splitlines()[0]), list | dict)
    except (ValueError, RecursionError):
        return False


def json_frame(name: str, text: bytes) -> pl.DataFrame:
    lines = pl.read_lines(text.replace(b"\r", b"\n")).to_series().str.strip_chars()
    lines = lines.filter(lines != "")
    if lines.is_empty():
        raise DataError(f"{name} is empty.")
    try:
        frame = _from_document(text) if _is_document(lines) else _from_lines(name, lines)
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


def _is_document(lines: pl.Series) -> bool:
    nested = bool(re.match(r"\[\s*[\[{]", lines[0]))
    return nested or lines[0] in ("[", "{") or lines[:2].to_list() == ["[]"]


def _from_document(text: bytes) -> pl.DataFrame:
    frame = pl.read_json(io.BytesIO(b'{"items":' + text + b"}"), infer_schema_length=None)
    frame = frame.explode("items", empty_as_null=False) if frame.dtypes == [pl.List] else frame
    return frame.unnest("items") if frame.dtypes == [pl.Struct] else frame


def _from_lines(name: str, lines: pl.Series) -> pl.DataFrame:
    for broken in lines.filter(~lines.str.contains(r"^(\[.*\]|\{.*\})$"))[:1]:
        raise DataError(f"Cannot read {name}: {broken[:60]!r} is no whole JSON array or object.")
    objects = '{"items":' + lines + "}" if lines[0].startswith("[") else lines
    return pl.read_ndjson(objects.str.join("\n").item().encode(), infer_schema_length=None)
