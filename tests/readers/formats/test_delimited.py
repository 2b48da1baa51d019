"""Delimited files, as people save them."""

import gzip
import random
from collections import Counter, defaultdict

import pytest

import basketry as bk
from basketry.model import lists
from basketry.readers.formats import text_files
from basketry.runtime import memory_guard
from tests.support import FILES, TEA_ROOM, baskets_of, public

ORDER = {"basket": "Order", "item": "Product"}
BASKETS = [["tea", "jam"], ["tea", "jam", "scone"], ["tea"], ["scone", "jam"]]
LINES = [
    ["Order", "Product", "Qty"],
    *([str(at), item, "1"] for at, b in enumerate(BASKETS, 1) for item in b),
]
FLAGS = [
    ["Receipt", "tea", "jam", "scone"],
    *([str(101 + at), *(str(int(i in b)) for i in BASKETS[1])] for at, b in enumerate(BASKETS)),
]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *(
            (name, {})
            for name in ("ragged", "padded", "semicolons", "lines", "onehot", "onehot_words")
        ),
        ("lines", ORDER),
        ("lines_titled", ORDER),
        ("joined", {"item_separator": ","}),
    ],
)
def test_the_tea_room(name, options):
    assert baskets_of(bk.load(FILES / f"{name}.csv", **options)) == TEA_ROOM


def test_what_was_chosen_and_dropped_is_said(caplog):
    assert (
        "Read as order lines, with basket='Order' and item='Product'."
        in bk.load(FILES / "lines.csv").notes
    )
    assert "Dropped 1 line with no ORDER." in bk.load(FILES / "lines_titled.csv", **ORDER).notes
    assert "Dropped 1 line with no ORDER." in caplog.messages


def test_joined_items_are_an_error_that_names_the_option():
    with pytest.raises(bk.DataError, match=r"joined by.*item_separator=','"):
        bk.load(FILES / "joined.csv")


def test_odd_items_are_as_typed():
    expected = [
        {"salt, coarse", '12" pan', "007", "=1+1"},
        {"salt, coarse", "7", "NA", "<b>茶</b>"},
    ]
    assert baskets_of(bk.load(FILES / "odd_items.csv", layout="baskets")) == expected


def test_another_encoding():
    with pytest.raises(bk.DataError, match=r"windows1252.csv is not UTF-8.*encoding='cp1252'"):
        bk.load(FILES / "windows1252.csv")
    assert baskets_of(bk.load(FILES / "windows1252.csv", encoding="cp1252")) == [
        {"café", "crème"},
        {"café"},
    ]


SAVINGS = {
    "plain": lambda lines, s: "\n".join(lines),
    "crlf and bom": lambda lines, s: "\ufeff" + "\r\n".join(lines) + "\r\n",
    "cr": lambda lines, s: "\r".join(lines),
    "spaces": lambda lines, s: "\n".join(f" {line.replace(s, f' {s} ')} " for line in lines),
    "quotes": lambda lines, s: "\n".join('"' + line.replace(s, f'"{s}"') + '"' for line in lines),
    "empty rows": lambda lines, s: "\n" + f"\n\n{s}{s}\n".join(lines) + "\n\n",
    "title": lambda lines, s: "\n".join(["Weekly sales", "", *lines]),
    "padded title": lambda lines, s: "\n".join([f"Weekly sales{s}{s}", s + s, *lines]),
    "comment": lambda lines, s: "\n".join(["# Exported today", *lines]),
    "hint": lambda lines, s: "\n".join([f"sep={s}", *lines]),
    "trailing separator": lambda lines, s: "".join(f"{line}{s}\n" for line in lines),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    ("rows", "options"),
    [(BASKETS, {}), (LINES, {}), (LINES, ORDER), (FLAGS, {})],
    ids=["baskets", "lines", "named", "flags"],
)
def test_any_way_of_saving_gives_the_same(file, rows, options, separator, saving):
    content = SAVINGS[saving]([separator.join(row) for row in rows], separator)
    assert baskets_of(bk.load(file(content), **options)) == TEA_ROOM


@pytest.mark.parametrize(
    ("content", "name", "options"),
    [
        ("tea jam\ntea\tjam  scone \ntea\nscone jam\n", "x.dat", {}),
        ("tea jam\ntea jam scone\ntea\nscone jam\n", "x.csv", {"separator": "space"}),
        ("Item 1,Item 2,Item 3\ntea,jam,\ntea,jam,scone\ntea,,\nscone,jam,\n", "x.csv", {}),
        (",0,1,2\n0,tea,jam,\n1,tea,jam,scone\n2,tea,,\n3,scone,jam,\n", "x.csv", {}),
        ("TID,Items\nT1,tea,jam\nT2,tea,jam,scone\nT3,tea\nT4,scone,jam\n", "x.csv", {}),
        ("1,tea,jam\n2,tea,jam,scone\n3,tea\n4,scone,jam\n", "x.csv", {}),
        (
            'TID,Items\n1,"tea,jam"\n2,"tea,jam,scone"\n3,tea\n4,"scone,jam"\n',
            "x.csv",
            {"item_separator": ","},
        ),
        (
            """id,items\n1,"['tea', 'jam']"\n2,"['tea', 'jam', 'scone']"\n"""
            """3,['tea']\n4,"{scone,jam}"\n""",
            "x.csv",
            {},
        ),
        ("['tea', 'jam']\n['tea', 'jam', 'scone']\n['tea']\n['scone', 'jam']\n", "x.txt", {}),
        ('"tea","jam","scone"\n"1",1,1,0\n"2",1,1,1\n"3",1,0,0\n"4",0,1,1\n', "x.csv", {}),
        (
            "Row Labels,tea,jam,scone,Grand Total\n1,1,1,,2\n2,1,1,1,3\n3,1,,,1\n4,,1,1,2\nGrand "
            "Total,3,3,2,8\n",
            "x.csv",
            {},
        ),
        ("id,tea,jam,scone\n1,1,1,0\n2,1,1,1\n3,1,0,0\n4,0,1,1\nMade today,,,\n", "x.csv", {}),
        ("tea;jam;scone\nja;ja;nein\nja;ja;ja\nja;;\n;ja;ja\n", "x.csv", {}),
        ("Order,tea,jam,scone\n1,1,0,0\n1,0,1,0\n2,1,1,1\n3,1,0,0\n4,0,1,1\n", "x.csv", {}),
        (
            "Bon;tea;jam;scone\n1;1,5;1;0\n2;0,5;1;1\n3;2;0;0\n4;0;3;1\n",
            "x.csv",
            {"layout": "onehot", "basket": "Bon"},
        ),
        ("Ware1;Ware2;Ware3\ntea;jam;\ntea;jam;scone\ntea;;\nscone;jam;\n", "x.csv", {}),
        (
            "Order,Product\n-----,----\n1,tea\n1,jam\n2,tea\n2,jam\n2,scone\n"
            "3,tea\nNULL,cake\n4,scone\n4,jam\n",
            "x.csv",
            {},
        ),
        ("items\ntea,jam\ntea,jam,scone\ntea\nscone,jam\n", "x.csv", {}),
        (
            "id,cart\n1,tea|jam\n2,tea|jam|scone\n3,tea\n4,scone|jam\n",
            "x.csv",
            {"item": "cart", "item_separator": "|"},
        ),
        (
            """id,cart\n1,"['tea', 'jam']"\n2,"['tea', 'jam', 'scone']"\n"""
            """3,['tea']\n4,"{scone,jam}"\n""",
            "x.csv",
            {"item": "cart", "item_separator": ","},
        ),
        (
            "1,tea\n1,jam\n2,tea\n2,jam\n2,scone\n3,tea\n4,scone\n4,jam\n",
            "x.csv",
            {"layout": "long"},
        ),
        (
            "tea,1\njam,1\ntea,2\njam,2\nscone,2\ntea,3\nscone,4\njam,4\n",
            "x.csv",
            {"header": False, "basket": "column_2", "item": "column_1"},
        ),
        ("who,tea,jam,scone\nann,2,1,\nbob,1,3,0.5\ncy,1,0,-1\ndi,0,1,12\n", "x.csv", {}),
        (
            "day,tea,jam,scone\nmon,yes,yes,no\nmon,Yes,YES,yes\ntue,yes,no,no\ntue,no,yes,yes\n",
            "x.csv",
            {"columns": ["tea", "jam", "scone"]},
        ),
        (
            "Order,Product\n1,tea\n1,jam\n2,tea\nOrder,Product\n2,jam\n2 "
            ",scone\n3,tea\n4,scone\n4,jam\nTotal,\n",
            "x.csv",
            {},
        ),
    ],
)
def test_other_shapes(file, content, name, options):
    assert baskets_of(bk.load(file(content, name), **options)) == TEA_ROOM


@pytest.mark.parametrize(
    "content",
    [
        "Beleg,Ware\n1,tea\n1,jam\n2,tea\n",
        "1,tea\n1,jam\n2,tea\n3,jam\n",
        "1,2\n1,3\n2,2\n2,1\n",
        "1 20\n1 30\n2 20\n",
        "ann,tea,2024-01-01\nann,jam,2024-01-01\nbob,tea,2024-01-02\n",
        "Pedido,Producto,Nota\n1,leche\n1,pan,x\n2,leche\n",
        "1,leche\n1,pan,x\n2,leche\n",
        "1,0,1\n0,1,1\n1,1,0\n",
        "Invoice,StockCode,Description\n1,A,tea\n1,B,jam\n",
    ],
)
def test_a_table_is_never_mined_as_baskets(file, content):
    with pytest.raises(bk.DataError, match=r"column.*basket=.*layout='baskets'"):
        bk.load(file(content))


@pytest.mark.parametrize(
    ("content", "name", "options", "message"),
    [
        (gzip.compress(b"tea,jam\n" * 999, mtime=0)[:-12], "x.csv.gz", {}, "x.csv.gz is cut short"),
        (
            gzip.compress(b"tea,jam\n", mtime=0)[:-8] + bytes(8),
            "x.csv.gz",
            {},
            "x.csv.gz is a damaged gzip",
        ),
        (bytes(range(256)), "x.csv", {}, "x.csv is not UTF-8 text. It is binary"),
        ("tea,jam\n".encode("utf-16-le"), "x.csv", {}, "x.csv is full of NUL"),
        ('tea,jam\n\ntea,"jam\ntea\n', "x.csv", {}, "x.csv, line 3: .* quote that is never closed"),
        ('tea,"jam\ntea,"scone"\n', "x.csv", {}, "x.csv, line 1: .* quote"),
        ("Order,Product\n1,tea\n1,salt, coarse\n", "x.csv", ORDER, "line 3: there are 3 cells"),
        ("\n \n", "x.csv", {}, "x.csv is empty"),
        ("whole milk\nbrown bread\n", "x.csv", {}, "separator='space'"),
        ("a,b;c\nd;e,f,g;h\n", "x.csv", {}, "not clear what separates"),
        ("Order,Products\n1,tea\n", "x.csv", ORDER, "no column 'Product'. Did you mean 'Products'"),
        (
            "Order,Product,product \n1,a,b\n",
            "x.csv",
            {"basket": "order", "item": "PRODUCT"},
            "several columns",
        ),
        ("Order,Product\n1,tea\n", "x.csv", {"item": "Product"}, "needs basket="),
        ("tea,jam\n1,0\n1,maybe\n", "x.csv", {"layout": "onehot"}, "line 3, column 'jam': 'maybe'"),
    ],
)
def test_errors_name_the_cause(file, content, name, options, message):
    with pytest.raises(bk.BasketryError, match=message):
        bk.load(file(content, name), **options)


@pytest.mark.parametrize("true,false", [("1", "0"), ("True", "False"), ("x", "")])
def test_one_hot_columns_named_by_numbers(file, true, false):
    data = bk.load(file(f"Order,101,102\n1,{true},{false}\n2,{true},{true}\n3,{false},{true}\n"))
    assert baskets_of(data) == [{"101"}, {"101", "102"}, {"102"}]


@pytest.mark.parametrize(
    "content",
    [
        "a,b\na,b\n",
        "a,b,c\nd,e\nd\n",
        "a,b\nb,c\na,c\n",
        "i0,i1,i2\ni3,i4\n",
        "1,2\n3\n1,2,3\n",
        "a,x,y\nb,x\n",
        "all,a\nall,b\nall,c\n",
    ],
)
def test_tiny_basket_files(file, content):
    assert baskets_of(bk.load(file(content))) == [set(line.split(",")) for line in content.split()]


def test_several_files_and_patterns(file, tmp_path):
    file("Order,Product\n1,tea\n1,jam\n2,tea\n", "a.csv")
    file(gzip.compress(b"product;order\njam;2\nscone;2\ntea;3\nscone;4\njam;4\n"), "b.csv.gz")
    assert baskets_of(bk.load(tmp_path / "*.csv*", **ORDER)) == TEA_ROOM
    assert baskets_of(bk.load([str(tmp_path / "a.csv"), tmp_path / "*"], **ORDER)) == TEA_ROOM
    with pytest.raises(bk.DataError, match="Some of the files"):
        bk.load([tmp_path / "a.csv", FILES / "ragged.csv"])


def test_many_blocks(file, monkeypatch):
    monkeypatch.setattr(text_files, "_FIRST_BLOCK", 100)
    monkeypatch.setattr(text_files, "_BLOCK", 300)
    monkeypatch.setattr(memory_guard, "_LARGEST_BATCH", 1000)
    lines = [f'an order with a long id {at % 70},"item\n{at % 11}",a name' for at in range(700)]
    data = bk.load(file("\r\n".join(["Order,Product,Name", *lines])), label="Name", **ORDER)
    assert baskets_of(data) == [
        {f"item\n{at % 11}" for at in range(first, 700, 70)} for first in range(70)
    ]
    with pytest.raises(bk.DataError, match="line 1,402"):
        bk.load(file("\r\n".join(["Order,Product,Name", *lines, "1,2,3,4"])), **ORDER)


@pytest.mark.parametrize(
    ("name", "options", "baskets"),
    [
        (
            "Groceries_dataset.csv",
            {"basket": ["Member_number", "Date"], "item": "itemDescription"},
            14_963,
        ),
        (
            "online_retail.csv.gz",
            {"basket": "InvoiceNo", "item": "StockCode", "where": "Quantity > 0"},
            20_728,
        ),
        ("superstore.xlsx", {"basket": "Order ID", "item": "Product ID", "sheet": "orders"}, 5_009),
        ("supermarket.arff.gz", {}, 4_627),
        ("BreadBasket_DMS.csv", {"exclude": "NONE"}, 9_531),
    ],
)
def test_public_files(name, options, baskets):
    assert len(bk.load(public(name), **options)) == baskets


def test_groceries_in_two_layouts():
    """The two files spell a few names differently."""
    ragged, flags = (bk.load(public(name)) for name in ("groceries.csv", "groceries_onehot.csv.gz"))
    assert list(map(len, baskets_of(ragged))) == list(map(len, baskets_of(flags)))
    counts = [
        bk.itemsets(data, min_count=5).to_polars("count").sort("count") for data in (ragged, flags)
    ]
    assert counts[0].equals(counts[1])


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("shuffled", [False, True])
def test_baskets_are_the_same_however_the_work_is_shared(file, monkeypatch, threads, shuffled):
    monkeypatch.setattr(memory_guard, "_LARGEST_BATCH", 2000)
    monkeypatch.setattr(lists, "_BLOCK_CELLS", 50)
    dice, items = random.Random(threads), ["tea", " tea", "jam", "", 'a ""long"" pan']
    lines = [(at // 4, dice.choice(items)) for at in range(3000)]
    if shuffled:
        dice.shuffle(lines)
    expected = defaultdict(set)
    for order, item in lines:
        expected[order] |= {item.strip().replace('""', '"')} - {""}
    written = "".join(f'{order},"{item}"\n' for order, item in lines)
    data = bk.load(file("Order,Product\n" + written), threads=threads, **ORDER)
    assert baskets_of(data) == [basket for basket in expected.values() if basket]
    counts = Counter(item for basket in expected.values() for item in basket)
    assert dict(zip(data.items, data.item_counts, strict=True)) == counts
