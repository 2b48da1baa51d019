"""Names for documents and their links' targets that do not reveal where they are on disk."""

import os
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path


def absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - unlike resolve(), it keeps links


class Sites:
    """The outermost folders of some sources. With several, names start with the folder's."""

    def __init__(self, tops: Sequence[Path], given: Collection[Path]) -> None:
        """`tops` has the folder of each source, and `given` those that are sources themselves."""
        folders, whole = dict.fromkeys(map(absolute, tops)), set(map(absolute, given))

        def is_part(top: Path) -> bool:
            # A folder that was given does not join the site of a single file far above it.
            around = whole if top in whole else folders
            return any(above in around for above in top.parents) or (
                top != top.parent and top.parent in folders
            )

        homes = [top for top in folders if not is_part(top)]
        self._prefixes: dict[Path, str] = {}
        repeats, taken = Counter[str](), set()
        for home in homes:
            prefix = name = _as_text(home.name or "top")
            while prefix in taken:
                repeats[name] += 1
                prefix = f"{name} ({repeats[name] + 1})"
            taken.add(prefix)
            self._prefixes[home] = f"{prefix}/" if len(homes) > 1 else ""

    def __len__(self) -> int:
        return len(self._prefixes)

    def place(self, document: Path) -> tuple[Path, str]:
        """A document's site, and its path from there."""
        path = absolute(document)
        home = next(above for above in (path, *path.parents) if above in self._prefixes)
        return home, _as_text(path.relative_to(home).as_posix())

    def name(self, home: Path, path: str) -> str:
        """What a path from one site's folder is called. It may lead into another."""
        if path.startswith("../") and len(self) > 1:
            target = absolute(home / path)
            if any(above in self._prefixes for above in target.parents):
                home, path = self.place(target)
        return self._prefixes[home] + path


def _as_text(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")  # It need not be valid text.
