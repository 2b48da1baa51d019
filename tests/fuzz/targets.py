"""Each target makes a case: a function, and the arguments to call it with."""

import csv
import io
import math
import re
from functools import partial
from itertools import pairwise
from urllib.parse import unquote_to_bytes

import polars as pl

import basketry as bk
from basketry.model import intervals
from basketry.model.items import ItemTable
from basketry.options.durations import microseconds
from basketry.options.values import BYTES
from basketry.readers.formats.text_files import cell_blocks
from basketry.readers.values.urls import readable
from basketry.teaching.notation import parse_items, parse_rule
from tests.fuzz import seeds
from tests.fuzz.checks import check_baskets, load, written
from tests.fuzz.mutation import NUMBERS, encoded, mutated, some
from tests.fuzz.order_lines import formats, order_lines, workbooks
from tests.fuzz.saved import saved

_ITEMS = ItemTable(pl.Series(['12" pan', "jam", "salt, coarse", "scone", "tea"]))
# A column costs a few milliseconds, so tens of thousands would pass for a hang.
_TOO_WIDE = re.compile(r"^((?:[^,;|\t \n]*+[,;|\t ]){1100}).*", re.MULTILINE)
_ANY_TEXT = {"separator": [",", ";", "tab", "space", "|"], "header": [True, False]}


def delimited(dice):
    def text(texts):
        return _TOO_WIDE.sub(r"\1", mutated(dice, dice.choice(texts), seeds.CELL_WORDS))

    def case(texts, always, **sometimes):
        name = "data" + dice.choice([".csv", ".csv", ".txt", ".tsv", ".dat"])
        options = some(dice, 0.08, _ANY_TEXT) | some(dice, 0.25, sometimes) | always
        return load, name, encoded(dice, text(texts)), options

    match dice.randrange(8):
        case 0:
            return cut, text(seeds.ANY_LAYOUT), dice.choice(",,;\t |"), dice.randint(1, 200)
        case 1 | 2:
            return case(seeds.ANY_LAYOUT, {}, layout=["baskets", "long", "onehot", "table"])
        case 3:
            return case(
                seeds.ANY_LAYOUT,
                {},
                item_separator=[",", "|"],
                item=["Product", "items", "column_2"],
                basket=["Order", "id", "column_1"],
                columns=[["tea", "jam"]],
            )
        case 4:
            return case(
                [seeds.ORDERS],
                {"basket": dice.choice(["Order", ["Order", "Day"]]), "item": "Product"},
                label=["Name"],
                value=["Price"],
                weight=["Order"],
                where=["Qty > 0", "Day >= '2024-02-01'", "Price < 3 AND Name != 'Scone'"],
            )
        case 5:
            return case(
                [seeds.TABLE, seeds.ORDERS],
                {"layout": "table"},
                bins=["width", "depth", 2],
                decimal=".,",
                missing=["?", 39],
            )
        case 6:
            always = {"layout": "events", "time": "time", "item": "event"}
            always |= {"window": "2m", "horizon": dice.choice(["1m", "1m", 0])}
            sometimes = {"step": ["1m"], "onset": ["3m"], "period": ["week"]}
            return case(seeds.EVENTS, always, per=["host"], value=["size"], **sometimes)
    options = some(dice, 0.3, {"level": [1, 2, "Aisle", "parent"]})
    files = [encoded(dice, text(seeds.HIERARCHIES)) for _ in range(dice.choice([1, 1, 2]))]
    return load_hierarchy, files, options


def spmf(dice):
    text = mutated(dice, dice.choice(seeds.SPMF), seeds.SPMF_WORDS)
    sometimes = {"exclude": [["-1", "-2"], "1"], "layout": ["sequences"], "max_basket_size": [2]}
    return load, "data.txt", encoded(dice, text), some(dice, 0.2, sometimes)


def arff(dice):
    text = mutated(dice, dice.choice(seeds.ARFF), seeds.ARFF_WORDS)
    return load, "data.arff", encoded(dice, text), some(dice, 0.4, {"layout": ["table"]})


def weblog(dice):
    if dice.random() < 0.2:
        return spell_url, mutated(dice, dice.choice(seeds.URLS), seeds.LOG_WORDS)
    text = mutated(dice, dice.choice(seeds.LOGS), seeds.LOG_WORDS)
    sometimes = {
        "client": ["user"],
        "keep": ["queries", ["methods", "statuses", "assets", "robots"]],
        "encoding": ["latin-1"],
    }
    layout = dice.choice(
        [{"layout": "weblog"}] * 6 + [{}, {"layout": "events", "window": 60, "horizon": 1}]
    )
    return load, "access.log", encoded(dice, text), layout | some(dice, 0.2, sometimes)


def syntaxes(dice):
    def text(texts):
        return mutated(dice, dice.choice(texts), seeds.SYNTAX_WORDS)

    def column(texts):
        first = dice.choice(texts)
        return [text([first]), text([first]), dice.choice([first, dice.choice(texts)])]

    table = {"layout": "table", "columns": ["x"]}
    events = {"layout": "events", "time": "x", "item": "y", "window": 60, "horizon": 1}
    dates = some(dice, 0.4, {"date_format": [text(seeds.DATE_FORMATS)]})
    return dice.choice(
        [
            lambda: (parse_rule, text(seeds.RULES), _ITEMS),
            lambda: (parse_items, text(seeds.RULES), _ITEMS, "items"),
            lambda: (microseconds, "window", text(seeds.DURATIONS)),
            lambda: (partial(BYTES.check, "max_memory"), text(seeds.SIZES)),
            lambda: (read_interval, text(seeds.INTERVALS)),
            lambda: (load_column, dice.sample(NUMBERS, 5), table | {"bins": text(seeds.BINS)}),
            lambda: (load_column, column(seeds.LISTS), {"item": "x", "item_separator": ","}),
            lambda: (load_column, column(seeds.AMOUNTS), table | {"intervals": 2}),
            lambda: (load_column, column(seeds.AMOUNTS), {"columns": ["y"], "weight": "x"}),
            lambda: (load_column, column(seeds.DATES + NUMBERS[:30:3]), events | dates),
            lambda: (
                load_column,
                column(seeds.DATES + seeds.AMOUNTS),
                {"basket": "y", "item": "z", "where": dice.choice(["x > '2024-01-01'", "x > 1"])}
                | dates,
            ),
        ]
    )()


TARGETS = {
    target.__name__: target
    for target in (delimited, arff, spmf, weblog, syntaxes, order_lines, formats, workbooks, saved)
}


def load_hierarchy(files, options):
    hierarchy = [written(f"hierarchy{at}.csv", content) for at, content in enumerate(files)]
    check_baskets(
        bk.load([["tea", "jam"], ["scone", "apples"]], hierarchy=hierarchy, threads=1, **options)
    )


def load_column(cells, options):
    frame = pl.DataFrame({"x": cells}).with_columns(y=pl.lit("a"), z=pl.lit("b"))
    check_baskets(bk.load(frame, threads=1, **options))


def cut(text, separator, step):
    """Blocks of any size give the same rows, which are those of Python's csv module."""
    content = text.encode()
    step = max(step, len(content) // 20)
    rows = _rows([content[at : at + step] for at in range(0, len(content), step)], separator)
    assert rows == _rows([content] if content else [], separator)
    # The module does not skip tabs, or blanks after a quote, and has a limit on a cell's size.
    differs = separator == " " or '" ' in text or (separator != "\t" and "\t" in text)
    if not differs and len(text) < csv.field_size_limit():
        lines = io.StringIO(text, newline="")
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            expected = [row for row in reader if any(row)]
        except csv.Error:
            expected = None
        assert rows == expected


def _rows(blocks, separator):
    rows = []
    try:
        for cells in cell_blocks("text", iter(blocks), separator, max([1, *map(len, blocks)])):
            texts = cells.flat().to_list()
            rows += [texts[start:stop] for start, stop in pairwise(cells.bounds.row_offsets)]
    except bk.DataError:
        return None
    return rows


def spell_url(url):
    spelled = readable(url)
    assert spelled.isprintable() or not url.isprintable()
    if not re.search(r"%(?![0-9a-fA-F]{2})|\\", url):  # Then it stands for the same bytes.
        assert unquote_to_bytes(spelled) == unquote_to_bytes(url)


def read_interval(key):
    spans = intervals.parsed(pl.Series([key]))["span"]
    for bound in intervals.bounds(spans).values():
        assert not any(map(math.isnan, bound.fill_null(math.nan)))
