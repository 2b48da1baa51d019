"""`rules` takes the file that itemsets were saved in."""

import polars as pl
import pytest

import basketry as bk
from tests.cli.test_command import basketry
from tests.support import FIXTURES, TEA_ROOM, found_rules

RULES = 12


@pytest.fixture
def saved(tmp_path):
    bk.itemsets(TEA_ROOM, min_count=1).write(path := tmp_path / "saved.parquet")
    return path


@pytest.mark.parametrize("ending", ["csv", "csv.gz", "jsonl", "jsonl.gz", "parquet", "xlsx"])
def test_in_any_format(tmp_path, ending):
    bk.itemsets(TEA_ROOM, min_count=1).write(path := tmp_path / f"saved.{ending}")
    expected = found_rules(bk.rules(TEA_ROOM, min_count=2, min_confidence=0.7))
    assert found_rules(bk.rules(str(path), min_count=2, min_confidence=0.7)) == expected
    assert bk.count_rules(path) == RULES


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("saved/itemsets-1.*")), ids=lambda p: p.name)
def test_from_an_earlier_version(path):
    assert found_rules(bk.rules(path)) == found_rules(bk.rules(bk.read_itemsets(path)))


def test_from_a_folder_of_parts(saved, tmp_path):
    pl.read_parquet(saved).write_parquet(tmp_path / "part-0.parquet")
    assert len(bk.rules(tmp_path)) == RULES


@pytest.mark.parametrize("ending", ["csv", "parquet", "xlsx"])
def test_baskets_with_a_count_stay_baskets(tmp_path, ending):
    frame, path = pl.DataFrame({"items": ["a;b", "n"], "count": [5, 1]}), tmp_path / f"x.{ending}"
    getattr(frame, f"write_{ending.replace('xlsx', 'excel')}")(path)
    rules = bk.rules(path, item="items", item_separator=";", weight="count", min_count=5)
    assert (len(rules), rules.n) == (2, 6)


def test_the_command(saved, tmp_path):
    assert basketry("rules", saved, "--count").stdout == f"{RULES}\n"
    for name in "rules.csv", "rules.html":
        assert basketry("rules", saved, "-o", tmp_path / name).returncode == 0
    assert found_rules(bk.read_rules(tmp_path / "rules.csv")) == found_rules(bk.rules(saved))


def test_the_command_counts_subsets_in_the_baskets(saved, file):
    baskets = file("".join(",".join(sorted(basket)) + "\n" for basket in TEA_ROOM))
    bk.itemsets(baskets, min_count=2, kind="maximal").write(saved)
    assert "Pass the baskets as --data" in basketry("rules", saved).stderr
    assert basketry("rules", saved, "--data", baskets, "--count").stdout == "4\n"


@pytest.mark.parametrize(
    "option", [{"kind": "closed"}, {"algorithm": "apriori"}, {"item": "items"}]
)
def test_options_that_cannot_apply(saved, option):
    with pytest.raises(bk.OptionError, match=f"{next(iter(option))}= does not apply to itemsets"):
        bk.rules(saved, **option)
