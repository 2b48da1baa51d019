"""Plots and the report. `plots.md` and `report.md` in `docs/reference` describe them."""

from pathlib import Path


def is_report(path: Path | None) -> bool:
    return path is not None and path.suffix.lower() in (".html", ".htm")
