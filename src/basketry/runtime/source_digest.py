"""A digest of the source that this process's kernels were imported from.

Modules are imported when they are first needed, and an upgrade may come at any time. So the files
are hashed at the start, and again after later imports. If they differ, no digest is right.
"""

import functools
import hashlib
from collections.abc import Iterator
from importlib import resources
from importlib.resources.abc import Traversable

PARTS = "errors", "feedback", "kernels", "runtime"
"""The kernels, and all that they import from the rest of Basketry."""


def digest() -> str | None:
    """None if the files cannot be read, or have changed."""
    _seen.add(latest := _hash_files())
    return latest if len(_seen) == 1 else None


def note_import() -> None:
    _hash_files.cache_clear()


@functools.cache
def _hash_files() -> str | None:
    try:
        parts = resources.files("basketry").iterdir()
        files = dict(_modules(part for part in parts if part.name.partition(".")[0] in PARTS))
    except Exception:  # Each kind of importer has its own errors.
        return None
    total = hashlib.sha256()
    for name, content in sorted(files.items()):
        total.update(f"{name} {len(content)} ".encode() + content)
    return total.hexdigest() if files else None


def _modules(entries: Iterator[Traversable], folder: str = "") -> Iterator[tuple[str, bytes]]:
    """The name and content of each module, in a folder or a zip file, as source or bytecode."""
    for entry in entries:
        if entry.name.endswith((".py", ".pyc")):
            yield folder + entry.name, entry.read_bytes()
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from _modules(entry.iterdir(), f"{folder}{entry.name}/")


_seen = {_hash_files()}
