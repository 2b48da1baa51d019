"""The files that a call reads, so that no output replaces one of them."""

from pathlib import Path
from typing import Any

from basketry.readers.formats.folders import HTML, TEXT, files_below, suffix_of
from basketry.readers.formats.text_files import STDIN
from basketry.readers.sources import paths_in

_STDIN_FILE = Path("/dev/stdin")  # It leads to the file in `basketry rules - < orders.csv`.


def input_files(*sources: Any) -> list[Path]:
    """What the sources stand for, as paths that hold if the working folder changes."""
    files = []
    for match in (match for source in sources for match in paths_in(source)):
        if match.is_dir():
            files += [path for path in files_below(match) if suffix_of(path) in HTML + TEXT]
        else:
            files.append(_STDIN_FILE if match == STDIN else match)
    return [path.absolute() for path in files]
