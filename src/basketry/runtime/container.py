"""The limits that Linux's control groups, version 1 or 2, put on this process."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def limits(root: Path, controller: str, v1: list[str], v2: list[str]) -> Iterator[list[int]]:
    """For this process's group and each one above it, the numbers in its version's files."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers:
                mount, names = root / "sys/fs/cgroup", v2
            elif controller in controllers.split(","):
                mount, names = root / "sys/fs/cgroup" / controller, v1
            else:
                continue
            for folder in (Path(group[1:]), *Path(group[1:]).parents):
                with suppress(OSError, ValueError):  # No such file, or "max" for no limit.
                    text = " ".join((mount / folder / name).read_text() for name in names)
                    numbers = [int(word) for word in text.split()]
                    if min(numbers) > 0:  # Version 1 has -1 for no limit.
                        yield numbers
