"""Cursors, connections and database files."""

import sqlite3
import threading
import uuid
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal

import duckdb
import polars as pl
import pytest

import basketry as bk
from basketry.runtime.memory import default_budget
from tests.support import baskets_of, python, random_baskets

WHO = {"basket": "who", "item": "what"}
ALL = "SELECT * FROM lines"
LINES = pl.DataFrame(
    {
        "who": [1, 1, 2, 2, 2, 3, 4],
        "what": ["tea", "jam", "tea", "jam", "scone", "tea", "scone"],
        "price": [2.5, 3.0, 2.5, 3.25, 1.0, 2.5, 1.0],
        "person": ["ann", "ann", "bo", "bo", "bo", "ann", None],
        "day": [f"2024-0{month}-15" for month in (1, 1, 1, 1, 1, 2, 3)],
    }
)
BASKETS = [["jam", "tea"], ["jam", "scone", "tea"], ["tea"], ["scone"]]


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr("basketry.readers.formats.database_cursors._BATCH_CELLS", 6)
    # The first batch or two stay in memory, and the others go to disk.
    monkeypatch.setattr(
        "basketry.readers.formats.database_rows._CELL_BYTES", default_budget() // 80
    )


def baskets(data):
    return list(map(sorted, baskets_of(data)))


def filled(connection, rows, columns="who, what"):
    connection.execute(f"CREATE TABLE lines ({columns})")
    connection.executemany(f"INSERT INTO lines VALUES ({', '.join('?' * len(rows[0]))})", rows)
    connection.commit()
    return connection


def shop(connection):
    return filled(
        connection, LINES.rows(), "who INT, what TEXT, price DOUBLE, person TEXT, day TEXT"
    )


@pytest.fixture
def memory():
    with closing(sqlite3.connect(":memory:")) as connection:
        yield connection


@pytest.fixture(params=[sqlite3, duckdb], ids=["sqlite", "duckdb"])
def driver(request):
    return request.param


@pytest.fixture
def path(driver, tmp_path):
    path = tmp_path / "the #1 shop%41.db"
    shop(driver.connect(path)).close()
    return path


@pytest.fixture
def connection(driver):
    with closing(shop(driver.connect(":memory:"))) as connection:
        yield connection


class Cursor:
    """The least that a driver may offer."""

    def __init__(self, names, rows):
        self.description, self._rows = [(name,) for name in names], list(rows)
        self._thread = threading.get_ident()

    def fetchmany(self, size):
        assert threading.get_ident() == self._thread
        some, self._rows = self._rows[:size], self._rows[size:]
        return some


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ("*", WHO),
        ("*", WHO | {"where": "price > 2", "customer": "person", "amount": "price"}),
        ("*", WHO | {"time": "day", "period": "month"}),
        ("*", WHO | {"value": "price", "bins": 2}),
        ("what, person", {"layout": "baskets"}),
        ("who, price", {"layout": "onehot"}),
        ("what, price, person", {"layout": "table"}),
        (
            "*",
            {"layout": "events", "time": "day", "item": "what", "window": "40d", "horizon": "40d"},
        ),
    ],
)
def test_a_cursor_loads_as_its_frame_does(connection, columns, options):
    ours = bk.load(connection.execute(f"SELECT {columns} FROM lines"), **options)
    theirs = bk.load(LINES.select(columns.split(", ")), **options)
    assert (ours.to_polars().rows(), ours.notes) == (theirs.to_polars().rows(), theirs.notes)


def test_a_query_on_a_file_a_uri_a_connection_and_a_cursor(driver, path, connection):
    uri = f"{driver.__name__.removesuffix('3')}:///{path}"
    for source in path, str(path), [path], uri, connection, connection.cursor():
        assert baskets(bk.load(source, query=ALL, **WHO)) == BASKETS
    assert connection.execute("SELECT count(*) FROM lines").fetchall() == [(7,)]


def test_a_query_sees_the_temporary_tables_of_its_connection(connection):
    connection.execute("CREATE TEMP TABLE mine AS SELECT * FROM lines WHERE who = 1")
    assert baskets(bk.load(connection, query="SELECT * FROM mine", **WHO)) == BASKETS[:1]


def test_a_cursor_as_a_hierarchy(connection):
    cursor = connection.execute("SELECT DISTINCT what, 'food' AS aisle FROM lines")
    assert baskets(bk.load([["tea"]], hierarchy=cursor, level="aisle")) == [["food"]]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("values", "items"),
    [
        ([None] * 6 + [7, 8], {7, 8}),
        ([101, 101, 101, 101.0, 102.0, 103], {101, 102, 103}),
        ([101, 101, 101, 101.0, 2.5, None, "101", "tea", b"\xff"], {"101", "2.5", "tea", "ff"}),
        ([2**53, 2**53 + 1, 0.5], {str(2**53), str(2**53 + 1), "0.5"}),
        ([2**53, 2**53 + 1, 1, 0.5], {str(2**53), str(2**53 + 1), "1", "0.5"}),
    ],
)
def test_a_column_of_sqlite_may_change_its_type_at_any_row(memory, values, items, step):
    filled(memory, list(enumerate(values))[::step])
    assert set(bk.load(memory, query=ALL, **WHO).items) == items


def test_a_basket_is_whole_though_its_id_changes_type(memory):
    filled(memory, [(1, "a"), (2, "a"), (2, "b"), ("1", "b"), ("C3", "a"), (2.0, "c")])
    assert baskets(bk.load(memory, query=ALL, **WHO)) == [["a", "b"], ["a", "b", "c"], ["a"]]


def test_numbers_that_start_null_or_whole(memory):
    prices = [None, None, 3, 4, 2.5, 1]
    filled(memory, [(at, "tea", price) for at, price in enumerate(prices)], "who, what, price")
    assert list(bk.load(memory, query=ALL, where="price > 2.4", **WHO).ids) == [2, 3, 4]


def test_decimals_dates_uuids_and_unused_oddities():
    prices = map(Decimal, ["1", "0.1", "0.25", "12345678901234.567"])
    rows = [
        (uuid.UUID(int=at), date(2024, 1, 1 + at), price, datetime(2024, 5, 1, at), {"a": object()})
        for at, price in enumerate(prices)
    ]
    cursor = Cursor(["who", "what", "price", "when", "more"], rows)
    data = bk.load(cursor, **WHO, amount="price", time="when", threads=2)
    assert list(data.ids) == [str(row[0]) for row in rows]
    assert baskets(data) == [[f"2024-01-0{day}"] for day in (1, 2, 3, 4)]
    assert bk.inspect(data).amounts["total"] == Decimal("12345678901235.917")
    assert bk.inspect(data).times == (datetime(2024, 5, 1, 0), datetime(2024, 5, 1, 3))


def test_arrays_that_start_empty():
    rows = [(None,)] * 6 + [([],)] * 6 + [([1, 2],)]
    assert baskets(bk.load(Cursor(["items"], rows))) == [[]] * 12 + [[1, 2]]


def test_duckdbs_own_types():
    query = """SELECT [range, 7] AS items, INTERVAL 1 DAY AS gap, uuid() AS id, MAP {1: 2} AS more,
        'a'::ENUM('a') AS kind, range::HUGEINT AS huge FROM range(2)"""
    assert baskets(bk.load(duckdb.connect(), query=query, item="items")) == [[0, 7], [1, 7]]


@pytest.mark.parametrize(
    "factory",
    [
        sqlite3.Row,
        lambda cursor, row: dict(zip(["who", "what"], row, strict=True)),
        lambda cursor, row: {"what": row[1], "who": row[0]},
        lambda cursor, row: {"WHO": row[0], "WHAT": row[1]},
    ],
)
def test_rows_of_other_kinds(memory, factory):
    shop(memory).row_factory = factory
    assert baskets(bk.load(memory, query="SELECT who, what FROM lines", **WHO)) == BASKETS


def test_a_row_that_is_bare_text_is_not_its_letters():
    with pytest.raises(bk.DataError, match="here it is a str"):
        bk.load(Cursor(["who", "what"], ["ab"]), **WHO)


def test_columns_may_share_a_name_that_no_option_uses(connection):
    assert baskets(bk.load(connection, query="SELECT *, price FROM lines", **WHO)) == BASKETS
    with pytest.raises(bk.OptionError, match="several columns called 'what'"):
        bk.load(connection, query="SELECT *, person AS what FROM lines", **WHO)


def test_a_cursor_is_read_once_and_a_misspelled_name_does_not_use_it_up(connection):
    cursor = connection.execute(ALL)
    with pytest.raises(bk.OptionError, match="Did you mean 'what'"):
        bk.load(cursor, basket="who", item="waht")
    assert baskets(bk.load(cursor, **WHO)) == BASKETS
    with pytest.raises(bk.DataError, match=r"The cursor has no (rows|result)"):
        bk.load(cursor, **WHO)


def test_a_cursor_that_was_interrupted_does_not_give_the_rest(memory):
    cursor, interruptions = shop(memory).execute(ALL), [KeyboardInterrupt]

    def interrupted(cursor, row):
        if row[0] == 3 and interruptions:
            raise interruptions.pop()
        return row

    cursor.row_factory = interrupted
    with pytest.raises(KeyboardInterrupt):
        bk.load(cursor, **WHO)
    with pytest.raises(bk.DataError, match="closed cursor"):
        bk.load(cursor, **WHO)


def test_a_cursor_gives_the_rows_that_are_left(connection):
    cursor = connection.execute(ALL)
    cursor.fetchmany(2)
    assert baskets(bk.load(cursor, **WHO)) == BASKETS[1:]


def test_a_query_that_finds_nothing_is_an_empty_table(connection):
    assert len(bk.load(connection, query=f"{ALL} WHERE who < 0", **WHO)) == 0


def test_mistakes(memory, file, tmp_path):
    for source, query, message in [
        (memory, None, "A connection needs query="),
        (memory.cursor(), None, "The cursor has no result"),
        (memory, "CREATE TABLE t (a)", "The query gives no result"),
        (memory, ALL, "no such table: lines"),
        (LINES, ALL, "query= does not apply to a frame"),
        (file("a,b\n"), ALL, "query= does not apply to .* a text file"),
        (tmp_path / "absent.db", ALL, "There is no file"),
        (f"sqlite:///{tmp_path}/absent.db", ALL, "There is no file"),
        (f"duckdb:///{tmp_path}/absent.db", ALL, "There is no file"),
    ]:
        with pytest.raises(bk.BasketryError, match=message):
            bk.load(source, query=query)
    assert not (tmp_path / "absent.db").exists()


def test_a_file_with_no_query_is_refused_with_its_tables(path, file):
    with pytest.raises(bk.OptionError, match=r"is a (SQLite|DuckDB) database.*query=.*'lines'"):
        bk.load(path)
    with pytest.raises(bk.OptionError, match="A database is read alone"):
        bk.load([file("a,b\n"), path])


def test_a_file_is_read_only_and_counts_as_an_input(path):
    path = path.rename(path.with_name("shop.csv"))
    before = path.read_bytes()
    with pytest.raises(bk.DataError, match=r"read-?only"):
        bk.load(path, query="DELETE FROM lines RETURNING *")
    with pytest.raises(bk.OptionError, match="is an input"):
        bk.itemsets(path, query=ALL, min_count=1, **WHO).write(path)
    done = python("-m", "basketry", "rules", f"sqlite:///{path}", "--query", ALL, "-o", path)
    assert "is an input" in done.stderr
    assert path.read_bytes() == before


@pytest.mark.parametrize("algorithm", ["auto", "partition"])
def test_a_cursor_that_does_not_fit_is_mined_in_pieces(memory, algorithm, monkeypatch, caplog):
    lists = [list(basket) for basket in random_baskets(0, 300, 12, 5) if len(basket)]
    lines = [(at, item) for at, basket in enumerate(lists) for item in basket]
    expected = sorted(bk.itemsets(lists, min_count=5))
    cursor = filled(memory, lines).execute(f"{ALL} ORDER BY what")
    monkeypatch.setattr("basketry.readers.formats.database_cursors._BATCH_CELLS", 200)
    monkeypatch.setattr("basketry.readers.encode.assemble.CELL_BYTES", 10**6)
    found = bk.itemsets(cursor, min_count=5, max_memory="100MB", algorithm=algorithm, **WHO)
    assert sorted(found) == expected
    assert "Partitioning took" in caplog.text
