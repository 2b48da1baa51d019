"""Finds the documents that folders, patterns and names of files stand for."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from basketry.errors import DataError
from basketry.readers.formats.files import find_files, suffix_of
from basketry.readers.formats.sites import Sites
from basketry.readers.formats.text_files import STDIN
from basketry.runtime.context import notes
from basketry.storage.formats import as_path

HTML = ".html", ".htm", ".xhtml"
TEXT = ".txt", ".text", ".md", ".rst"


def find_documents(
    sources: Sequence[str | os.PathLike[str]], suffixes: Collection[str]
) -> tuple[dict[str, Path], Sites]:
    """Each document once, in order, by its name; and the sites that they are in.

    In a folder, only files with these suffixes count. One that is named or matched may have any.
    """
    found: dict[str, Path] = {}
    tops, others, strays = [], set(), set()
    for source in sources:
        named = as_path(source)
        tops.append(top := _top(named))
        inside = os.path.realpath(top)
        for match in find_files([source]):
            walk = match.is_dir() and Path(os.path.realpath(match)).is_relative_to(inside)
            for path in files_below(match) if walk else [match]:
                real = os.path.realpath(path)
                if walk and suffix_of(path) not in suffixes and not path.is_dir():
                    others.add(real)
                elif path != named and not Path(real).is_relative_to(inside):
                    strays.add(path)
                elif (path == named or path.is_file()) and (
                    real not in found or found[real].is_symlink()
                ):
                    found[real] = path
    notes().count("Skipped", len(others - found.keys()), "file", "of another kind.")
    notes().count("Skipped", len(strays), "symbolic link", "to outside the folder.")
    if not found:
        raise DataError(
            f"There is no document in {', '.join(map(str, sources)):.200}. In a folder, a "
            f"document's name ends in one of {', '.join(suffixes)}. {' '.join(notes())}".rstrip()
        )
    sites = Sites(tops, [path for path in map(as_path, sources) if path.is_dir()])
    return dict(sorted((sites.name(*sites.place(path)), path) for path in found.values())), sites


def _top(source: Path) -> Path:
    """The folder that a source stays within."""
    if source == STDIN or os.path.lexists(source):
        return source if source.is_dir() else source.parent
    return Path(*takewhile(lambda part: not re.search(r"[*?[]", part), source.parts))


def files_below(folder: Path) -> Iterator[Path]:
    """All but hidden ones. A symbolic link to a folder is listed, and not entered."""
    folders = [folder]
    while folders:
        try:
            entries = sorted((folder := folders.pop()).iterdir())
            entries = [entry for entry in entries if not entry.name.startswith(".")]
            inner = {entry for entry in entries if entry.is_dir() and not entry.is_symlink()}
        except OSError as error:
            raise DataError(f"Cannot read {folder!s:.200}: {error.strerror}.") from None
        yield from (entry for entry in entries if entry not in inner)
        folders += sorted(inner, reverse=True)
