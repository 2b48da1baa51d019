"""SPMF's transaction files."""

import pytest

import basketry as bk
from tests.support import baskets_of

BASKETS = [{"1", "2"}, {"1"}, {"1", "2", "3"}]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("lines", [["1 2", "1", "1 2 3"], ["1 2:3:1 2", "1:1:1", "1 2 3:3:1 1 1"]])
def test_comments(file, lines, end):
    text = end.join(["%A shop, 2024", "@NAME=x", lines[0], "#4 5", "", *lines[1:], "# End"])
    assert baskets_of(bk.load(file(text, "a.txt"))) == BASKETS


def test_a_comment_far_down(file):
    data = bk.load(file("1 2\n" * 50_000 + "% Monday\n3\n", "a.dat"))
    assert (len(data), data.items.to_list()) == (50_001, ["1", "2", "3"])


def test_hashtags_are_no_comments(file):
    assert baskets_of(bk.load(file("#a #b\n2024\n#a\n", "a.txt"))) == [
        {"#a", "#b"},
        {"2024"},
        {"#a"},
    ]


@pytest.mark.parametrize("options", [{}, {"separator": "space", "layout": "baskets"}])
def test_names_are_labels_wherever_they_stand(file, options):
    text = (
        "@CONVERTED_FROM_TEXT\n@ITEM=1=green tea\n@ITEM=9=unsold\n1 2\n1\n1  2\t3\n@ITEM=2=size=L"
    )
    data = bk.load(file(text, "a.txt"), **options)
    assert baskets_of(data) == BASKETS
    assert data.table.names.to_list() == ["green tea", "size=L", "3"]


def test_utilities_are_amounts(file):
    paths = [
        file("@ITEM=1=tea\n2 1:30:20 10\n", "a.txt"),
        file("1 3 1:2.5:1.25 -4 1.25:7\n", "b.txt"),
    ]
    lines = bk.load(paths).to_polars()
    assert lines.sort("basket", "item")["amount"].cast(float).to_list() == [10, 20, 2.5, -4]
    assert [row.count for row in bk.itemsets(paths, min_count=2, algorithm="partition")] == [2]
    with pytest.raises(bk.DataError, match="Only some of the files have utilities"):
        bk.load([*paths, file("1 2\n", "c.txt")])


def test_times_are_no_utilities(file):
    data = bk.load(file("10:30:00\n11:15:00\n", "a.txt"), layout="baskets")
    assert data.items.to_list() == ["10:30:00", "11:15:00"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2:3:1 2\n#\n1 2:3:3\n", "line 3: .* one utility"),
        ("1 2:3:1 2\n1:1:1\n1 2\n", "line 3: .* items:total:utilities"),
        ("1 2:3:1 2\n1:1:1-\n", "'1-' is no number"),
        ("@ITEM=1=tea\n1,2\n", "line 2: .* whole numbers"),
    ],
)
def test_damaged_lines(file, text, message):
    with pytest.raises(bk.DataError, match=message):
        bk.load(file(text, "a.txt"))


@pytest.mark.parametrize("top", ["", "@CONVERTED_FROM_TEXT\n@ITEM=-1=|\n"])
def test_each_sequence_is_one_basket(file, top):
    path = file(top + "1 -1 2 -1 -2\n1 -1 -2\n1 2 -1 3 -1 -2\n", "a.txt")
    assert baskets_of(bk.load(path)) == BASKETS
    assert bk.load(path).items.len() == 3
    assert baskets_of(bk.load(path, exclude=["-1", "-2"])) == BASKETS
