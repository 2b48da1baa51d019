"""The check after loading, for every source: could these be anybody's baskets?

Each refusal names its cause and what settles it. An option that says how to read the data, in the
matter that is doubted, overrides the doubt.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from operator import itemgetter

import numpy as np
import polars as pl

from basketry.errors import DataError
from basketry.feedback import first_few, plural
from basketry.model.arrow import take
from basketry.model.glance import may_hold, may_include, may_repeat_in_lower_case
from basketry.model.items import is_ascii
from basketry.model.lists import offsets_of
from basketry.model.transactions import Transactions
from basketry.options.reading import Reading
from basketry.readers.detect import heuristics
from basketry.readers.detect.asking import ask
from basketry.readers.detect.heuristics import DOUBTFUL_ITEMS, MARKS
from basketry.readers.detect.witnesses import Testimony, refuse_rounded
from basketry.readers.encode.batch import Batch, Guess
from basketry.runtime.arrays import Array
from basketry.runtime.context import notes
from basketry.runtime.notes import NO_ID_LINES, NOT_BOUGHT

_FIRST_ROWS, _COLUMNS = 40, np.arange(8)
_SUSPECTS = 2000  # So many items with a mark are looked at.
_NEARLY_ALL = 0.9


class Evidence:
    """Watches the batches go by, and then judges the baskets that came of them."""

    def __init__(self, reading: Reading, from_files: bool) -> None:
        self._reading, self._from_files = reading, from_files
        self._first_rows: list[list[str]] = []
        self._last_row: list[str] = []
        self._lines = 0
        self._guess: Guess | None = None
        self._testimony = Testimony()

    def watching(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        for batch in batches:
            if batch.keys is not None and not batch.describes:
                self._lines += batch.cells
            if batch.keys is not None and batch.guess:
                refuse_rounded(batch.keys, batch.guess)
                self._testimony.add(batch.keys, batch.guess.witnesses)
                self._guess = batch.guess
            if batch.as_written and batch.sizes is not None and len(batch.sizes):
                *first_rows, self._last_row = _end_rows(batch, batch.sizes)
                self._first_rows = self._first_rows or first_rows
            yield batch

    def check(self, data: Transactions) -> None:
        reading = self._reading
        if self._guess:
            self._testimony.check(self._guess)
        self._check_lost_lines(data)
        items = data.table.keys
        if items.dtype == pl.String:
            if not (reading.separator if self._from_files else reading.layout):
                self._check_line_breaks(items)
            if not (reading.layout or reading.separator or reading.item_separator):
                self._check_separators(data)
        if (reading.header if self._from_files else reading.layout) is None:
            self._check_ends(data)

    def _check_lost_lines(self, data: Transactions) -> None:
        reading, lost, lines = self._reading, notes().tally[NO_ID_LINES], self._lines
        # Where only first lines have an id, no basket is left with a second item.
        limit = 0.25 if self._guess or _are_single(data) else _NEARLY_ALL
        guessed = self._guess.options if self._guess else {}
        ids = [str(guessed["basket"])] if guessed else list(map(str, reading.basket))
        is_meant = any(name.casefold() in " ".join(reading.where).casefold() for name in ids)
        if ids and lost > max(1, limit * lines) and not (is_meant or reading.fill_down):
            present = " AND ".join(f"{_quoted(name)} IS NOT NULL" for name in ids)
            raise ask(
                f"Of {plural(lines, 'line')}, {lost:,} have no {' or '.join(ids)}. Perhaps it is "
                "written only on a basket's first line.",
                {**guessed, "fill_down": ids if ids[1:] else ids[0]},
                f"To drop them instead, pass where={present!r}.",
            )
        if reading.quantity is None and notes().tally[NOT_BOUGHT] > max(1, _NEARLY_ALL * lines):
            raise ask(
                "Nearly every line is a return or a void, going by its quantity.",
                {"quantity": False},
                "They then count as purchases.",
            )

    def _check_line_breaks(self, items: pl.Series) -> None:
        """A name may take two lines. But those that follow a stray quote are rows of the file."""
        if not may_hold(items, unprintable=True):
            return
        for item in items.filter(items.str.contains("[\r\n]")).head(_SUSPECTS):
            later = item.splitlines()[1:]
            rows = [re.split(f"[{MARKS}]", line) for line in later]
            known = items.is_in([cell.strip() for row in rows for cell in row]).any()
            if sum(len(row) > 1 for row in rows) > 1 or known:
                remedy = "separator=" if self._from_files else "layout="
                raise DataError(
                    f"The item {item!r:.60} holds other lines. Is a quote left open before it? If "
                    f"it is one item as it is, say how to read the data with {remedy}."
                )

    def _check_separators(self, data: Transactions) -> None:
        items, single = data.table.keys, _are_single(data)
        marks = f"{MARKS}+/:& " if single else MARKS
        if single and len(items) > 1 and items.str.contains(r"(?s)^[\[(]'.*[\])]$").all():
            raise ask(f"Items such as {items[0]!r:.60} are printed lists.", {"item_separator": ","})
        if not (may_hold(items, *marks) and (marked := items.str.contains(f"[{marks}]")).any()):
            return
        suspects, counts = items.filter(marked), data.item_counts[marked.to_numpy()]
        for mark in marks:
            has = suspects.str.contains(mark, literal=True)
            joined = suspects.filter(has).head(_SUSPECTS)
            common = single and mark != " " and 4 * counts[has.to_numpy()].sum() > len(data)
            lists = _made_of_items(joined, mark, items, single)
            if common and not lists and heuristics.joining_mark(joined.to_list()):
                lists = joined.to_list()
            if len(lists) > (0 if single else 1):
                cause = f"Items such as {lists[0]!r:.60} seem to be several, joined by {mark!r}."
                layout = "long" if self._lines and not self._first_rows else "baskets"
                otherwise = f"If each is one item, pass layout={layout!r}."
                if not (self._from_files or self._lines):
                    raise DataError(
                        f"{cause} Split them, as item_separator= does for a column. {otherwise}"
                    )
                raise ask(cause, {"item_separator": mark}, otherwise)

    def _check_ends(self, data: Transactions) -> None:
        """Ids at the start of each row, a header above them, or a footer below."""
        rows, last = list(filter(None, self._first_rows)), self._last_row
        if len(rows) < 4:
            return
        keep = "header=False" if self._from_files else "layout='baskets'"
        keep = f"If it is all items, pass {keep}."
        if _start_with_labels(rows):
            raise DataError(
                f"Each basket seems to start with its number, as in {rows[0]!s:.60}. Leave out all "
                f"that comes before the items. {keep}"
            )
        all_have_ids = _start_with_ids(rows, data)
        if all_have_ids or _start_with_ids(rows[1:], data):
            firsts = first_few((repr(row[0]) for row in rows), len(data), 3)
            cause = f"Each basket's first cell seems to be an id or a row number: {firsts}."
            if self._from_files and all_have_ids:
                raise ask(cause, {"header": False, "layout": "baskets", "basket": "column_1"}, keep)
            in_lists = "Leave it out or, for order lines, make a frame and name it in basket=."
            remedy = "Name its column in basket=." if self._from_files else in_lists
            raise DataError(f"{cause} {remedy} {keep}")
        names = rows[0]
        stems = (heuristics.stem(cell) for row in rows[1:] for cell in row)
        is_header = all(map(heuristics.may_be_heading, names)) or (
            heuristics.numbered(names) and heuristics.stem(names[0]) not in stems
        )
        if is_header and _occur_once(names, data):
            remedy = "Pass header=True." if self._from_files else "Leave it out."
            raise DataError(f"The first basket, {names}, seems to be a header. {remedy} {keep}")
        if last and heuristics.may_be_footer(" ".join(last)) and _occur_once(last, data):
            raise DataError(f"The last basket, {last}, seems to be a footer. Leave it out. {keep}")


def note_doubtful_items(data: Transactions) -> None:
    items = data.table.keys
    if items.dtype != pl.String:
        return
    if may_include(items, DOUBTFUL_ITEMS):
        for word in items.filter(items.is_in(DOUBTFUL_ITEMS)):
            notes().say(f"{word!r} is an item. If it marks a missing one, pass exclude={word!r}.")
    plain = items if is_ascii(items) else items.str.normalize("NFKC")
    if may_hold(plain, ".\n"):
        plain = plain.str.strip_chars_end(".")
    if twins := [" / ".join(group) for group in case_variants(items, plain)]:
        notes().say(f"Items that look alike stay apart: {first_few(twins, len(twins), 3)}.")


def case_variants(items: pl.Series, spellings: pl.Series | None = None) -> list[list[str]]:
    """Groups of items that differ only by case, or whose `spellings` do."""
    spellings = items if spellings is None else spellings
    if not may_repeat_in_lower_case(spellings):
        return []
    lower = spellings.str.to_lowercase()
    if lower.equals(items) or lower.n_unique() == len(items):
        return []
    twins = pl.DataFrame({"item": items, "lower": lower}).filter(lower.is_duplicated())
    return list(twins.group_by("lower", maintain_order=True).agg("item")["item"].to_list())


def _end_rows(batch: Batch, sizes: Array) -> list[list[str]]:
    """The first rows and then the last, each as its first few cells, without the blank ones."""
    sizes = np.concatenate([sizes[:_FIRST_ROWS], sizes[-1:]])
    starts = offsets_of(sizes)[:-1]
    starts[-1] = batch.cells - sizes[-1]
    places = (starts[:, None] + _COLUMNS)[sizes[:, None] > _COLUMNS]
    places = places if batch.picks is None else batch.picks[places]
    cells = iter(take(batch.items, places).cast(pl.String).to_list())
    shown = np.minimum(sizes, len(_COLUMNS)).tolist()
    return [[*filter(None, map(str.strip, filter(None, islice(cells, n))))] for n in shown]


def _are_single(data: Transactions) -> bool:
    """Whether next to no basket has two items."""
    return bool(data.item_counts.sum(dtype=float) <= 1.02 * len(data))


def _made_of_items(joined: pl.Series, mark: str, items: pl.Series, single: bool) -> list[str]:
    """Those whose parts are items too. Among baskets of one item, two such parts are enough."""
    parts = joined.str.split(mark).list.eval(pl.element().str.strip_chars().is_in(items.implode()))
    return joined.filter(parts.list.sum() > 1 if single else parts.list.all()).to_list()


def _start_with_ids(rows: list[list[str]], data: Transactions) -> bool:
    firsts = list(map(itemgetter(0), rows))
    repeated = len(set(firsts)) < len(rows)
    if len(rows) < 8 or (repeated and not heuristics.runs_with_repeats(firsts)):
        return False
    seconds = [row[1] for row in rows if len(row) > 1]
    if 2 * len(seconds) < len(rows):
        return False
    numbered = all(re.fullmatch(r"[^\s\d]*\d\S*", first) for first in firsts)
    if repeated:  # They may be order lines, as pairs of an id and an item.
        pairs = {tuple(row) for row in rows if len(row) == 2}
        return numbered and len(pairs) >= _NEARLY_ALL * len(rows) and _are_pairs_in_runs(data)
    if len(rows) >= 10 and heuristics.counts_up(firsts):
        return 2 * len(set(seconds)) <= len(seconds) or (
            _occur_once(firsts, data) and not _occur_once(seconds, data)
        )
    return (
        numbered and _occur_once(firsts, data) and bool((_counts(seconds, data) > 1).mean() > 0.8)
    )


def _are_pairs_in_runs(data: Transactions) -> bool:
    """Whether the baskets have two items, and those that start alike all come together."""
    lists = data.lists
    if np.count_nonzero(lists.sizes() == 2) < _NEARLY_ALL * len(lists):
        return False
    firsts = lists.codes[lists.offsets[:-1][lists.sizes() > 0]]
    runs = 1 + np.count_nonzero(firsts[1:] != firsts[:-1])
    return bool(runs > 3 and len(np.unique(firsts)) >= _NEARLY_ALL * runs)


def _start_with_labels(rows: list[list[str]]) -> bool:
    """As "T1: tea" in a textbook, or "1 1 2 17 40" from IBM's generator, where 2 is the size."""
    labels = takewhile(bool, (re.match(r"[^\d:]{0,12}(\d+)\s*:\s*\D", row[0]) for row in rows))
    twice = all(len(row) > 3 and row[0] == row[1] for row in rows)
    numbers = [row[0] for row in rows] if twice else [label[1] for label in labels if label]
    return len(numbers) == len(rows) and heuristics.counts_up(numbers)


def _occur_once(items: list[str], data: Transactions) -> bool:
    return bool((_counts(items, data) <= 1).all())


def _counts(items: list[str], data: Transactions) -> Array:
    keys = data.table.keys.cast(pl.String)
    found = keys.is_in(items).arg_true().to_numpy()
    counts = dict(zip(keys.gather(found), data.item_counts[found].tolist(), strict=True))
    return np.array([counts.get(item, 0) for item in items])


def _quoted(name: str) -> str:
    return name if name.isidentifier() and name.casefold() != "order" else f'"{name}"'
