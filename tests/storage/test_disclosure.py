"""An output names only the items in its rows, and still means what its result meant."""

import gzip
import zipfile

import numpy as np
import polars as pl
import pytest

import basketry as bk
from tests.storage.test_files import ENDINGS, again
from tests.support import found_rules, random_baskets

SECRETS = "zq-rare", "zq-customer", "zq-order", "zq-folder", "zq-kind", "203.0.113.", "987654"


def contents(path):
    """The file's bytes, and all that they decode to."""
    raw = path.read_bytes()
    if path.suffix == ".gz":
        return raw + gzip.decompress(raw)
    if path.suffix == ".xlsx":
        with zipfile.ZipFile(path) as book:
            return raw + b"".join(map(book.read, book.namelist()))
    if path.suffix == ".parquet":
        return raw + repr((pl.read_parquet(path).rows(), pl.read_parquet_metadata(path))).encode()
    return raw


def orders(path):
    lines = [
        (f"zq-order{at}", item, item.title(), 5) for at in range(40) for item in ("tea", "jam")
    ]
    lines.append(("zq-order0", "zq-rare", "The zq-rare", 987654))
    frame = pl.DataFrame(lines, ["order", "item", "name", "price"], orient="row")
    frame.with_columns(customer=pl.lit("zq-customer")).write_csv(path)
    return {"basket": "order", "item": "item", "label": "name"}


def priced(path):
    return {**orders(path), "value": "price", "bins": [1, 10]}


def categorised(path):
    kinds = {"tea": "drink", "zq-rare": "drink", "jam": "food", "zq-rare2": "zq-kind"}
    return {**orders(path), "hierarchy": kinds}


def patients(path):
    rows = [f"zq-rare{at // 2},{at % 2},{'ab'[at % 2]},{987654 if at else ''}" for at in range(6)]
    rows += [f"zq-rare{at // 2},{at % 2},{'ab'[at % 2]}," for at in range(6, 100)]
    path.write_text("\n".join(["name,smoker,ward,zq-kind", *rows]))
    return {"layout": "table"}


def log(path):
    visits = [(at, page) for at in range(40) for page in ("/tea", "/jam")]
    visits.append((0, "/reset/987654/zq-rare@x.org"))
    line = '203.0.113.{} - zq-customer [02/Mar/2026:09:15:00 +0000] "GET {} HTTP/1.1" 200 5\n'
    path.write_text("".join(line.format(*visit) for visit in visits))
    return {"layout": "weblog"}


def events(path):
    rows = [f"{100 * at + t},{e},zq-customer" for at in range(40) for t, e in enumerate("ab")]
    path.write_text("\n".join(["time,event,host", "3,zq-rare,zq-customer", *rows]))
    columns = {"time": "time", "item": "event", "per": "host"}
    return {"layout": "events", "window": 5, "horizon": 5, **columns}


@pytest.mark.parametrize("source", [orders, priced, categorised, patients, log, events])
def test_no_output_has_a_rare_item_an_id_or_a_path(tmp_path, source):
    (folder := tmp_path / "zq-folder").mkdir()
    options = source(folder / "data.csv")
    data = bk.load(folder / "data.csv", **options)
    rules = bk.rules(data, min_count=20)
    allowed = bk.rules(data, min_count=20, antecedent=data.items.to_list())
    assert len(rules) == len(allowed) > 0
    results = rules, allowed, bk.itemsets(data, min_count=20), bk.rules(data, min_count=1000)
    for at, result in enumerate(results):
        for ending in ENDINGS:
            result.write(tmp_path / f"{at}.{ending}")
    for at, result in enumerate([allowed, results[-1]]):
        bk.report(result, tmp_path / f"{at}.html", data=data)
    library = pytest.importorskip("plotly.offline").get_plotlyjs().encode()
    for path in tmp_path.glob("*.*"):
        text = contents(path).replace(library, b"").lower()
        assert [secret for secret in SECRETS if secret.encode() in text] == [], path.name


@pytest.mark.parametrize(
    ("baskets", "count", "named"), [(500, 10, True), (500, 9, False), (1001, 10, False)]
)
def test_a_report_may_add_common_items(tmp_path, baskets, count, named):
    data = bk.load([["zq-item"]] * count + [["tea", "jam"]] * (baskets - count))
    bk.report(bk.rules(data, min_count=50), path := tmp_path / "page.html", data=data)
    assert ("zq-item" in path.read_text()) == named


@pytest.mark.parametrize("sides", [[], ["consequent"], ["antecedent"]])
def test_saved_rules_are_corrected_for_the_whole_search(tmp_path, sides):
    data = bk.load(random_baskets(1, 150, 300, 3, 0.5))
    rules = bk.rules(data, min_count=3, **dict.fromkeys(sides, data.items[::2].to_list()))
    saved = again(again(rules, tmp_path / "once.parquet"), tmp_path / "twice.parquet")
    assert len(saved.lists.table) < len(rules.lists.table) / 2
    sizes = set()
    for alpha in np.geomspace(1e-6, 0.9, 12):
        kept = bk.significant(rules, alpha=alpha)
        assert found_rules(bk.significant(saved, alpha=alpha)) == found_rules(kept)
        sizes.add(len(kept))
    assert len(sizes) > 1


def test_a_saved_category_is_not_counted_from_some_of_its_members(tmp_path):
    kinds = {"jam": "food", "scone": "food", "tea": "drink"}
    baskets = [["tea", "jam"], ["tea", "scone"], ["tea"]]
    rules = bk.rules(baskets, hierarchy=kinds, min_count=2, antecedent="tea")
    saved = again(rules, tmp_path / "rules.parquet")
    with pytest.raises(bk.DataError, match="hierarchy="):
        bk.recount(saved, baskets)
    assert found_rules(bk.recount(saved, baskets, hierarchy=kinds)) == found_rules(rules)


@pytest.mark.parametrize("ending", ENDINGS)
def test_saved_itemsets_remember_that_their_table_had_gaps(tmp_path, ending):
    table = {"job": ["vet"] * 10 + ["cook"], "pay": ["high"] * 4 + ["low"] + ["x"] * 5 + ["low"]}
    sets = bk.itemsets(table, layout="table", missing="x", min_count=4)
    saved = again(sets, tmp_path / f"sets.{ending}")
    assert saved.columns == sets.columns
    with pytest.raises(bk.DataError, match="data="):
        bk.rules(saved)
    assert bk.rules(saved, data=table, missing="x", consequent="pay=high")[0].confidence == 0.8
    if ending not in ("parquet", "xlsx", "pmml"):  # These keep what marked the gaps.
        with pytest.raises(bk.DataError, match="missing="):
            bk.rules(saved, data=table)


@pytest.mark.parametrize("ending", [None, *ENDINGS])
def test_event_rules_remember_their_windows(tmp_path, ending):
    dice = np.random.default_rng(0)
    log = {"time": np.sort(dice.integers(9000, size=300)), "event": dice.choice([*"abc"], 300)}
    columns = {"time": "time", "item": "event"}
    data = bk.load(log, layout="events", window="1m", horizon="90s", **columns)
    rules = bk.rules(data, min_count=20)
    saved = again(rules, tmp_path / f"rules.{ending}") if ending else rules
    assert found_rules(bk.recount(saved, log, **columns)) == found_rules(rules)
    for other in ({"window": "2m"}, {"horizon": "10m"}, {"step": "1m"}):
        with pytest.raises(bk.DataError, match="window='1m', horizon='90s', and would mean"):
            bk.recount(saved, log, **columns, **other)
    if ending:
        sets = again(bk.itemsets(data, min_count=20), tmp_path / f"sets.{ending}")
        assert found_rules(bk.rules(sets)) == found_rules(rules)
