"""What `discover` puts first: money, and the rules that join different families."""

import numpy as np
import polars as pl
import pytest

import basketry as bk
from tests.shops import RETAIL, clean_retail
from tests.shuffles import as_lines, plant, shop
from tests.support import public

LINES = {"basket": "basket", "item": "item"}
CUPS, CROSS = [20, 25, 33], ([30], [12])
NAMES = {
    "English": ["Red teacup", "Blue teacup", "Teacups, green"],
    "German": ["Rote Teetasse", "Blaue Teetasse", "Teetassen grün Teetasse"],
    "Japanese": ["赤い湯呑み", "青の湯呑み", "湯呑み緑"],
    "Russian": ["Красная чашка", "Синяя чашка", "Чашка зелёная"],
    "none": None,
}


def lines_with_cups(names=None):
    held, *others = shop(1, 6000)
    held[np.ix_(np.random.default_rng(1).random(len(held)) < 0.06, CUPS)] = True
    lines = as_lines(plant(held, 1, (30, 12), (35, 5), share=0.7), *others)
    named = dict(zip(CUPS, names, strict=True)) if names else {}
    fillers = {
        item: f"ware{chr(97 + item // 9)}{chr(97 + item % 4)}{'x' * item}" for item in range(40)
    }
    return lines.with_columns(
        name=pl.col("item").replace_strict(fillers | named),
        price=(pl.col("item") == 5) * 5 + pl.col("basket") % 3 + 1,
    )


@pytest.mark.parametrize(
    ("language", "name"),
    [
        ("English", "teacup"),
        ("German", "Teetasse"),
        ("Japanese", "湯呑み"),
        ("Russian", "чашка"),
        ("none", "Family 1"),
    ],
)
def test_families(language, name):
    label = {"label": "name"} if NAMES[language] else {}
    data = bk.load(lines_with_cups(NAMES[language]), **LINES, **label)
    rules = bk.discover(data)
    (family,) = rules.families().rows(named=True)
    assert (family["family"].lower(), set(family["items"])) == (
        name.lower(),
        set(NAMES[language] or map(str, CUPS)),
    )
    across = bk.discover(data, across="family")
    assert sorted(rule[:2] for rule in across) == [CROSS, ([35], [5])]
    assert [rule[:2] for rule in rules.preview()] == [rule[:2] for rule in across]
    assert f"{family['family']} (3 items)" in repr(rules)
    assert f"<li>  {family['family']} (3 items)" in rules._repr_html_()


@pytest.mark.parametrize("ending", ["parquet", "csv", "jsonl", "xlsx"])
def test_families_are_saved(tmp_path, ending):
    rules = bk.discover(lines_with_cups(NAMES["English"]), **LINES, label="name", amount="price")
    rules.write(tmp_path / f"rules.{ending}")
    again = bk.read_rules(tmp_path / f"rules.{ending}")
    assert again.families().equals(rules.families())
    assert again.to_polars("customers").equals(rules.to_polars("customers"))
    bk.report(again, tmp_path / "report.html")
    assert "<h3>teacup</h3>" in (tmp_path / "report.html").read_text()


def test_families_are_the_same_whatever_rules_are_asked_for():
    data = bk.load(lines_with_cups(NAMES["English"]), **LINES, label="name")
    usual, strict = bk.discover(data), bk.discover(data, min_confidence=0.4)
    assert strict.families()["family", "items"].equals(usual.families()["family", "items"])


def test_families_from_a_hierarchy():
    items = pl.DataFrame({"item": range(40)})
    shelf = pl.col("item").replace(dict.fromkeys(CUPS, 20) | {30: 31, 12: 13}) // 2
    aisle = shelf.replace({15: 6}) // 3
    tree = items.with_columns(shelf=pl.format("s{}", shelf), aisle=pl.format("a{}", aisle))
    data = bk.load(lines_with_cups(), **LINES, hierarchy=tree)
    assert bk.discover(data).families()["family"].to_list() == ["s10"]
    assert sorted(rule[:2] for rule in bk.discover(data, across="family")) == [
        (["30"], ["12"]),
        (["35"], ["5"]),
    ]
    assert [rule[:2] for rule in bk.discover(data, across="aisle")] == [(["35"], ["5"])]
    shelves = bk.discover(
        lines_with_cups(), **LINES, hierarchy=tree, exclude=[4, 34], level="shelf", across="aisle"
    )
    assert [rule[:2] for rule in shelves] == [(["s17"], ["s2"])]
    with pytest.raises(bk.OptionError, match=r"across must be .* 'shelf'"):
        bk.discover(data, across="floor")
    with pytest.raises(bk.OptionError, match="needs hierarchy="):
        bk.discover(lines_with_cups(), **LINES, across="aisle")


def test_money_ranks_by_the_median():
    lines = lines_with_cups()
    vast = pl.col("basket") == lines.filter(item=12)["basket"][0]
    lines = lines.with_columns(price=pl.when(vast).then(10**7).otherwise("price"))
    rules = bk.discover(lines, **LINES, amount="price")
    medians = dict(lines.group_by("item").agg(pl.median("price")).rows())
    assert rules[0][:2] == ([35], [5])
    assert [r.excess_amount for r in rules] == [
        r.excess_low * medians[r.consequent[0]] for r in rules
    ]
    assert "not a forecast" in " ".join(repr(rules).split())


def test_constraints():
    data = bk.load(lines_with_cups(), **LINES)
    assert [rule[:2] for rule in bk.discover(data, consequent=30)] == [([12], [30])]
    assert [rule[:2] for rule in bk.discover(data, antecedent=[12, 35], consequent=[5, 6])] == [
        ([35], [5])
    ]
    assert [rule[:2] for rule in bk.discover(data, containing=12)] == [CROSS]
    assert [sorted(r[0] + r[1]) for r in bk.discover(data, containing=CUPS)] == [CUPS]
    assert not len(bk.discover(data, containing=CUPS, max_size=2))


def test_events_have_no_adjusted_lift():
    dice = np.random.default_rng(1)
    starts = np.arange(300) * 1000 + dice.integers(500, size=300)
    times = np.concatenate([starts, starts + 5, dice.integers(300_000, size=3000)])
    log = pl.DataFrame(
        {"at": times, "event": ["warning"] * 300 + ["fault"] * 300 + ["ping"] * 3000}
    )
    rules = bk.discover(log, layout="events", time="at", item="event", window=10, horizon=10)
    assert (len(rules), "adjusted_lift" in rules.columns, " lift" in repr(rules)) == (
        1,
        False,
        True,
    )


def test_the_shortlist_of_a_real_shop():
    rules = bk.discover(clean_retail(), **RETAIL, amount="Quantity * UnitPrice", across="family")
    assert (["22491"], ["22560"]) in [rule[:2] for rule in rules[:20]]
    assert min(rule.customers for rule in rules[:20]) >= 10
    words = [
        [
            {word for name in side for word in name.split()} - {"RED", "WHITE", "OF"}
            for side in sides
        ]
        for sides in rules[:20].to_polars(["antecedent_labels", "consequent_labels"]).rows()
    ]
    assert sum(bool(left & right) for left, right in words) <= 2


def test_across_needs_baskets():
    with pytest.raises(bk.OptionError, match="across="):
        bk.discover(
            public("adult.csv.gz"), layout="table", columns=["sex", "race"], across="family"
        )


@pytest.mark.parametrize("seed", range(3))
def test_of_overlapping_intervals_the_planted_one_is_kept(seed):
    dice = np.random.default_rng(seed)
    table = pl.DataFrame({"months": np.arange(3000) % 60, "plan": dice.choice(list("abc"), 3000)})
    at_risk = (table["months"] < 12) & (table["plan"] == "a")
    table = table.with_columns(left=dice.random(3000) < np.where(at_risk, 0.8, 0.1))
    found = bk.discover(table, layout="table", consequent="left=true")
    assert [rule.antecedent for rule in found if rule.antecedent[1:]] == [["months<=11", "plan=a"]]
