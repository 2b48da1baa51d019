"""Plots and the report. `docs/plots.md` describes them."""

from pathlib import Path


def is_report(path: Path | None) -> bool:
    return path is not None and path.suffix.lower() in (".html", ".htm")
