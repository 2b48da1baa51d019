"""The format that the name of a file stands for."""

import os
from pathlib import Path
from typing import Literal

from basketry.errors import OptionError

Format = Literal["csv", "jsonl", "parquet", "xlsx", "pmml"]

METADATA_SHEET = "Basketry "
"""Starts the name of a saved workbook's hidden sheet, which ends in what it holds: "rules", …"""

_BY_ENDING: dict[str, Format] = {
    ".csv": "csv",
    ".csv.gz": "csv",
    ".jsonl": "jsonl",
    ".jsonl.gz": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".xlsx": "xlsx",
    ".pmml": "pmml",
    ".xml": "pmml",
}


def as_path(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 - the method raises on an unknown user


def format_of(path: Path, but: Format | None = None) -> Format:
    endings = {ending: name for ending, name in _BY_ENDING.items() if name != but}
    for ending, name in endings.items():
        if path.name.lower().endswith(ending):
            return name
    raise OptionError(f"The name {path.name!r} must end in one of {', '.join(endings)}.")


def is_zipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"
