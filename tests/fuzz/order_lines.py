"""Targets for order lines with who, when and how much, in each format that can hold them."""

import csv
import io
import re
import sqlite3
from collections import Counter
from contextlib import closing, suppress
from datetime import datetime
from decimal import Decimal
from functools import cache

import duckdb
import polars as pl
import xlsxwriter

import basketry as bk
from tests.fuzz import seeds
from tests.fuzz.checks import check_baskets, load, written
from tests.fuzz.mutation import NUMBERS, damaged, encoded, mutated, mutated_xml, mutated_zip, some
from tests.workbooks import ods_row, write_ods

_LINES = {"basket": "Order", "item": "Product"}
_NAMES, *_ROWS = csv.reader(seeds.SALES.splitlines())
_QUERY = "SELECT * FROM sales"
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,6}(\.[0-9]{1,4})?")
_TYPED = [None, 0, -1, 2**63 - 1, 0.1, -0.0, 1e300, float("inf"), b"", b"\xff", "", "tea"]
_DUCKDB_TYPES = """VARCHAR BLOB BOOLEAN TINYINT UBIGINT HUGEINT FLOAT DOUBLE DECIMAL(38,30) DATE
TIME TIMESTAMP_S TIMESTAMP_NS TIMESTAMPTZ INTERVAL UUID BIT VARCHAR[] INT[][] ENUM('tea','Ely')"""


def order_lines(dice):
    """As text, with any of the options that name a column or an expression."""

    def sql(texts):
        return mutated(dice, dice.choice(texts), seeds.SQL_WORDS)[:500]

    options = _options(dice)
    if dice.random() < 0.3:
        sometimes = {"amount": [sql(seeds.AMOUNT_SQL)], "where": [[sql(seeds.GROUP_SQL), "1=1"]]}
        options = _LINES | (some(dice, 0.4, sometimes) or {"group": sql(seeds.GROUP_SQL)})
        return load, "data.csv", seeds.SALES.encode(), options
    text = mutated(dice, seeds.SALES, seeds.AMOUNTS + seeds.DATES)[:20_000]
    return load, "data.csv", encoded(dice, text), options


def formats(dice):
    """The same cells in several formats, and cells of any type in a database."""
    rows, options = _cells(dice), _options(dice)
    match dice.randrange(10):
        case 0 | 1:
            for _ in range(dice.randint(1, 3)):
                dice.choice(rows)[dice.randrange(len(_NAMES))] = dice.choice(_TYPED)
            return load_sqlite, rows, options
        case 2 | 3:
            kind = dice.choice(_DUCKDB_TYPES.split())
            return load_duckdb, rows, dice.choice(_NAMES), kind, options
        case 4:
            return load, "data.db", damaged(dice, _sqlite_file()), options | {"query": _QUERY}
        case 5:
            _frame(_ROWS).write_parquet(file := io.BytesIO(), compression="uncompressed")
            return load, "data.parquet", damaged(dice, file.getvalue()), options
        case 6:
            return add_up, rows
    return agree, rows, options


def workbooks(dice):
    name = dice.choice(["data.xlsx", "data.xlsx", "data.ods"])
    content, words = _workbook(name), seeds.CELL_KINDS + seeds.DATES
    if dice.random() < 0.1:
        return load, name, damaged(dice, content), _options(dice)
    parts = r"sheet1|sharedStrings|workbook\.xml|content"
    content = mutated_zip(dice, content, parts, lambda xml: mutated_xml(dice, xml, words))
    return load, name, content, _options(dice)


def _options(dice):
    if dice.random() < 0.15:
        always = {"layout": "sequences", "per": "CustomerID", "time": "Time", "item": "Product"}
        return always | some(dice, 0.2, {"label": ["Name"], "exclude": ["tea"]})

    def column(usual):
        """Now and then a column that holds something else."""
        return [*[usual] * 5, dice.choice(_NAMES)]

    often = {
        "customer": [*column("CustomerID"), False],
        "time": column("Time"),
        "amount": [*column("Price"), *seeds.AMOUNT_SQL],
        "quantity": [*column("Quantity"), False],
    }
    seldom = {
        "basket": [["CustomerID", "DATE(Time)"]],
        "label": column("Name"),
        "fill_down": [["CustomerID", "Store"], "Order"],
        "columns": [["Store"]],
        "value": ["Price"],
        "hierarchy": [{"tea": "drink"}],
        "max_basket_size": [1],
        "decimal": ".,",
    }
    options = _LINES | some(dice, 0.5, often) | some(dice, 0.07, seldom)
    periods = {"period": ["week", "month", "quarter", "year"]} if "time" in options else {}
    groups = {"group": [*column("Store"), *seeds.GROUP_SQL]}
    return options | (some(dice, 0.5, periods) or some(dice, 0.4, groups))


def _cells(dice):
    rows = [list(row) for row in _ROWS]
    for _ in range(dice.randint(1, 3)):
        row, at = dice.choice(rows), dice.randrange(len(_NAMES))
        others = dice.choice([NUMBERS, seeds.AMOUNTS, seeds.DATES])
        row[at] = dice.choice([mutated(dice, row[at]), dice.choice(others)])[:300]
    return rows


def _frame(rows):
    return pl.DataFrame(rows, dict.fromkeys(_NAMES, pl.String), orient="row")


def _sqlite(rows):
    connection = sqlite3.connect(":memory:")
    connection.execute("PRAGMA page_size = 512")
    connection.execute(f"CREATE TABLE sales ({', '.join(f'[{name}]' for name in _NAMES)})")
    connection.executemany(f"INSERT INTO sales VALUES ({','.join('?' * len(_NAMES))})", rows)
    connection.commit()
    return closing(connection)


@cache
def _sqlite_file():
    with _sqlite(_ROWS) as connection:
        return connection.serialize()


@cache
def _workbook(name):
    if name.endswith(".ods"):
        write_ods(file := io.BytesIO(), [ods_row(row) for row in [_NAMES, *_ROWS]])
        return file.getvalue()
    settings = {"strings_to_numbers": True, "default_date_format": "yyyy-mm-dd hh:mm"}
    with xlsxwriter.Workbook(file := io.BytesIO(), settings) as book:
        sheet = book.add_worksheet()
        sheet.merge_range("H2:H3", "")
        sheet.write_row(0, 0, _NAMES)
        for at, row in enumerate(_ROWS, 1):
            sheet.write_row(at, 0, [*row[:6], datetime.fromisoformat(row[6]), row[7]])
        book.add_worksheet().write(0, 0, "Notes")
    return file.getvalue()


def load_sqlite(rows, options):
    with _sqlite(rows) as connection:
        check_baskets(bk.load(connection, query=_QUERY, threads=1, **options))


@cache
def _duckdb():
    return duckdb.connect(config={"enable_external_access": False, "threads": 1})


def load_duckdb(rows, column, kind, options):
    _duckdb().register("sales", _frame(rows).to_arrow())
    query = f'SELECT * REPLACE (TRY_CAST("{column}" AS {kind}) AS "{column}") FROM sales'
    check_baskets(bk.load(_duckdb(), query=query, threads=1, **options))


def agree(rows, options):
    """Whichever formats accept the same cells give the same baskets."""
    rows = [[cell.replace("\0", "") for cell in row] for row in rows]  # Text files lose those.
    frame, results = _frame(rows), []
    frame.write_parquet("data.parquet")
    text = written("data.csv", frame.write_csv(quote_style="always").encode())
    with _sqlite(rows) as connection:
        for source, more in [(text, {}), ("data.parquet", {}), (connection, {"query": _QUERY})]:
            with suppress(bk.BasketryError):
                results.append(bk.load(source, threads=1, **options, **more).to_polars().rows())
    assert all(result == results[0] for result in results), results


def add_up(rows):
    """Plain numbers give the amounts of the definition."""
    rows = [
        [own[0], own[1], *row[2:]]
        for own, row in zip(_ROWS, rows, strict=True)
        if all(map(_PLAIN_NUMBER.fullmatch, row[3:5]))
    ]
    units, amounts = Counter(), Counter()
    for order, item, _, quantity, price, *_ in rows:
        units[order, item] += Decimal(quantity)
        amounts[order, item] += Decimal(quantity) * Decimal(price)
    data = bk.load(_frame(rows), **_LINES, amount="Quantity * Price", threads=1)
    found = {(order, item): amount for order, item, amount, *_ in data.to_polars().rows()}
    assert found == {line: amount for line, amount in amounts.items() if units[line] > 0}
