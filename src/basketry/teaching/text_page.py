"""An answer that prints as a page of plain text."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from basketry.feedback import printable


class Page:
    def lines(self) -> Iterator[str]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n".join(printable(line).rstrip() for line in self.lines())


def aligned(rows: Sequence[Sequence[str]], sides: str, indent: int = 2) -> Iterator[str]:
    """Rows in columns. `sides` has "<" or ">" for each."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield " " * indent + "  ".join(map(_padded, row, widths, sides))


def _padded(cell: str, width: int, side: str) -> str:
    gap = " " * (width - cell_len(cell))
    return cell + gap if side == "<" else gap + cell
