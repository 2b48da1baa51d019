"""Times loading from PostgreSQL beside each driver's own fetch of the same rows."""

import adbc_driver_postgresql.dbapi as adbc
import psycopg

import basketry as bk
from benchmarks.timing import best, header, row, shown
from tests import postgresql

LINES = 5_000_000
_FILL = f"""
    CREATE TABLE lines AS SELECT
        line / 10 AS receipt,
        'product ' || floor(20000 * random() ^ 3) AS product,
        1 + line % 3 AS quantity
    FROM generate_series(1, {LINES}) AS line
"""
_QUERY = "SELECT * FROM lines"
_COLUMNS = {"basket": "receipt", "item": "product"}


def database():
    with postgresql.server() as folder:
        uri = postgresql.uri(folder)
        with psycopg.connect(uri, autocommit=True) as connection:
            for statement in "SELECT setseed(0)", _FILL, "VACUUM FREEZE lines":
                connection.execute(statement)

        def fetch(driver, method):
            with driver.connect(uri) as connection, connection.cursor() as cursor:
                cursor.execute(_QUERY)
                getattr(cursor, method)()

        def load_connection():
            with psycopg.connect(uri) as connection:
                bk.load(connection, query=_QUERY, **_COLUMNS)

        pairs = {
            "A URI, and ADBC's `fetch_arrow_table`": (
                lambda: fetch(adbc, "fetch_arrow_table"),
                lambda: bk.load(uri, query=_QUERY, **_COLUMNS),
            ),
            "psycopg's connection, and its `fetchall`": (
                lambda: fetch(psycopg, "fetchall"),
                load_connection,
            ),
        }
        header(f"{LINES:,} lines", "The driver's fetch", "`bk.load`", "Times as long")
        for name, calls in pairs.items():
            turns = [[best(call, runs=1) for call in calls] for _ in range(7)]  # Noise hits both.
            theirs, ours = map(min, zip(*turns, strict=True))
            row(name, shown(theirs), shown(ours), f"{ours / theirs:.2f}")
