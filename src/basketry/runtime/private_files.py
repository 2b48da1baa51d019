"""Files that no other user can have written, in a folder that others may share.

Each user has a subfolder. It is checked once it is open, and its files are reached through that
handle. So whoever can change the path that leads there can only cause a refusal.
"""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

if sys.platform == "win32":  # It has no modes to check. A user's own cache folder is private.

    def read(folder: Path, name: str) -> bytes:
        return (folder / name).read_bytes()

    def write(folder: Path, name: str, content: bytes) -> None:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        (folder / name).write_bytes(content)

else:

    def read(folder: Path, name: str) -> bytes:
        with (
            _opened(_subfolder(folder), os.O_DIRECTORY) as own,
            _opened(name, os.O_RDONLY, own) as handle,
            open(handle, "rb", closefd=False) as file,
        ):
            return file.read()

    def write(folder: Path, name: str, content: bytes) -> None:
        """A reader may see the file before it is complete."""
        _subfolder(folder).mkdir(0o700, parents=True, exist_ok=True)
        with _opened(_subfolder(folder), os.O_DIRECTORY) as own:
            with suppress(FileNotFoundError):
                os.unlink(name, dir_fd=own)
            with (
                suppress(FileExistsError),  # Another process is writing it too.
                _opened(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, own) as handle,
                open(handle, "wb", closefd=False) as file,
            ):
                file.write(content)

    def _subfolder(folder: Path) -> Path:
        return folder / f"user-{os.geteuid()}"

    @contextmanager
    def _opened(path: Path | str, flags: int, folder: int | None = None) -> Iterator[int]:
        # A link could lead to any file of this user's, and a pipe would block.
        handle = os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600, dir_fd=folder)
        try:
            status = os.fstat(handle)
            if status.st_uid != os.geteuid() or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
                raise PermissionError(f"other users can write to {path}")
            yield handle
        finally:
            os.close(handle)
