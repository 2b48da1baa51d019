"""What the names and the first rows of a source tell about its shape."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

Rows = Sequence[Sequence[str]]
"""Trimmed cells as text. An empty cell is ""."""

TRUE_WORDS = frozenset(["true", "t", "yes", "y", "x", "1", "1.0", "1,0", "wahr", "vrai"])
FALSE_WORDS = frozenset(["false", "f", "no", "n", "0", "0.0", "0,0", "falsch", "faux"])
MISSING_WORDS = frozenset(["", "?", "-", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"])

_ID = r"[ _.-]?(id|no|nr|num|number|key|#)?\.?"
_BASKET = re.compile(
    rf"(order|invoice|trans(action)?|txn|tid|basket|receipt|ticket|bill|cart|session){_ID}"
)
_ITEM = re.compile(
    rf"(items?|products?|article|sku|stock|description)[ _]?(name|code|description)?{_ID}"
)
_ROW_ID = re.compile(r"|id|index|row|unnamed: 0|__index_level_0__|(user|customer|member)" + _ID)
_QUANTITY = re.compile(r"quantity|qty|units")
_NUMBERED = re.compile(r"(item|product|article|column|col|field|v|x)?[ _]?(\d+)")
_NUMBER = re.compile(r"[+-]?\d[\d.,]*(e[+-]?\d+)?", re.IGNORECASE)


def folded(name: object) -> str:
    """A column's name, apart from case and spaces."""
    return " ".join(unicodedata.normalize("NFC", str(name)).casefold().split())


def names_basket(name: object) -> bool:
    return bool(_BASKET.fullmatch(folded(name)))


def names_item(name: object) -> bool:
    return bool(_ITEM.fullmatch(folded(name)))


def names_id(name: object) -> bool:
    return names_basket(name) or bool(_ROW_ID.fullmatch(folded(name)))


def names_quantity(name: object) -> bool:
    return bool(_QUANTITY.fullmatch(folded(name)))


def numbered(names: Sequence[object]) -> bool:
    """Whether names only count columns, as "Item 1, Item 2" and "0, 1, 2" do."""
    matches = [_NUMBERED.fullmatch(folded(name)) for name in names]
    numbers = [int(match[2]) for match in matches if match]
    return (
        len(numbers) == len(names) > 1
        and numbers == list(range(numbers[0], numbers[0] + len(names)))
        and numbers[0] <= 2
    )


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_flag(cell: str) -> bool:
    word = cell.casefold()
    return word in TRUE_WORDS or word in FALSE_WORDS or word in MISSING_WORDS


def is_absent(cell: str) -> bool:
    return is_flag(cell) and cell.casefold() not in TRUE_WORDS


def filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))


def rectangular(rows: Rows) -> bool:
    """Whether nearly all rows have the same number of cells, and more than one."""
    if not rows:
        return False
    width, rows_with_it = Counter(map(len, rows)).most_common(1)[0]
    return width > 1 and rows_with_it >= 0.8 * len(rows)


def like_a_table(rows: Rows) -> bool:
    """Whether some column has values of its own that recur, as order numbers and products do.

    In baskets, an item that recurs moves from column to column. Numbers prove nothing that way,
    since an order and a product may well have the same one.
    """
    if sum(filled(row) > 1 for row in rows) < 0.8 * len(rows) or not (
        rectangular(rows) or len(rows) > 30
    ):
        return False
    columns: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for row in rows:
        for column, cell in enumerate(row):
            if cell:
                columns[column][cell] += 1
    overall = Counter(cell for row in rows for cell in row if cell)
    same_fill = rectangular([[cell for cell in row if cell] for row in rows])
    only_numbers = same_fill and all(map(is_number, overall))
    for cells in columns.values():
        recurring = [cell for cell in cells if overall[cell] > 1]
        own = [
            cell
            for cell in recurring
            if cells[cell] == overall[cell] or (only_numbers and cells[cell] > 1)
        ]
        own_cells, recurring_cells = (
            sum(cells[cell] for cell in some) for some in (own, recurring)
        )
        if len(cells) > 1 and own_cells >= max(
            0.2 * len(rows), 0 if only_numbers else 0.9 * recurring_cells
        ):
            return True
    return False


def items_move(rows: Rows) -> bool:
    """Whether the rows are padded baskets: of several sizes, with items in any column."""
    places = {(cell, column) for row in rows for column, cell in enumerate(row) if cell}
    texts = Counter(cell for cell, _ in places if not is_number(cell) and not is_flag(cell))
    return (
        max(texts.values(), default=0) > 1
        and (len(rows) < 20 or len(set(map(filled, rows))) > 1)
        and not like_a_table(rows)
    )
