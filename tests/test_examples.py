"""The examples never change, and each verb finds in them what their docstrings say is planted."""

import hashlib
from functools import cache

import polars as pl
import pytest

import basketry as bk

LINKS = [
    {"tent", "sleeping bag"}, {"lantern", "candles"}, {"pasta", "parmesan"}, {"flour", "sugar"},
    {"flour", "eggs"}, {"sugar", "eggs"}, {"bunting", "napkins"}, {"tortillas", "salsa"},
]  # fmt: skip


@cache
def shop():
    return bk.load(bk.examples.orders(), time="Time", amount="Quantity * Price")


def joined(rules):
    return [{*rule.antecedent, *rule.consequent} for rule in rules]


def same(found, planted):
    return sorted(map(sorted, found)) == sorted(map(sorted, planted))


def test_discover_finds_the_links_and_nothing_else():
    assert same(joined(bk.discover(shop())), [*LINKS, {"red teacup", "green teacup"}])
    across = joined(bk.discover(shop(), across="family"))
    assert same(across, LINKS)
    assert across[0] == {"tent", "sleeping bag"}


def test_one_buyers_habit_passes_only_where_customers_are_unknown():
    assert {"doormat", "umbrella"} in joined(bk.discover(bk.examples.orders(), customer=False))


def test_compare_finds_the_period_and_the_store():
    orders = bk.examples.orders()
    changes = bk.compare(orders, time="Time", period="quarter")
    assert joined(changes) == [{"bunting", "napkins"}]
    assert changes.to_polars().select("group", "change").rows() == [("2024-Q3", "new")]
    stores = bk.compare(orders, group="Store")
    assert all(items == {"tortillas", "salsa"} for items in joined(stores))
    assert stores.to_polars().select("group", "change").row(0) == ("Harbour", "new")
    items = bk.item_changes(orders, time="Time", period="quarter").select("item", "group", "change")
    assert ("advent calendar", "2024-Q4", "new") in items.rows()


def test_substitutes_are_told_from_seasons():
    planted = [{"whole milk", "skimmed milk"}, {"cola", "lemonade"}]
    assert same(joined(bk.substitutes(shop())), planted)
    assert same(joined(bk.substitutes(bk.examples.orders())), [*planted, {"ice cream", "soup"}])


def test_the_project_is_found_in_order():
    steps = {(*rule.antecedent, *rule.consequent) for rule in bk.next_visit(shop())}
    assert steps == {("paint", "brushes"), ("brushes", "picture hooks")}
    longest = bk.sequences(shop(), top=1, min_size=3).to_polars()["sequence"].to_list()
    assert longest == [[["paint"], ["brushes"], ["picture hooks"]]]


def test_the_tent_leads_by_amount_and_among_related_items():
    assert set(bk.itemsets(shop(), top=1, by="amount")[0].items) == {"tent", "sleeping bag"}
    related = dict(bk.related(shop(), k=1).select("item", "related").rows())
    assert (related["tent"], related["pasta"]) == ("sleeping bag", "parmesan")


def test_the_tables_two_groups_lead_its_rules_and_make_its_classifier():
    from basketry.sklearn import RuleClassifier

    table = bk.examples.table()
    rules = bk.rules(table, layout="table", consequent="income=high", top=2)
    planted = [{"age=30..44", "married=yes"}, {"degree=yes", "hours>=45"}]
    assert same([rule.antecedent for rule in rules], planted)
    model = RuleClassifier().fit(table.drop("income"), table["income"])
    assert set(model.rules_["rule"]) == {
        "29 < age <= 44 and married = yes",
        "hours > 44 and degree = yes",
    }


def test_the_log_warns_of_faults():
    events = {"time": "time", "item": "event", "per": "host", "window": "1m", "horizon": "5m"}
    rules = bk.rules(bk.examples.log(), layout="events", min_count=10, min_confidence=0.5, **events)
    assert joined(rules) == [{"slow disk", "retry", "then FAULT"}]


def test_the_outfits_prices_go_together():
    assert joined(bk.rules(bk.examples.outfits(), value="Price", top=1)) == [
        {"shirt @ 41..60", "tie @ 22..31"}
    ]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    return bk.examples.write(tmp_path_factory.mktemp("new") / "two" / "levels")


def test_the_files_are_the_same_everywhere(written):
    tables = b"".join(path.read_bytes() for path in sorted(written.glob("*.csv")))
    assert hashlib.sha256(tables).hexdigest()[:16] == "a907d777f80e1d98"


def test_the_files_hold_the_frames_and_are_all_described(written):
    for name in "orders", "categories", "table", "log", "outfits":
        read = pl.read_csv(written / f"{name}.csv", try_parse_dates=True)
        assert read.equals(getattr(bk.examples, name)())
    described = (written / "README.txt").read_text()
    assert [path.name for path in written.iterdir() if path.name not in described] == ["README.txt"]


def test_a_second_run_only_adds_what_is_missing(written):
    (written / "shop.csv").unlink()
    before = (written / "orders.csv").stat()
    bk.examples.write(written)
    assert (written / "shop.csv").exists()
    assert (written / "orders.csv").stat().st_ino == before.st_ino


@pytest.mark.parametrize("mine", ["table.csv", "site", "log.csv/notes.txt"])
def test_nothing_is_written_where_a_users_file_is_in_the_way(tmp_path, mine):
    (tmp_path / mine).parent.mkdir(exist_ok=True)
    (tmp_path / mine).write_text("mine")
    with pytest.raises(bk.OutputError, match="another folder"):
        bk.examples.write(tmp_path)
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]


def test_the_top_of_discover_is_the_start_of_all_that_it_finds():
    data = bk.load(bk.examples.orders(), amount="Quantity * Price")
    every, best = bk.discover(data, across="family"), bk.discover(data, across="family", top=3)
    assert list(best) == list(every.head(3))
    assert best.summary().endswith("top=3; some rows left out)")
    assert bk.discover(data, across="family", top=20).summary() == every.summary()
