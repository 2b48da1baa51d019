"""Files that are written whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` once it is complete."""
    target = Path(os.path.realpath(path))  # A link stays a link.
    draft = target.with_name(f".basketry-{os.urandom(8).hex()}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)  # A private file stays private.
            yield file
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
