"""A real server, and the secrecy of its password."""

import re
from datetime import datetime
from decimal import Decimal
from urllib.parse import quote

import adbc_driver_postgresql.dbapi as adbc
import psycopg
import pytest
from psycopg.rows import dict_row

import basketry as bk
from basketry.options.uris import masked
from tests import postgresql
from tests.postgresql import PASSWORD
from tests.support import baskets_of, python

WHO = {"basket": "who", "item": "what"}
ALL = "SELECT * FROM lines"
BASKETS = [["jam", "tea"], ["jam", "tea"], ["tea"]]
SECRET = re.compile("kettle|hob")
FILL = """
    CREATE EXTENSION citext;
    CREATE TYPE product AS ENUM ('tea', 'jam');
    CREATE TABLE lines AS SELECT
        lpad(who::text, 32, '0')::uuid AS who, what::product, price::numeric, price::money AS cost,
        timestamptz '2024-05-01 12:00Z' + who * interval '1 day' AS sold,
        '{"a": [1]}'::jsonb AS more, date 'infinity' AS never,
        '10.0.0.0/8'::cidr AS network, interval '1 month' AS gap
    FROM (VALUES (1, 'tea', 2), (1, 'jam', 0.1), (2, 'tea', 2.25), (2, 'jam', 0.1), (3, 'tea', 2))
        AS given (who, what, price)
"""


@pytest.fixture(scope="module")
def folder():
    if not postgresql.programs():
        pytest.skip("needs PostgreSQL's server programs")
    with postgresql.server() as folder:
        with psycopg.connect(postgresql.uri(folder)) as connection:
            connection.execute(FILL)
        yield folder


@pytest.fixture
def uri(folder):
    return postgresql.uri(folder)


def baskets(data):
    return list(map(sorted, baskets_of(data)))


def check(source, **options):
    data = bk.load(source, **WHO, amount="price", time="sold", where="price > 0.05", **options)
    assert baskets(data) == BASKETS
    assert data.ids[0] == "00000000-0000-0000-0000-000000000001"
    assert bk.inspect(data).amounts["total"] == Decimal("6.45")
    assert bk.inspect(data).times == (datetime(2024, 5, 2, 12), datetime(2024, 5, 4, 12))


@pytest.mark.parametrize("password", [PASSWORD, quote(PASSWORD, "")])
@pytest.mark.parametrize(
    "form",
    [
        "postgresql://analyst:{password}@/postgres?host={folder}",
        "postgres:///postgres?user=analyst&password={password}&host={folder}",
        "postgresql+psycopg://analyst@/postgres?host={folder}&password={password}",
    ],
)
def test_a_uri(folder, form, password):
    check(form.format(password=password, folder=folder), query=ALL)


@pytest.mark.parametrize("query", [f"{ALL};\n", f"{ALL} -- all of them", f"{ALL}; -- all"])
def test_a_query_as_it_is_pasted(uri, query):
    check(uri, query=query)


def test_each_drivers_connections_and_cursors(uri):
    with adbc.connect(uri) as connection:
        check(connection, query=ALL)
    finite = "SELECT who, what, price, cost, sold, more, network, gap FROM lines"
    with psycopg.connect(uri) as connection:
        check(connection, query=finite)
        for options in {}, {"row_factory": dict_row}, {"name": "on_the_server"}:
            with connection.cursor(**options) as cursor:
                check(cursor.execute(finite))


def test_a_cursor_of_adbc_that_is_used_up(uri):
    with adbc.connect(uri) as connection, connection.cursor() as cursor:
        cursor.execute(ALL)
        check(cursor)
        with pytest.raises(bk.DataError, match="The cursor has no"):
            check(cursor)


def test_a_cursor_of_adbc_gives_the_rows_that_are_left(uri):
    with adbc.connect(uri) as connection, connection.cursor() as cursor:
        cursor.execute("SELECT who, what FROM lines")
        cursor.fetchmany(2)
        assert baskets(bk.load(cursor, **WHO)) == BASKETS[1:]


def test_an_infinite_date_is_refused_where_it_is_used(uri):
    with pytest.raises(bk.DataError, match=r"Column 'never' cannot be read.*infinity"):
        bk.load(uri, query=ALL, **WHO, where="never > '2024-01-01'")


def test_arrays_are_baskets(uri):
    query = "SELECT array_agg(what::text) FROM lines GROUP BY who ORDER BY who"
    assert baskets(bk.load(uri, query=query)) == BASKETS
    assert len(bk.load(uri, query="SELECT array_agg(who) FROM lines").items) == 3


def test_types_that_adbc_leaves_raw(uri):
    query = "SELECT who, what::text::citext, cost FROM lines"
    data = bk.load(uri, query=query, **WHO, amount="cost")
    assert baskets(data) == BASKETS
    assert bk.inspect(data).amounts["total"] == Decimal("6.45")


@pytest.mark.parametrize(
    "query", ["DELETE FROM lines RETURNING *", "DROP TABLE lines", "COMMIT; DROP TABLE lines"]
)
def test_nothing_can_be_written(uri, query):
    with pytest.raises(bk.DataError, match=r"read-only|multiple commands"):
        bk.load(uri, query=query)
    check(uri, query=ALL)


def test_an_error_after_many_rows_is_not_a_short_result(uri):
    query = "SELECT n AS who, 1 / (200000 - n) AS what FROM generate_series(1, 200000) AS n"
    with pytest.raises(bk.DataError, match="division by zero"):
        bk.load(uri, query=query, **WHO)


def test_with_no_query_the_tables_are_listed(uri):
    with pytest.raises(bk.OptionError, match=r"a PostgreSQL database.*Its tables are 'lines'\."):
        bk.load(uri)


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://analyst:kettle@/postgres?host={folder}",
        "postgresql://analyst:kettle%zz@hob/x@/postgres?host={folder}",
        "postgresql://analyst:kettle hob@/postgres?host={folder}/absent",
        "postgresql://analyst:kettle@[/postgres?host={folder}",
        "postgresql://analyst:kettle%40hob@[/postgres?host={folder}",
        "postgresql://analyst:kettle%00hob@/postgres?host={folder}",
        "postgresql:///postgres?host={folder}&password=kettle&hob=1",
        "postgresql://[/postgres?host={folder}&password=kettle/hob",
        "mysql://analyst:kettle@/shop",
        "sqlite://analyst:kettle@/shop.db",
        "host={folder} password = 'kettle hob'",
    ],
)
def test_no_error_holds_the_password(folder, form):
    uri = form.format(folder=folder)
    for call in (
        lambda: bk.load(uri, query=ALL),
        lambda: bk.load([uri, uri]),
        lambda: bk.rules(uri),
        lambda: bk.load(uri, layout="text"),
        lambda: bk.load([["tea"]], hierarchy=uri),
        lambda: bk.Recommender(uri),
    ):
        with pytest.raises(bk.BasketryError) as caught:
            call()
        assert not SECRET.search(repr(caught.value))
        assert caught.value.__context__ is None


def test_masking_leaves_what_is_no_password():
    assert masked("postgresql://ann:p@s/s@db:5432/shop") == "postgresql://ann:***@db:5432/shop"
    assert masked("postgresql://db/shop?password=a&b") == "postgresql://db/shop?password=***"
    assert masked("postgresql://ann@db:5432/shop") == "postgresql://ann@db:5432/shop"


def test_no_output_of_the_command_holds_the_password(uri, tmp_path):
    options = "--query", ALL, "--basket", "who", "--item", "what"
    unclear = "SELECT n / 3 AS who, 'item ' || n % 7 AS what FROM generate_series(1, 60) AS n"
    for words, status, expected in [
        (["rules", uri, *options, "--min-count", 2, "-o", tmp_path / "a.html"], 0, "on 2 rules"),
        (["rules", uri, *options, "--min-count", 2, "-o", tmp_path / "a.csv"], 0, "2 rules"),
        (["evaluate", uri, *options, f"--test={uri}"], 0, "Learning from 3 baskets"),
        (["recommend", uri, *options, "--cart", "jam"], 0, "tea"),
        (["rules", uri, "--query", unclear], 1, "Try: basketry rules 'postgresql://analyst:***@"),
        (["report", uri], 1, "Error"),
        (["rules", "a.csv", "--min-count", uri], 2, "Invalid value"),
        ([uri], 2, "No such command"),
    ]:
        done = python("-m", "basketry", *words)
        printed = done.stdout + done.stderr
        assert (done.returncode, expected in printed) == (status, True), printed
        assert not SECRET.search(printed)
    assert not any(SECRET.search(path.read_text("utf-8")) for path in tmp_path.iterdir())
