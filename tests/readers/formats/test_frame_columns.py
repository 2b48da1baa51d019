"""An unused column never matters. A used one works, or is refused clearly."""

import datetime as dt
import uuid
from contextlib import suppress
from decimal import Decimal
from pathlib import PurePath

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import basketry as bk
from tests.support import baskets_of


def twice(first, second):
    return [first, first, second, second]


NUMBERS, WORDS, LISTS = twice(1, 2), twice("a", "b"), twice(["a"], ["b", "c"])
DAYS = pd.Series(twice(dt.datetime(2024, 1, 1), dt.datetime(2024, 2, 2)))
BASE = {"who": NUMBERS, "what": ["tea", "jam", "tea", "egg"]}
BASKETS = [{"tea", "jam"}, {"tea", "egg"}]
INDIA = dt.timezone(dt.timedelta(hours=5, minutes=30))

# The plain ones hold one value in each row, and so can be ids.
PLAIN_ARROW = [
    *(pa.array(NUMBERS).cast(kind) for kind in (pa.int8(), pa.uint64(), pa.float16())),
    *(
        pa.array(NUMBERS, kind)
        for kind in (
            *(pa.date32(), pa.time32("ms"), pa.time64("ns"), pa.duration("s"), pa.duration("ns")),
            *(pa.timestamp("s", zone) for zone in (None, "+02:00", "+05:30", "Europe/Paris")),
            *(pa.decimal32(5, 2), pa.decimal64(9, 2), pa.decimal128(9, 2), pa.decimal256(50, 2)),
            pa.run_end_encoded(pa.int16(), pa.int64()),
        )
    ),
    *(
        pa.array(WORDS, kind)
        for kind in (
            *(pa.string_view(), pa.large_string(), pa.binary(1), pa.json_()),
            pa.run_end_encoded(pa.int32(), pa.string()),
            pa.dictionary(pa.int8(), pa.string()),
        )
    ),
    pa.array(twice(10, 20), pa.decimal128(9, -1)),
    pa.array(twice(b"\xff", b"b"), pa.binary_view()),
    pa.array(twice(b"a" * 16, b"\xff" * 16), pa.uuid()),
    pa.array(twice(1, 0), pa.bool8()),
    pa.array(twice(2**50, 2**51), pa.timestamp("ms")),  # Past Python's last year.
    pa.array(DAYS).dictionary_encode(),
    pa.array(DAYS.dt.to_period("M")),
    pa.UnionArray.from_sparse(
        pa.array(twice(0, 1), pa.int8()), [pa.array(NUMBERS), pa.array(WORDS)]
    ),
]
OTHER_ARROW = [
    pa.nulls(4),
    pa.array(LISTS, pa.list_view(pa.string())),
    pa.array(LISTS, pa.large_list_view(pa.string())),
    pa.array([[x] for x in LISTS], pa.list_(pa.list_view(pa.string()))),
    pa.array([[x] for x in LISTS]),
    pa.array([[b"\xff"]] * 4),
    pa.array([{"x": x} for x in NUMBERS]),
    pa.array([[(x, 1)] for x in WORDS], pa.map_(pa.string(), pa.int8())),
    pa.array([(1, 2, 3)] * 4, pa.month_day_nano_interval()),
    pa.FixedShapeTensorArray.from_numpy_ndarray(np.ones((4, 2, 2))),
]
PLAIN_PANDAS = [
    *(
        pd.Series(NUMBERS).astype(kind)
        for kind in (
            *("float16", "longdouble", "complex128", ">i4", "UInt64", "Float32", "category"),
            *("Sparse[int]", "timedelta64[s]", "timedelta64[ns]", "datetime64[s]"),
        )
    ),
    *(pd.Series(WORDS, dtype=kind) for kind in ("string[python]", "Sparse[object]", "category")),
    *(pd.cut(pd.Series(NUMBERS), 2), pd.qcut(pd.Series(NUMBERS), 2), pd.cut(DAYS, 2)),
    *(DAYS.dt.to_period("M"), DAYS.dt.to_period("M").astype("category"), DAYS.astype("category")),
    *(DAYS.astype("datetime64[s]").dt.tz_localize(zone) for zone in ("Europe/Paris", INDIA)),
    pd.Series(pd.IntervalIndex.from_arrays(NUMBERS, twice(2, 3))),
    pd.Series(twice(1, "a"), dtype="category"),
    pd.Series(twice(True, False), dtype="boolean"),
    *(
        pd.Series(twice(*pair), dtype=object)
        for pair in [
            (dt.date(2024, 1, 1), dt.date(2024, 1, 2)),
            (dt.time(1), dt.time(2)),
            (dt.timedelta(1), dt.timedelta(2)),
            (Decimal(1), Decimal("2.5")),
            (uuid.UUID(int=1), uuid.UUID(int=2)),
            (PurePath("a"), PurePath("b")),
            (pd.Period("2024-01"), pd.Period("2024-02")),
            (2**200, 2**200 + 1),
            (b"\xff", b"a"),
            ("\ud800", "a"),
            ({"a": 1}, {"b": [2]}),
            (1, dt.date(2024, 1, 1)),
        ]
    ),
]
OTHER_PANDAS = [
    pd.Series(twice(*pair), dtype=object)
    for pair in [
        ((1, "a"), (2, "b")),
        ([1.5], [2.5]),
        (["a"], 1),
        (np.array(1), np.ones((2, 2))),
        (None, None),
    ]
]


def frames(arrays, columns):
    for array in arrays:
        yield pytest.param(pa.table({**BASE, "x": array}), id=f"arrow {array.type}")
    columns = [*columns, *(pd.Series(pd.arrays.ArrowExtensionArray(array)) for array in arrays)]
    for column in columns:
        yield pytest.param(pd.DataFrame({**BASE, "x": column}), id=f"pandas {column.dtype}")


PLAIN = list(frames(PLAIN_ARROW, PLAIN_PANDAS))
USES = [
    {"basket": "x", "item": "what"},
    {"basket": "who", "item": "x"},
    {"item": "x", "item_separator": ","},
    *({"layout": layout, "columns": ["x"]} for layout in ("table", "onehot", "baskets")),
    *({"basket": "who", "item": "what", role: "x"} for role in ("label", "weight", "value")),
    {"basket": "who", "item": "what", "where": "x > 1"},
    {"layout": "events", "time": "x", "item": "what", "window": "1d"},
]


@pytest.mark.parametrize("frame", [*PLAIN, *frames(OTHER_ARROW, OTHER_PANDAS)])
def test_any_type_in_any_role(frame):
    assert baskets_of(bk.load(frame, basket="who", item="what", where="who > 0")) == BASKETS
    assert len(bk.load(frame, layout="table", columns=["what"]).items) == 3
    assert len(bk.load(frame, layout="baskets", columns=["what"], item_separator=",")) == 4
    for options in USES:
        with suppress(bk.BasketryError):
            bk.load(frame, **options)


@pytest.mark.parametrize("frame", PLAIN)
def test_any_plain_type_is_an_id(frame):
    assert baskets_of(bk.load(frame, basket="x", item="what")) == BASKETS


@pytest.mark.parametrize(
    ("column", "names"),
    [
        (pd.cut(pd.Series([1, None, 7, 7]), [0, 5, 10]), ["(0, 5]", "(5, 10]"]),
        (pd.qcut(pd.Series(NUMBERS), 2), ["(0.999, 1.5]", "(1.5, 2.0]"]),
        (DAYS.dt.to_period("M").shift(), ["2024-01", "2024-02"]),
        (pd.arrays.ArrowExtensionArray(pa.compute.run_end_encode(pa.array(WORDS))), ["a", "b"]),
    ],
)
def test_intervals_and_periods_are_their_text(column, names):
    frame = pd.DataFrame({**BASE, "x": column})
    assert bk.load(frame, basket="who", item="x").items.to_list() == names
    assert bk.load(frame, basket="x", item="what").ids.to_list() == names
    assert bk.load(frame, layout="table", columns=["x"]).items.to_list() == [
        f"x={name}" for name in names
    ]


def test_list_views_are_baskets():
    lists = pa.array([["z"], ["a"], None, ["b", "c"]], pa.list_view(pa.string()))[1:]
    for source in (lists, pa.table({"cart": lists}).to_reader(2)):
        assert baskets_of(bk.load(source)) == [{"a"}, set(), {"b", "c"}]


def test_a_column_that_cannot_be_read_is_named():
    frame = pd.DataFrame({**BASE, "x": [[1.5]] * 4})
    with pytest.raises(bk.DataError, match=r"Column 'x' cannot be read.*1.5"):
        bk.load(frame, item="x")


def test_an_offset_keeps_its_local_day():
    frame = pd.DataFrame({**BASE, "x": DAYS.dt.tz_localize(INDIA)})
    assert bk.load(frame, basket="who", item="what", where="x = '2024-02-02'").ids.to_list() == [2]


def test_extension_types_in_parquet_and_polars(tmp_path):
    table = pa.table({**BASE, "x": pa.array(twice(b"a" * 16, b"\xff" * 16), pa.uuid())})
    pq.write_table(table, path := tmp_path / "lines.parquet")
    kind = pl.Extension("shop.id", pl.Int64)
    for source in (path, pl.DataFrame(BASE).with_columns(x=pl.col("who").ext.to(kind))):
        assert baskets_of(bk.load(source, basket="x", item="what")) == BASKETS
