import csv
import gzip
import io
import json

import polars as pl
import pytest

import basketry as bk
from basketry.storage import frames
from tests.pages import in_terminal
from tests.support import needs_posix, python

ORDERS = "order,product\n1,tea\n1,jam\n2,tea\n2,jam\n2,scone\n3,tea\n4,scone\n4,jam\n"
LINES = "--basket", "order", "--item", "product"
ODD = ["=1+1", "+1", "-1", "@x", "{=A1}", "007", "1-2", 'a,"b"', "http://example.com"]


def basketry(*args, **options):
    return python("-m", "basketry", *args, **options)


def cells(done, *names):
    assert done.returncode == 0, done.stderr
    rows = csv.DictReader(io.StringIO(done.stdout))
    return [tuple(json.loads(row[name]) for name in names) for row in rows]


def test_one_cart(file):
    orders = file(ORDERS + "5,scone\n5,cream\n")
    done = basketry("recommend", orders, *LINES, "--cart", "tea", "--cart", "soap", "-k", 2)
    assert cells(done, "item", "antecedent") == [(["jam"], ["tea"]), (["scone"], [])]
    assert "unknown item: 'soap'" in done.stderr


def test_carts_are_read_as_the_baskets_are_or_as_told(file):
    start = "recommend", file(ORDERS), *LINES, "--exclude", "scone", "--carts", "-"
    done = basketry(*start, input="order,product\nA7,tea\n")
    assert cells(done, "cart", "item") == [(["A7"], ["jam"])]
    done = basketry(*start, "--carts-layout", "baskets", input="tea,soap\njam\n")
    assert cells(done, "cart", "item") == [(1, ["jam"]), (2, ["tea"])]
    assert "--carts-layout" in basketry(*start[:-1], file("tea,soap\njam\n", "carts.csv")).stderr


def test_saved_rules_for_both_verbs(file, tmp_path):
    orders, saved = file(ORDERS), tmp_path / "rules.parquet"
    bk.rules(orders, basket="order", item="product", min_count=1, consequent="jam").write(saved)
    done = basketry("recommend", "--rules", saved, "--carts", orders, *LINES)
    assert cells(done, "cart", "item") == [(["3"], ["jam"])]
    assert cells(basketry("recommend", saved, "--cart", "tea"), "item") == [(["jam"],)]
    assert "--test FILE" in basketry("evaluate", orders, "--rules", saved, *LINES).stderr
    done = basketry("evaluate", orders, "--rules", saved, "--test", orders, *LINES, "-k", 1)
    expected = bk.evaluate(
        orders, test=orders, rules=bk.read_rules(saved), k=1, basket="order", item="product"
    )
    assert pl.read_csv(io.StringIO(done.stdout)).equals(expected)


def test_a_saved_recommender_stands_in_for_the_baskets(file, tmp_path):
    orders, saved = file(ORDERS), tmp_path / "saved.parquet"
    assert basketry("recommend", orders, *LINES, "--save", saved).returncode == 0
    done = basketry("recommend", saved, "--carts", orders, *LINES)
    assert cells(done, "cart", "item")[0] == (["1"], ["scone"])
    done = basketry("recommend", saved, "--cart", "tea", "--why", "jam")
    reasons = bk.Recommender(orders, basket="order", item="product").why("tea", "jam")
    assert cells(done, "weight", "antecedent") == reasons["weight", "antecedent"].rows()


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("recommend --cart tea", "either a file of baskets"),
        ("recommend data.csv", "either one cart"),
        ("recommend data.csv --cart tea --carts-item x", "goes with --carts"),
        ("recommend data.csv --cart tea jam", "Repeat --cart"),
        ("recommend --rules carts.csv --cart tea jam", "Repeat --cart"),
        ("recommend data.csv --basket order --item product --cart tea,jam", "Repeat --cart"),
        ("recommend data.csv --carts carts.csv --why tea", "goes with --cart"),
        ("recommend - --carts -", "only once"),
        ("recommend data.csv --carts carts.csv -o carts.csv", "is an input"),
        ("evaluate data.csv --test carts.csv -o carts.csv", "is an input"),
    ],
)
def test_mistakes(args, message, file):
    file(ORDERS)
    done = basketry(*args.split(), cwd=file(ORDERS, "carts.csv").parent)
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr


@needs_posix
def test_items_cannot_steer_the_terminal(file):
    path = file('["tea", "\\u001b[2Jjam"]\n' * 2, "data.jsonl")
    shown = in_terminal(f"python -m basketry recommend {path} --cart tea")
    assert "\\x1b[2Jjam" in shown
    assert "\x1b" not in shown


@pytest.fixture
def found():
    lines = pl.DataFrame({"o": "=A1", "i": ODD, "l": ODD})
    recommender = bk.Recommender(lines, basket="o", item="i", label="l", min_count=1)
    return recommender.recommend_all(lines.head(1), 9, basket="o", item="i")


def test_csv_keeps_text_as_text(found, tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "_BATCH_ROWS", 3)
    frames.write_frame(found, path := tmp_path / "found.csv.gz")
    rows = list(csv.DictReader(io.StringIO(gzip.decompress(path.read_bytes()).decode())))
    for name in ("cart", "item", "label"):
        assert [json.loads(row[name]) for row in rows] == [[text] for text in found[name]]
    for name in ("antecedent", "antecedent_labels"):
        assert [json.loads(row[name]) for row in rows] == found[name].to_list()


def test_the_other_formats(found, tmp_path):
    for name in ("a.parquet", "a.jsonl", "a.xlsx", "none.csv"):
        frames.write_frame(found.clear() if "none" in name else found, tmp_path / name)
    assert pl.read_parquet(tmp_path / "a.parquet").equals(found)
    assert pl.read_ndjson(tmp_path / "a.jsonl").equals(found)
    assert pl.read_excel(tmp_path / "a.xlsx")["cart", "item"].equals(found["cart", "item"])
    assert pl.read_csv(tmp_path / "none.csv").columns == found.columns


def test_a_failed_write_leaves_the_old_file(found, file):
    path = file("old", "found.xlsx")
    with pytest.raises(bk.OutputError, match="too long"):
        frames.write_frame(found.with_columns(item=pl.lit("x" * 40_000)), path)
    assert [p.read_text() for p in path.parent.iterdir()] == ["old"]


def test_a_source_with_no_baskets_is_not_saved(file, tmp_path):
    done = basketry("recommend", file("order,product\n"), *LINES, "--save", tmp_path / "a.parquet")
    assert "nothing was saved" in done.stderr
    assert not (tmp_path / "a.parquet").exists()
