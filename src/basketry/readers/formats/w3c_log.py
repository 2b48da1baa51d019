"""Rewrites a log in the W3C extended format, as IIS and CloudFront keep it, in the combined format.

A line that starts with # is a directive. `#Fields:` names the fields of the lines after it.
"""

import re
from collections.abc import Iterator

import polars as pl

from basketry.errors import DataError

_FIELDS = re.compile(rb"(?m)^#Fields:([^\r\n]*)")
_START = re.compile(rb"(?:#[^\n]*\n)*#Fields:[^\n]*\b(?:cs-uri|c-ip)")
_NEEDED = "date", "time", "c-ip", "cs-uri-stem"
_USUAL = {"cs-method": "GET", "sc-status": "200"}


def is_w3c_log(first: bytes) -> bool:
    return bool(_START.match(first))


def as_combined(name: str, blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Line for line. A directive becomes blank, and a line that lacks a field stays malformed."""
    fields: list[str] = []
    for block in blocks:
        for at, part in enumerate(_FIELDS.split(block)):
            if at % 2:
                fields = part.decode().lower().split()
                fields = ["cs-uri-stem" if field == "cs-uri" else field for field in fields]
                if lacking := [field for field in _NEEDED if field not in fields]:
                    raise DataError(f"{name} is a W3C log, but lacks the field {lacking[0]}.")
            else:
                yield _combined(part, fields)


def _combined(text: bytes, fields: list[str]) -> bytes:
    line, cells = pl.col("line"), pl.col("cells")

    def field(name: str) -> pl.Expr:
        if name not in fields:
            return pl.lit(_USUAL.get(name, "-"))
        return cells.list.get(fields.index(name), null_on_oob=True).str.strip_chars('"')

    when = pl.concat_str(field("date"), field("time").str.head(8), separator=" ")  # Always in UTC.
    query = pl.when(field("cs-uri-query") != "-").then("?" + field("cs-uri-query"))
    request = pl.format(
        '{} - {} [{} +0000] "{} {}{} HTTP/1.1" {} 0 "-" "{}"',
        field("c-ip"),
        field("cs-username"),
        when.str.to_datetime("%F %T", strict=False).dt.to_string("%d/%b/%Y:%T"),
        field("cs-method"),
        field("cs-uri-stem"),
        query.otherwise(pl.lit("")),
        field("sc-status"),
        field("cs(user-agent)"),
    )
    lines = pl.DataFrame({"line": text.decode().split("\n")}).with_columns(
        cells=line.str.extract_all(r'"[^"]*"|\S+')
    )
    rewritten = (
        pl.when(line.str.starts_with("#") | (cells.list.len() == 0))
        .then(pl.lit(""))
        .when(cells.list.len() == len(fields))
        .then(request)
        .fill_null("malformed")
    )
    joined: str = lines.select(rewritten.str.join("\n")).item()
    return joined.encode()
