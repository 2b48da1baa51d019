"""No output replaces a file that it was made from."""

import os

import pytest

import basketry as bk
from tests.support import needs_posix

BASKETS = "tea,jam\ntea,jam,scone\ntea\n" * 5


@pytest.mark.parametrize(
    "make",
    [
        lambda path: bk.rules(path, min_count=1),
        lambda path: bk.itemsets(bk.load(path), min_count=1).sort("count").head(),
        lambda path: bk.rules(path, min_count=1, algorithm="partition"),
        lambda path: bk.rules(path, min_count=1, algorithm="sampling", top=2),
        lambda path: bk.rules(bk.itemsets(str(path.parent / "*.csv"), min_count=1)),
        lambda path: bk.discover(path),
        lambda path: bk.Recommender(path).rules,
        lambda path: bk.recount(bk.rules([["tea", "jam"]], min_count=1), path),
        lambda path: bk.significant(bk.rules([["tea", "jam"]], min_count=1), holdout=path),
    ],
)
def test_baskets(file, make):
    path = file(BASKETS)
    with pytest.raises(bk.OptionError, match="is an input"):
        make(path).write(path)
    assert path.read_text() == BASKETS


@needs_posix
def test_under_another_name(file, tmp_path, monkeypatch):
    path = file(BASKETS)
    monkeypatch.chdir(tmp_path)
    rules = bk.rules("data.csv", min_count=1)
    (tmp_path / "inner").mkdir()
    os.chdir("inner")
    (tmp_path / "inner/link.csv").symlink_to(path)
    with pytest.raises(bk.OptionError, match="is an input"):
        rules.write("link.csv")
    rules.write("data.csv")
    assert path.read_text() == BASKETS


def test_a_hierarchy(file):
    path = file("item,kind\ntea,drink\njam,food\n")
    with pytest.raises(bk.OptionError, match="is an input"):
        bk.rules([["tea", "jam"]], hierarchy=path, min_count=1).write(path)


def test_a_page_of_a_site(file, tmp_path):
    page = file("<html><p>green tea</p></html>", "index.html")
    with pytest.raises(bk.OptionError, match="is an input"):
        bk.report(bk.rules(tmp_path, layout="text", min_count=1), page)


def test_a_saved_result_is_replaced_only_by_its_own_kind(tmp_path):
    bk.itemsets([["tea", "jam"]], min_count=1).write(path := tmp_path / "sets.csv")
    with pytest.raises(bk.OptionError, match="is an input"):
        bk.rules(bk.read_itemsets(path)).write(path)
    bk.read_itemsets(path).head(2).write(path)
    assert len(bk.read_itemsets(path)) == 2
