import csv
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import duckdb
import numpy as np
import polars as pl
import psycopg
import pytest
from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from tests import postgresql
from tests.recommend.naive_suggestions import companions
from tests.shops import JOURNEY, journey
from tests.support import python, random_baskets

OLD, NEW = ([[a, b]] * 9 + [["x", "y"]] * 9 for a, b in (("tea", "jam"), ("egg", "ham")))
pair_like = st.lists(st.lists(st.integers(0, 7), min_size=1, max_size=3), min_size=1, max_size=9)


def lines_of(baskets, **columns):
    frame = pl.DataFrame({"i": baskets, **columns}).with_row_index("o")
    return frame.explode("i", empty_as_null=False)


def check(found, expected, k):
    for item in {item for item, _ in expected} | {*found["item"]}:
        rows = found.filter(item=item)
        scores = sorted((row[0] for (own, _), row in expected.items() if own == item), reverse=True)
        assert rows["score"].to_list() == pytest.approx(scores[:k])
        assert rows["rank"].to_list() == list(range(1, rows.height + 1))
        for other, *cells in rows["related", "score", "count", "lift"].rows():
            assert cells == pytest.approx(expected[item, other])


@given(pair_like, st.integers(1, 4), st.integers(1, 4), st.integers(0, 5))
def test_it_equals_its_definition(baskets, k, min_count, people):
    baskets = baskets * 3 + [[8, 9]]
    who = [at % people for at in range(len(baskets))] if people else None
    options = {"basket": "o", "item": "i", "customer": who and "who", "min_count": min_count}
    found = bk.related(lines_of(baskets, who=who), k=k, **options)
    check(found, companions(baskets, who, min_count), k)


def test_weights_threads_and_ties():
    baskets, weights = random_baskets(1, 300, 60, 4), [at % 4 for at in range(300)]
    copies = [basket for basket, w in zip(baskets, weights, strict=True) for _ in range(w)]
    assert bk.related(baskets, weight=weights, threads=3).equals(bk.related(copies, threads=1))
    tied = bk.related([[3, 1, 2, 0]] * 9 + [[4, 5]] * 99, k=2)
    assert tied.filter(item=1)["related"].to_list() == [0, 2]


def test_neither_bestsellers_nor_coincidences_nor_one_persons_habit_come_first():
    dice = np.random.default_rng(1)
    baskets = [[f"p{i}" for i in dice.integers(200, size=4)] for _ in range(5000)]
    for at, basket in enumerate(baskets):
        basket += ["banana"] * (dice.random() < 0.5) + ["frosting"] * (at < 100)
        basket += ["cake"] * (80 < at < 150) + ["saffron"] * (at < 2) + ["habit"] * (10 < at < 40)
    who = [0 if 10 < at < 40 else at + 1 for at in range(5000)]
    firsts = bk.related(lines_of(baskets, who=who), basket="o", item="i", customer="who", k=1)
    assert firsts.filter(item="frosting")["related"].item() == "cake"
    assert firsts.filter(related="banana").height < 20
    assert firsts.filter(pl.col("item").str.starts_with("p"))["score"].max() < 9


def test_across_leaves_out_variants():
    baskets = [["red cup", "blue cup", "tea"]] * 9 + [["red cup", "blue cup"], ["x", "y"]] * 50
    hierarchy = {"red cup": "cups", "blue cup": "cups", "tea": "drinks"}
    assert bk.related(baskets).filter(item="red cup")["related"][0] == "blue cup"
    found = bk.related(baskets, hierarchy=hierarchy, across="family")
    assert found.filter(item="red cup")["related"].to_list() == ["tea"]


def test_it_says_that_it_guessed_the_families(caplog):
    bk.related([["101", "102", "103"], ["x"], ["y", "z"]] * 40, across="family")
    assert "Took 3 items for variants" in caplog.text


def test_complete_journey():
    found = bk.related(journey(), **JOURNEY)
    assert found.filter(rank=1)["related"].value_counts(normalize=True)["proportion"].max() < 0.05
    kinds = dict(journey("products")["product_id", "product_type"].rows())
    assert {kinds[i] for i in found.filter(item=838396)["related"][:3]} == {"LAYER CAKE MIX"}


def test_files_have_plain_cells(tmp_path):
    lines = lines_of([["007", "=1+1"]] * 9 + [['a,"b"', "c"]] * 9).with_columns(name="i")
    for name in ("a.parquet", "a.csv"):
        found = bk.related(lines, basket="o", item="i", label="name", output=tmp_path / name)
    assert pl.read_parquet(tmp_path / "a.parquet").equals(found)
    header, *rows = csv.reader((tmp_path / "a.csv").read_text().splitlines())
    assert header == ["item", "label", "rank", "related", "related_label", "score", "count", "lift"]
    assert [row[3] for row in rows] == ["'=1+1", "007", "c", 'a,"b"']


def test_the_command(file, tmp_path):
    baskets = file("tea,jam\nx,y\n" * 9)
    done = python("-m", "basketry", "related", baskets, "--layout", "baskets", "-k", 1)
    assert done.stdout.splitlines()[1].startswith("jam,1,tea,")
    with pytest.raises(bk.OptionError, match="is an input"):
        bk.related(baskets, layout="baskets", output=baskets)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "k must be"),
        ({"table": "related"}, "go together"),
        ({"table": "related", "database": "missing.txt"}, "no SQLite or DuckDB database"),
        ({"table": "related", "database": 7}, "a URI or a file"),
        ({"table": "", "database": "missing.db"}, "such as 'related'"),
        ({"output": "related.html"}, "must end in"),
        ({"output": "related.pmml"}, r"must end in .*\.xlsx\.$"),
        ({"across": "aisle"}, "needs hierarchy"),
        ({"max_memory": 100}, "too many"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(bk.BasketryError, match=message):
        bk.related(OLD, **options)


@pytest.fixture(scope="module")
def server():
    if not postgresql.programs():
        pytest.skip("needs PostgreSQL's server programs")
    with postgresql.server() as folder:
        yield folder


@pytest.fixture(params=["sqlite", "duckdb", "postgresql"])
def database(request, tmp_path):
    """Where it is, and a function that runs SQL there on a connection of its own."""
    place, connect = tmp_path / "shop.db", {"sqlite": sqlite3.connect, "duckdb": duckdb.connect}
    if request.param == "postgresql":
        place = postgresql.uri(request.getfixturevalue("server"))

    def run(sql):
        with closing(connect.get(request.param, psycopg.connect)(place)) as connection:
            cursor = connection.execute(sql)
            rows = cursor.fetchall() if cursor.description else None
            connection.commit()
        return rows

    run("CREATE TABLE IF NOT EXISTS orders AS SELECT 1 AS id")
    return place, run


def test_a_tables_rows_are_replaced_and_its_views_stay(database):
    (place, run), name = database, 'Shop "related"'
    bk.related(OLD, database=place, table=name)
    run('CREATE VIEW shown AS SELECT * FROM "Shop ""related"""')
    found = bk.related(NEW, database=place, table=name)
    assert sorted(run("SELECT * FROM shown")) == found.rows()
    bk.related([["tea"]], database=place, table=name)
    assert run("SELECT * FROM shown") == []


def test_a_source_with_no_baskets_replaces_nothing(database, tmp_path):
    (place, run), path = database, tmp_path / "related.parquet"
    old = bk.related(OLD, output=path, database=place, table="nightly")
    for target in {"output": path}, {"database": place, "table": "nightly"}:
        with pytest.raises(bk.DataError, match="no baskets"):
            bk.related([], **target)
    assert sorted(run("SELECT * FROM nightly")) == pl.read_parquet(path).rows() == old.rows()


@pytest.mark.parametrize("name", ["new.db", "empty.sqlite", "new.duckdb", "sqlite:///new"])
def test_a_database_file_is_made_if_it_is_missing(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.sqlite").touch()
    written = bk.related(OLD, database=name, table="t")
    stored = bk.load(name, query="SELECT item, related FROM t", basket="item", item="related")
    assert sorted(stored.to_polars().rows()) == sorted(written["item", "related"].rows()) != []


def test_a_file_that_is_no_database_is_left_alone(file):
    path = file("tea,jam", "notes.db")
    with pytest.raises(bk.OptionError, match="no SQLite or DuckDB database"):
        bk.related(OLD, database=path, table="t")
    assert path.read_text() == "tea,jam"


def test_another_table_is_left_alone(database):
    place, run = database
    with pytest.raises(bk.OutputError, match="has other columns"):
        bk.related(OLD, database=place, table="orders")
    assert run("SELECT * FROM orders") == [(1,)]


@pytest.mark.parametrize(
    ("kind", "items"),
    [
        ("INTEGER", ["0012", "0345"]),  # PostgreSQL would take any four bytes for a number.
        ("BIGINT", ["7", "007"]),
        ("NUMERIC", ["1e3", "2e3"]),
        ("FLOAT8", [2**53 + 1, 2**53 + 3]),
    ],
)
def test_ids_that_a_column_would_change_are_refused(database, kind, items):
    (place, run), name = database, f"typed_{kind}".lower()
    others = "score FLOAT8, count BIGINT, lift FLOAT8"
    run(f"CREATE TABLE {name} (item {kind}, rank BIGINT, related {kind}, {others})")
    run(f"INSERT INTO {name} VALUES (1, 1, 2, 1, 1, 1)")
    with pytest.raises(bk.OutputError, match=r"would not keep|Cannot write the table"):
        bk.related([items] * 5 + [[items[0] * 2]] * 20, database=place, table=name)
    assert run(f"SELECT * FROM {name}") == [(1, 1, 2, 1, 1, 1)]


def test_scores_that_a_column_would_garble_are_refused(server):
    """PostgreSQL is sent bare bytes, and would take those of a float for an integer's."""
    with psycopg.connect(place := postgresql.uri(server), autocommit=True) as connection:
        columns = "item TEXT, rank BIGINT, related TEXT, score BIGINT, count BIGINT, lift FLOAT8"
        connection.execute(f"CREATE TABLE whole ({columns})")
        with pytest.raises(bk.OutputError, match="column score"):
            bk.related(OLD, database=place, table="whole")
        assert connection.execute("SELECT * FROM whole").fetchall() == []


def test_text_that_a_column_of_numbers_keeps_is_written(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as connection:
        connection.execute("CREATE TABLE t (item INT, rank, related INT, score, count, lift)")
        bk.related([["12", "34"]] * 5 + [["5"]] * 20, database=tmp_path / "shop.db", table="t")
        assert sorted(connection.execute("SELECT item, related FROM t")) == [(12, 34), (34, 12)]


def test_a_write_that_fails_midway_leaves_the_old_rows(database):
    place, run = database
    columns = "rank BIGINT, related TEXT, score FLOAT8, count BIGINT, lift FLOAT8"
    run(f"CREATE TABLE picky (item TEXT CHECK (item <> 'ham'), {columns})")
    old = bk.related(OLD, database=place, table="picky")
    with pytest.raises(bk.OutputError, match="Cannot write the table picky"):
        bk.related(NEW, database=place, table="picky")
    assert sorted(run("SELECT * FROM picky")) == old.rows()


def test_a_wrong_password_is_not_shown(server):
    with pytest.raises(bk.OutputError, match="authentication failed") as caught:
        bk.related(OLD, database=postgresql.uri(server, "saucepan"), table="related")
    assert "saucepan" not in repr(caught.value)
    assert caught.value.__context__ is None


def test_a_command_that_is_killed_midway_leaves_the_old_rows(server, file):
    """A trigger holds the write at its third row, until the test lets go of a lock."""
    uri, rows = postgresql.uri(server), "SELECT * FROM site.related ORDER BY item"
    with psycopg.connect(uri, autocommit=True) as reader:
        reader.execute("CREATE SCHEMA site")
        old = bk.related(OLD, database=uri, table="site.related").rows()
        reader.execute("""
            CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql
                AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NEW; END';
            CREATE TRIGGER hold BEFORE INSERT ON site.related
                FOR EACH ROW WHEN (NEW.item = 'x') EXECUTE FUNCTION hold();
            SELECT pg_advisory_lock(1)
        """)
        words = "--layout", "baskets", "--database", uri, "--table", "site.related"
        command = sys.executable, "-m", "basketry", "related", file("egg,ham\nx,y\n" * 9), *words
        with subprocess.Popen(command) as job:
            try:
                while not reader.execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchall():
                    assert job.poll() is None
                    time.sleep(0.05)
                assert reader.execute(rows).fetchall() == old
            finally:
                job.kill()
        reader.execute("SELECT pg_advisory_unlock(1)")
        reader.execute("BEGIN; LOCK site.related; COMMIT")  # Waits for the server to give up.
        assert reader.execute(rows).fetchall() == old
        new = bk.related(NEW, database=uri, table="site.related").rows()
        assert reader.execute(rows).fetchall() == new
