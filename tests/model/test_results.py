import math
import pickle

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from tests import naive
from tests.support import TEA_ROOM, case_baskets, small_baskets

ODD = [["<b>x</b>", "[bold]y", "\x1b[31mred", "a long name with more than twelve bytes"]]


@pytest.fixture
def rules():
    return bk.rules(case_baskets("shop"), min_count=2, min_confidence=0.5)


@given(small_baskets)
def test_measures_are_the_exact_values_rounded_once(baskets):
    rules = bk.rules(baskets, min_count=1, max_size=3)
    names = list(naive.measures(1, 1, 1, 1))
    for row in rules.to_polars(
        ["count", "antecedent_count", "consequent_count", "n", *names]
    ).rows():
        assert repr(row[4:]) == repr(tuple(naive.measures(*row[:4]).values()))


def test_a_support_shows_as_the_threshold_that_it_met():
    sets = bk.itemsets(case_baskets("support on the threshold"), min_support=0.07)
    assert len(sets.filter(pl.col("support") == 0.07)) == 3


@given(
    small_baskets,
    st.sampled_from(["lift", "conviction", "count", "certainty"]),
    st.booleans(),
    st.none() | st.integers(0, 20),
)
def test_sort(baskets, by, descending, limit):
    rules = bk.rules(baskets, min_count=1, max_size=3)

    def place(row):
        value, count, left, right = row[by], row["count"], row["antecedent"], row["consequent"]
        key = (1, 0) if math.isnan(value) else (0, -value if descending else value)
        return key, -count, len(left + right), left, right

    columns = list(dict.fromkeys(["antecedent", "consequent", "count", by]))
    expected = sorted(rules.to_polars(columns).rows(named=True), key=place)[:limit]
    assert repr(
        rules.sort(by, descending=descending, limit=limit).to_polars(columns).rows(named=True)
    ) == repr(expected)


@pytest.mark.parametrize("limit", [2.5, "3", -1])
def test_sort_refuses_a_limit_that_is_no_number_of_rows(limit):
    with pytest.raises(bk.OptionError, match="number"):
        bk.rules([["a", "b"]], min_count=1).sort("lift", limit=limit)


@pytest.mark.parametrize(
    "condition",
    [
        pl.col("lift") > pl.col("lift").mean(),
        pl.col("antecedent").list.contains("Milk") & (pl.col("confidence") < 1),
        pl.all_horizontal(pl.col(pl.Float64) > 0),
        pl.col("consequent").list.join("+") == "Beer+Diaper",
        pl.lit(False),
    ],
)
def test_filter(rules, condition):
    assert rules.filter(condition).to_polars().equals(rules.to_polars().filter(condition))


def test_a_result_knows_whether_it_was_cut(rules):
    assert rules.settings == {"min_count": 2, "min_confidence": 0.5}
    assert not rules.sort("lift").head(99).filter(pl.col("lift") > 0).cut
    assert rules.head(3).cut
    assert rules.filter(pl.col("lift") > 1).sort("count").cut


def test_rows_and_frames_agree(rules):
    rows = rules.to_polars().rows()
    assert list(rules) == rows
    assert (rules[0], rules[-1], list(rules[::-3])) == (rows[0], rows[-1], rows[::-3])
    assert [tuple(row) for row in rules.to_pandas().itertuples(index=False)] == rows
    assert list(pickle.loads(pickle.dumps(rules))) == rows
    assert rules.columns == list(rules[0]._fields)


def test_a_frame_outlives_its_result():
    frame = bk.itemsets(ODD, min_count=1, min_size=4).to_polars()
    bk.itemsets([["another long name, to take the same memory"] * 4], min_count=1).to_polars()
    assert frame["items"].to_list() == [sorted(ODD[0])]


def test_integers_come_back_as_integers():
    assert bk.itemsets([[10, 9, -(2**63)]], min_count=1, min_size=3)[0].items == [-(2**63), 9, 10]


def test_mistakes(rules):
    with pytest.raises(bk.OptionError, match="no column 'lyft'"):
        rules.sort("lyft")
    with pytest.raises(bk.OptionError, match="Polars expressions"):
        rules.filter(lambda rule: rule.lift > 1)
    with pytest.raises(bk.OptionError, match="no column 'confidence'"):
        bk.itemsets(TEA_ROOM, min_count=1).filter(pl.col("confidence") > 1)
    with pytest.raises(IndexError):
        rules[40]


def test_printing_keeps_text_as_text():
    sets = bk.itemsets(ODD, min_count=1)
    assert "\x1b" not in repr(sets)
    assert all(text in repr(sets) for text in ("[bold]y", r"\x1b[31mred", "… and 5 more"))
    assert "<b>" not in sets._repr_html_()
    assert "&lt;b&gt;x" in sets._repr_html_()


def test_a_row_has_every_column():
    rules = bk.discover([["tea", "jam"]] * 30 + [["ham", "egg"]] * 30).with_measures("jaccard")
    row = pickle.loads(pickle.dumps(rules[0]))
    assert row._asdict() == rules.to_polars().row(0, named=True)
    assert (row.jaccard, row.expected_count) == (1, 15) and row.p_value < 1e-10
    assert "p_value=" in repr(row) and len(row) == 11 and isinstance(row, bk.Rule)
    with pytest.raises(AttributeError, match="with_measures"):
        _ = row.phi
