"""Frames as the bytes of a text file, and their columns as cells."""

import io
from collections.abc import Iterable
from typing import IO, Any

import polars as pl


def as_json(values: pl.Series) -> pl.Series:
    objects = values.to_frame("v").to_struct().struct.json_encode()
    return objects.str.strip_prefix('{"v":').str.strip_suffix("}")


def as_plain(lists: pl.Series) -> pl.Series:
    """Lists of items, or sequences of them, as a screen shows them."""
    item = pl.element().cast(pl.String).str.replace_all(r"\p{Cc}", " ")
    item = item.str.replace("^.*,.*$", '"${0}"')
    if isinstance(lists.dtype, pl.List) and lists.dtype.inner == pl.List:
        return lists.list.eval(pl.element().list.eval(item).list.join(", ")).list.join(" → ")
    return lists.list.eval(item).list.join(", ")


def as_cells(values: pl.Series, for_csv: bool) -> pl.Series:
    """A column of users' data, and its name, in a form that a spreadsheet will not run."""
    if values.dtype.is_nested():
        values = as_json(values).alias(values.name)
    if not (values.dtype.is_numeric() or values.dtype == pl.Boolean):
        values = values.cast(pl.String)
    if not for_csv:
        return values
    name = _csv_texts(pl.Series([values.name]))[0]
    return (_csv_texts(values) if values.dtype == pl.String else values).alias(name)


def from_cells(texts: pl.Series) -> pl.Series:
    """Without the apostrophe that `as_cells` puts before what looks like a formula."""
    return texts.str.replace(r"^'(\s*[=+@-])", "${1}")


def _csv_texts(texts: pl.Series) -> pl.Series:
    inert = texts.str.replace(r"^\s*[=+@-]", "'${0}").str.replace_all('"', '""')
    return inert.str.replace(r'(?s)^.*[",\r\n].*$', '"${0}"')


def write_text(kind: str, frames: Iterable[pl.DataFrame], file: IO[bytes], **options: Any) -> None:
    """As CSV, with these options of Polars, or as JSON Lines."""
    # Given the file, Polars would bypass gzip, and hide a closed pipe. One buffer serves all the
    # frames, because new memory is slow on first use.
    text = io.BytesIO()
    for at, frame in enumerate(frames):
        text.seek(0)
        if kind == "csv":
            frame.write_csv(text, include_header=not at, **options)
        else:
            frame.write_ndjson(text)
        file.write(text.getbuffer()[: text.tell()])
