"""What the names and the first rows of a source tell about its shape."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby, pairwise

Rows = Sequence[Sequence[str]]
"""Trimmed cells as text. An empty cell is ""."""

TITLE_ROWS = 30
"""A header is looked for this far down."""

TRUE_WORDS = frozenset(
    [
        "true",
        "t",
        "yes",
        "y",
        "x",
        "1",
        "1.0",
        "1,0",
        "wahr",
        "vrai",
        "ja",
        "oui",
        "si",
        "sí",
        *"✓✔☑√✅",
    ]
)
FALSE_WORDS = frozenset(
    ["false", "f", "no", "n", "0", "0.0", "0,0", "falsch", "faux", "nein", "non", *"✗✘☐❌"]
)
MISSING_WORDS = frozenset(["", "?", "-", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"])
"""Missing values among flags and numbers, in any letter case. Ids and items have shorter lists."""
MARKS = ",;|\uff0c\uff1b、"
"""What people put between items."""
NO_ID = ["NULL", "null", "\\N", "NaN", "nan", "#N/A"]
"""A missing id, as databases and spreadsheets write it."""
NO_CUSTOMER = r"(?i)^(guest|anonymous|unknown|none|n/?a|walk[ -]?in|cash( sales?)?|-)( customer)?$"
"""What stands for a customer who is not known."""
NO_CUSTOMER_ID = r"^(0+|-1|9{3,})$"
"""The same, but only if it has far more baskets than any other."""
DOUBTFUL_ITEMS = [*NO_ID, "NA", "N/A", "NONE", "None"]
"""These stay items, with a note."""

_ID = r"[ _.-]?(id|no|nr|num|number|key|#)?\.?"
_BASKET = re.compile(
    rf"(order|invoice|trans(action)?|txn|tid|basket|receipt|ticket|bill|cart|session){_ID}"
)
_ITEM = re.compile(
    rf"(line ?)?(items?|products?|article|sku|stock|description)[ _]?(name|code|description)?{_ID}"
)
_ROW_ID = re.compile(
    r"|id|index|row|row labels|unnamed: 0|__index_level_0__|(user|customer|member)" + _ID
)
_UNITS = r"quantity|qty\.?|units|menge|anzahl|quantité|cantidad|quantidade|quantità|aantal"
_BOUGHT = r"order(ed)?|sales?|sold|net|billed|invoiced?|purchased?|bought"
_QUANTITY = re.compile(
    rf"((line ?)?(item)?|product|total|trans(action)?|{_BOUGHT})[ _.-]?({_UNITS})"
    rf"([ _.-]?({_BOUGHT}))?( ?[(\[].*)?"
)
_MAY_BE_QUANTITY = re.compile(rf"{_UNITS}|(?<![a-z])(count|pcs|pieces)(?![a-z])")
_WITNESS = re.compile(
    r"(?P<date>(order|invoice|trans(action)?|receipt|sales?|purchase|business|bill)?[ _.-]?"
    r"(date|day|datum|date[ _]?time|timestamp)|created[ _]?(at|on))"
    r"|(store|shop|branch|outlet|till|register|terminal|(?P<customer>customer|client|member|user))"
    rf"([ _.-]?(name|code))?{_ID}"
)
_BUYER = r"cust(omer)?|client|household|shopper|buyer|kunden?|cliente|klant"
_CUSTOMER_ID = re.compile(
    rf"({_BUYER}|member|user|hshd|loyalty([ _.-]?card)?)"
    r"[ _.-]?(id|no|nr|num|number|nummer|key|code|#)\.?"
    rf"|(id|code)[ _.-]?({_BUYER})"
)
_MAY_BE_WITNESS = re.compile(r"store|shop|branch|till|location|site|lane|\bpos\b|year|fiscal")
_LATER_DATE = re.compile(r"ship|deliver|dispatch|due|expir|return|updat|modif|best")
_DATE = re.compile(r"\d{1,4}([-/.])\w{1,3}\1\d{2,4}([ T].*)?")
_HEADING = re.compile(
    r"((transaction|basket|order|cart|item|product|purchase|content|list|bought|of)[sd]?[ _]?)+:?"
)
_MAY_BE_FOOTER = re.compile(
    r"end|eof|(totals?|count|sum):? [\d,.]+|[\d,.]+ (transaction|basket|order)s"
)
_FOOTER = re.compile(
    r"```|\(?\d[\d,.]* (row|record|line)(s|\(s\))?( (\w+ed|found|in set)\b.*)?\W*|page \d+ of \d+"
    r"|end of (report|file|data|list)\W*|(generated|exported|printed|created) (on|at)\W+\d.*"
    r"|(grand )?totals?\b\D*:.*|grand totals?"
)
_NUMBERED = re.compile(r"(\D*)(\d{1,9})\W?")
_TOTAL = re.compile(r"(grand )?totals?:?|all|sum|summe|gesamt(ergebnis)?")
_NUMBER = re.compile(r"[+-]?\d[\d.,]*(e[+-]?\d+)?", re.IGNORECASE)


def folded(name: object) -> str:
    """A column's name in a form that ignores letter case and extra spaces."""
    return " ".join(unicodedata.normalize("NFC", str(name)).casefold().split())


def names_basket(name: object) -> bool:
    return bool(_BASKET.fullmatch(folded(name)))


def names_item(name: object) -> bool:
    return bool(_ITEM.fullmatch(folded(name)))


def names_id(name: object) -> bool:
    return names_basket(name) or bool(_ROW_ID.fullmatch(folded(name)))


def names_quantity(name: object) -> bool:
    return bool(_QUANTITY.fullmatch(folded(name)))


def may_name_quantity(name: object) -> bool:
    """Such as "Count", but also "Qty on hand"."""
    return bool(_MAY_BE_QUANTITY.search(folded(name)))


def names_witness(name: object) -> bool:
    """Whether it is a basket's date, store or customer, which all its lines should share."""
    return bool(_WITNESS.fullmatch(folded(name)))


def may_be_witness(name: object, cells: Sequence[str]) -> bool:
    """A column of dates, or one such as "Location". But those may differ from line to line."""
    are_dates = any(cells) and all(map(_DATE.fullmatch, filter(None, cells)))
    if are_dates:
        return not _LATER_DATE.search(folded(name))
    return bool(_MAY_BE_WITNESS.search(folded(name)))


def names_date(name: object) -> bool:
    return bool((match := _WITNESS.fullmatch(folded(name))) and match["date"])


def names_customer(name: object) -> bool:
    return bool((match := _WITNESS.fullmatch(folded(name))) and match["customer"])


def names_customer_id(name: object) -> bool:
    return bool(_CUSTOMER_ID.fullmatch(folded(name)))


def names_buyer(name: object) -> bool:
    """Not "user" or "member", which may be a cashier or a yes or no."""
    return bool(re.fullmatch(rf"({_BUYER})([ _.-]?(name|e-?mail))?", folded(name)))


def is_footer(text: object) -> bool:
    """Such as "(4 rows)"."""
    return bool(_FOOTER.fullmatch(folded(text)))


def may_be_footer(text: object) -> bool:
    return is_footer(text) or bool(_MAY_BE_FOOTER.fullmatch(folded(text)))


def may_be_heading(text: object) -> bool:
    """Such as "Basket contents"."""
    return names_item(text) or names_basket(text) or bool(_HEADING.fullmatch(folded(text)))


def counts_up(cells: Sequence[str]) -> bool:
    """As 1, 2, 3 and T7, T8, T9 do."""
    digits = [cell.removeprefix("T") for cell in cells]
    return all(map(is_count, digits)) and all(int(b) == int(a) + 1 for a, b in pairwise(digits))


def names_total(name: object) -> bool:
    return bool(_TOTAL.fullmatch(folded(name)))


def row_with(names: Sequence[str], rows: Rows) -> int | None:
    """The first row that has all these names, if there are any."""
    wanted = set(map(folded, names))
    found = (at for at, row in enumerate(rows[:TITLE_ROWS]) if wanted <= set(map(folded, row)))
    return next(found, None) if wanted else None


def stem(name: object) -> str | None:
    """What comes before the number in a name such as "Item 2"."""
    match = _NUMBERED.fullmatch(folded(name))
    return match[1] if match else None


def numbered(names: Sequence[object]) -> bool:
    """Whether names only count columns, as "Item 1, Item 2" and "0, 1, 2" do."""
    matches = [match for name in names if (match := _NUMBERED.fullmatch(folded(name)))]
    if len(matches) < max(2, len(names)) or len({match[1] for match in matches}) > 1:
        return False
    first = int(matches[0][2])
    return first <= 2 and [int(match[2]) for match in matches] == [
        *range(first, first + len(names))
    ]


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_count(text: str) -> bool:
    """Whether it is digits alone, and few enough for `int`, which refuses thousands of them."""
    return text.isdecimal() and len(text) <= 100


def is_flag(cell: str) -> bool:
    word = cell.casefold()
    return word in TRUE_WORDS or word in FALSE_WORDS or word in MISSING_WORDS


def is_amount(cell: str) -> bool:
    return is_flag(cell) or is_number(cell)


def is_absent(cell: str) -> bool:
    return is_flag(cell) and cell.casefold() not in TRUE_WORDS


def joining_mark(cells: Sequence[str]) -> str | None:
    """What separates items inside the cells: over a quarter have it, and their parts recur."""
    counts = {mark: sum(mark in cell for cell in cells) for mark in MARKS}
    mark = max(counts, key=counts.__getitem__)
    parts = [part for cell in set(cells) for part in set(map(str.strip, cell.split(mark)))]
    return mark if 4 * counts[mark] > len(cells) and len(set(parts)) < len(parts) else None


def runs_with_repeats(cells: Sequence[str]) -> bool:
    """As the ids of order lines come: 7, 7, 8, 9, 9."""
    return len(list(groupby(cells))) == len(set(cells)) < len(cells)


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
    keyed = all(is_number(row[0]) and not is_number(row[1]) for row in rows if len(row) > 1)
    if sum(filled(row) > 1 for row in rows) < 0.8 * len(rows):
        return False
    if not (rectangular(rows) or keyed or len(rows) > 30):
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
