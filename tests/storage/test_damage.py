"""A saved result that was damaged, or edited wrongly, is refused. Fuzzing found each kind."""

import json

import polars as pl
import pytest

import basketry as bk
from tests.support import FIXTURES

SAVED = FIXTURES / "saved"


def saved_again(path, change=lambda rows: rows, **parts):
    about = json.loads(pl.read_parquet_metadata(SAVED / "events-3.parquet")["basketry"])
    rows = change(pl.read_parquet(SAVED / "events-3.parquet"))
    rows.write_parquet(path, metadata={"basketry": json.dumps(about | parts)})
    return path


@pytest.mark.parametrize(
    ("part", "value"),
    [
        ("n", -1),
        ("n", 2**63),
        ("why_empty", True),
        ("remarks", [1]),
        ("columns", 7),
        ("decimals", 0.5),
        ("unlisted", {"items": "1"}),
        ("items", ["then fault", "slow"]),
        ("labels", ["one too few"]),
        ("traits", {"subject": [None], "low": [None], "high": [None], "side": ["1"]}),
        ("ancestors", {"item": ["slow"]}),
    ],
)
def test_metadata_of_the_wrong_type_or_length(tmp_path, part, value):
    with pytest.raises(bk.DataError, match=f"metadata is damaged, at '{part}'"):
        bk.read_rules(saved_again(tmp_path / "rules.parquet", **{part: value}))


def test_a_setting_of_the_wrong_type(tmp_path):
    with pytest.raises(bk.DataError, match="at 'max_size'"):
        bk.read_rules(saved_again(tmp_path / "rules.parquet", settings={"max_size": "3"}))


def test_a_row_with_more_baskets_than_the_whole(tmp_path):
    with pytest.raises(bk.DataError, match="counts that cannot be"):
        bk.read_rules(saved_again(tmp_path / "rules.parquet", n=3))


@pytest.mark.parametrize("seconds", ["inf", "nan", "-1", "0", "", "1e300"])
def test_a_window_that_is_no_length_of_time(file, seconds):
    text = (SAVED / "events-3.csv").read_text().replace(",1.5,", f",{seconds},")
    with pytest.raises(bk.DataError, match="no length of time"):
        bk.read_rules(file(text))


def test_a_count_that_is_a_structure(tmp_path):
    path = saved_again(tmp_path / "rules.parquet", lambda r: r.with_columns(pl.struct("count")))
    with pytest.raises(bk.DataError, match="column count has several values"):
        bk.read_rules(path)


def test_a_byte_that_makes_polars_panic(file):
    content = bytearray((SAVED / "rules-3.parquet").read_bytes())
    content[3391] = 0x57
    with pytest.raises(bk.DataError, match="Cannot read rules"):
        bk.read_rules(file(content, "rules.parquet"))
