"""The examples as files."""

import os
from pathlib import Path

from basketry.errors import OutputError
from basketry.examples.frames import categories, log, orders, outfits, table
from basketry.storage.destination import writing
from basketry.storage.formats import as_path

_READY_MADE = Path(__file__).with_name("files")


def write(folder: str | os.PathLike[str] = "examples") -> Path:
    """Write the example files into a folder, as `basketry examples` does, and return its path.

    The frames become `orders.csv`, `categories.csv`, `table.csv`, `log.csv` and `outfits.csv`.
    With them come two tiny basket files, `shop.csv` and `clothes.csv`, a web server's `access.log`,
    five pages in `site`, and a `README.txt` that describes them all. No file is ever replaced: if
    one of these names holds something else, nothing is written.

    Args:
        folder: Where to write them. It is made if need be.

    Examples:
        >>> folder = bk.examples.write("examples")
        >>> (folder / "shop.csv").read_text().splitlines()[:2]
        ['Bread,Milk', 'Bread,Diaper,Beer,Eggs']
    """
    folder = as_path(folder)
    files = {folder / name: content for name, content in _contents().items()}
    try:
        new = [path for path, content in files.items() if not _is_there(path, content)]
        for path in new:
            path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(
            f"Cannot write {error.filename}: {error.strerror}. Name another folder."
        ) from None
    for path in new:
        with writing(path) as file:
            file.write(files[path])
    return folder


def _contents() -> dict[str, bytes]:
    texts = {
        f"{make.__name__}.csv": make().write_csv(datetime_format="%F %T", float_precision=2)
        for make in (orders, categories, table, log, outfits)
    }
    for path in filter(Path.is_file, sorted(_READY_MADE.rglob("*"))):
        # Read as text, since git may have given the files Windows' line ends.
        texts[path.relative_to(_READY_MADE).as_posix()] = path.read_text("utf-8")
    return {name: text.encode() for name, text in texts.items()}


def _is_there(path: Path, content: bytes) -> bool:
    """Whether an earlier run wrote it. Anything else of that name is the user's."""
    if not os.path.lexists(path):
        return False
    if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
        return True
    raise OutputError(
        f"{path} exists and is not the example of that name, so nothing was written. Move it, or "
        "name another folder."
    )
