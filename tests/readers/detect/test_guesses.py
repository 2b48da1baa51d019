"""A guess must survive the data, and the advice that replaces it must work."""

import shlex

import pandas as pd
import polars as pl
import pytest

import basketry as bk
from tests.support import baskets_of, public, python


def advised(source, cause, **options):
    """The baskets, when they are loaded as the error says."""
    with pytest.raises(bk.DataError, match=cause) as caught:
        bk.load(source, **options)
    assert caught.value.advice
    return baskets_of(bk.load(source, **options, **caught.value.advice))


@pytest.mark.parametrize("witness", ["Date", "Store", "till_no", "CustomerID"])
@pytest.mark.parametrize("kind", ["csv", "parquet", "frame"])
def test_receipt_numbers_that_start_again_late_in_a_file(tmp_path, witness, kind):
    rows = [
        (f"2024-01-0{day}", receipt, item)
        for day in (1, 2)
        for receipt in range(1500)
        for item in ("tea", f"cake {day}")
    ]
    source = frame = pl.DataFrame(rows, [witness, "Receipt", "Product"], orient="row")
    if kind != "frame":
        getattr(frame, f"write_{kind}")(source := tmp_path / f"till.{kind}")
    assert len(advised(source, "does not tell the baskets apart")) == 3000
    assert len(bk.load(source, basket="Receipt")) == 1500


def test_receipt_numbers_that_start_again_in_each_file(file):
    text = "Date,Receipt,Product\n{0},1,tea\n{0},1,jam\n{0},2,tea\n"
    paths = [file(text.format(day), f"{day}.csv") for day in ("2024-01-01", "2024-01-02")]
    assert len(advised(paths, "Date")) == 4
    with pytest.raises(bk.DataError, match="does not tell"):
        bk.itemsets(paths, min_count=1, algorithm="partition")


def test_lines_of_one_basket_may_differ_in_their_time(file):
    text = "Order,Date,Product\n1,2024-01-01 10:00,tea\n1,2024-01-01 10:02,jam\n"
    assert baskets_of(bk.load(file(text))) == [{"tea", "jam"}]


def test_rounded_ids_are_refused(file):
    path = file("Order,Product\n" + "7,tea\n" * 2000 + "4.20001E+13,tea\n4.20001E+13,jam\n")
    with pytest.raises(bk.DataError, match=r"4\.20001E\+13"):
        bk.load(path)
    assert len(bk.load(path, basket="Order")) == 2


@pytest.mark.parametrize("step", [1, 10])
def test_a_line_counter_is_no_item(file, step):
    rows = [(7, 1, "tea"), (7, 2, "jam"), (8, 1, "jam"), (8, 2, "bun"), (9, 1, "tea")]
    path = file("Order,Item,What\n" + "".join(f"{a},{b * step},{c}\n" for a, b, c in rows))
    assert advised(path, "not clear") == [{"tea", "jam"}, {"jam", "bun"}, {"tea"}]


def test_ids_that_repeat_only_in_later_rows(file):
    rows = "".join(f"{order},1,0\n" for order in range(3000)) + "5,0,1\n"
    baskets = advised(file("Order,tea,jam\n" + rows), "later rows share")
    assert (len(baskets), baskets[5]) == (3000, {"tea", "jam"})


def test_quantities_are_never_dropped_as_ids():
    data = bk.load(pd.DataFrame({"a": [3, 5, 1], "b": [2, 0, 7]}), layout="onehot")
    assert baskets_of(data) == [{"a", "b"}, {"a"}, {"a", "b"}]


def test_exclude_names_any_column_of_a_onehot_table(file):
    path = file("tea,jam,clerk\n1,0,Jo\n1,1,Al\n")
    assert baskets_of(bk.load(path, layout="onehot", exclude="clerk")) == [{"tea"}, {"tea", "jam"}]


def test_an_id_on_first_lines_only(file):
    path = file("Order,Product\n1,tea\n,jam\n,bun\n2,tea\n,bun\n")
    assert advised(path, "have no Order") == [{"tea", "jam", "bun"}, {"tea", "bun"}]
    assert baskets_of(bk.load(path, where='"Order" IS NOT NULL')) == [{"tea"}, {"tea"}]


def test_a_condition_on_first_lines_only(file):
    path = file("Order,Paid,Product\n1,yes,tea\n1,,jam\n2,no,tea\n2,,bun\n3,,jam\n4,yes,bun\n")
    assert advised(path, "first line", where="Paid = 'yes'") == [{"tea", "jam"}, {"bun"}]


def test_filling_down_goes_on_between_batches(file):
    path = file("Order,Product\n" + "".join(f"{n},a\n" + ",b\n,c\n" * 9 for n in range(30_000)))
    assert bk.load(path, fill_down="Order").item_counts.tolist() == [30_000] * 3


@pytest.mark.parametrize(
    ("baskets", "cause"),
    [
        ([["tea,jam"], ["tea,bun"], ["jam"], ["tea"]], "joined by ','"),
        ([["tea jam"], ["tea bun"], ["jam"], ["tea"], ["bun"]], "joined by ' '"),
        ([["tea", "jam\nbun,tea\njam,tea"], ["tea"]], "other lines"),
        ([[f"T{n}", "tea", "jam"] for n in range(20)], "first cell"),
        ([["item1", "item2"], *[["tea", "jam"]] * 5], "header"),
        ([*[["tea", "jam"]] * 5, ["(5 rows)"]], "footer"),
    ],
)
def test_lists_must_be_plausible_unless_told(baskets, cause):
    with pytest.raises(bk.DataError, match=cause):
        bk.load(baskets)
    assert baskets_of(bk.load(baskets, layout="baskets")) == list(map(set, baskets))


@pytest.mark.parametrize(
    "text",
    [
        "green tea,jam\ngreen\u00a0tea\ngreen  tea,jam\n",
        "green tea\uff0cjam\ngreen\u3000tea\ngreen tea\uff0cjam\n",
        "green tea,jam\ngreen tea\ngreen tea,jam\n(3 rows)\n",
        '"","V1","V2"\n"1","green tea","jam"\n"2","green tea",""\n"3","green tea","jam"\n',
        "0,1\ngreen tea,jam\ngreen tea,\ngreen tea,jam\n",
    ],
)
def test_basket_files_as_programs_save_them(file, text):
    both = {"green tea", "jam"}
    assert baskets_of(bk.load(file(text))) == [both, {"green tea"}, both]


def test_a_final_point_zero_makes_no_other_item_or_basket(file):
    data = bk.load(file("Order,Product\n1,101\n1.0,102\n2,101.0\n2,v2.0\n2,3.0\n"))
    assert baskets_of(data) == [{"101", "102"}, {"101", "v2.0", "3.0"}]


@pytest.mark.parametrize("twin", ["Tea", "tea.", "\uff54ea"])
def test_names_that_look_alike_are_reported(twin):
    assert " / ".join(sorted(["tea", twin])) in bk.load([["tea", "jam"], [twin, "jam"]]).notes[0]


def test_other_encodings_are_listed_by_language(file):
    with pytest.raises(bk.DataError, match=r"'gb18030'.*Chinese"):
        bk.load(file("茶,糖\n".encode("gb18030")))


def test_the_command_offers_one_that_works(file):
    path = file("Date,Receipt,Product\nMon,1,tea\nMon,1,jam\nTue,1,tea\n", "my till.csv")
    failed = python("-m", "basketry", "inspect", path)
    name, *words = shlex.split(failed.stderr.partition("Try: ")[2])
    assert name == "basketry"
    assert python("-m", name, *words).stdout.startswith("2 baskets")


def test_the_advice_for_online_retail_has_its_labels():
    with pytest.raises(bk.DataError) as caught:
        bk.load(public("online_retail.csv.gz"))
    expected = {"basket": "InvoiceNo", "item": "StockCode", "label": "Description"}
    assert caught.value.advice == expected


def test_a_first_column_that_counts_up_is_asked_about(file):
    path = file("Bon,tea,jam\n1,2,0\n2,1,1\n3,0,3\n4,1,0\n")
    assert advised(path, "number the rows", layout="onehot") == [
        {"tea"},
        {"tea", "jam"},
        {"jam"},
        {"tea"},
    ]


def test_joined_items_beside_row_numbers(file):
    path = file('"","goods"\n"1","tea,jam"\n"2","tea"\n"3","bun,jam"\n')
    assert advised(path, "hold a basket") == [{"tea", "jam"}, {"tea"}, {"bun", "jam"}]


def test_an_id_of_two_columns_on_first_lines_only(file):
    path = file("Till,No,Product\nA,1,tea\n,,jam\nB,1,tea\n,,bun\n")
    baskets = advised(path, "no Till or No", basket=["Till", "No"], item="Product")
    assert baskets == [{"tea", "jam"}, {"tea", "bun"}]


@pytest.mark.parametrize(
    "text",
    [
        "```csv\nkind,kg\na,1\nb,2\na,3\nb,4\n```\n",
        "kind,kg\n,[kg]\na,1\nb,2\na,3\nb,4\n4 rows selected.,\n",
        "kind,kg\n,-\na,1\nb,2\na,3\nb,4\n",
        "kind,kg\na,\uff11\nb,2\na,\uff13\uff0e\uff10\nb,4\n",
    ],
)
def test_tables_as_people_save_them(file, text):
    clean = bk.load(file("kind,kg\na,1\nb,2\na,3\nb,4\n", "clean.csv"), layout="table")
    assert baskets_of(bk.load(file(text), layout="table")) == baskets_of(clean)


def test_a_last_line_of_data_is_no_footer(file):
    assert len(bk.load(file("Order,Product\n1,tea\n1,jam\n2,records\n"))) == 2


@pytest.mark.parametrize("receipts", [20, 100_000])
def test_a_long_file_is_judged_by_a_share_of_its_ids(receipts):
    line = pl.int_range(400_000)
    lines = pl.select(Receipt=line // 2 % receipts, Product=line % 7, Store=line // 200_000)
    with pytest.raises(bk.DataError, match="Store"):
        bk.load(lines)
    assert len(bk.load(lines.with_columns(Store=pl.col("Receipt") % 3))) == receipts


@pytest.mark.parametrize("as_frame", [False, True])
def test_receipts_that_start_again_with_a_time_on_each_line(file, as_frame):
    rows = (
        f"2024-03-0{day} 10:00:0{at},1,{item}\n" for day in (1, 2) for at, item in enumerate("ab")
    )
    path = file("Timestamp,Receipt,Product\n" + "".join(rows))
    source = pl.read_csv(path, try_parse_dates=True) if as_frame else path
    assert advised(source, "DATE") == [{"a", "b"}] * 2


def test_a_condition_on_the_first_lines_of_some_orders(file):
    rows = (f"{n},{'SAVE' if n % 9 == 0 else ''},tea\n{n},,jam\n" for n in range(90))
    path = file("Order,Code,Product\n" + "".join(rows))
    assert advised(path, "first line", where="Code = 'SAVE'") == [{"tea", "jam"}] * 10


def test_a_condition_and_an_id_on_first_lines(file):
    path = file("Order,Paid,Product\n1,yes,tea\n,,jam\n2,no,tea\n,,bun\n3,yes,bun\n,,Total\n")
    assert advised(path, "first line", where="Paid = 'yes'") == [{"tea", "jam"}, {"bun"}]


@pytest.mark.parametrize(
    "text",
    [
        '"order","product"\n"1",1,"tea"\n"2",1,"jam"\n"3",2,"tea"\n"4",3,"jam"\n',
        "tea,jam,bun\n✓,✓,\n✓,,\n,✓,\n",
        "order,product\n1,['tea' 'jam']\n2,['tea']\n3,['jam']\n",
        """"('tea', 'jam')"\n"('tea',)"\n"('jam',)"\n""",
        "Order,Product,Billed Qty (pcs)\n1,tea,1\n1,jam,2 EA\n2,tea,1\n2,jam,-1 EA\n3,jam,1\n",
    ],
)
def test_more_ways_to_save_baskets(file, text):
    assert baskets_of(bk.load(file(text))) == [{"tea", "jam"}, {"tea"}, {"jam"}]


@pytest.mark.parametrize("cells", [["['a' 'b']", "['a']", "['b']"], ["a + b", "a", "b"]])
def test_whole_baskets_in_an_item_column(file, cells):
    path = file("order,product\n" + "".join(f"{n},{cell}\n" for n, cell in enumerate(cells)))
    assert advised(path, "Items such as", basket="order", item="product") == [
        {"a", "b"},
        {"a"},
        {"b"},
    ]


def test_pairs_of_an_id_and_an_item_are_no_baskets():
    with pytest.raises(bk.DataError, match="first cell"):
        bk.load([(f"o{n}", item) for n in range(5) for item in ("tea", "jam")])


def test_a_doubtful_column_of_quantities_is_named(file):
    notes = bk.load(file("Order,Product,Count,Country\n1,tea,1,FR\n1,jam,-1,FR\n")).notes
    assert notes[-1].endswith("quantity= names 'Count'.")


@pytest.mark.parametrize("spelled", [int, "B{:05}".format])
@pytest.mark.parametrize("lines", [3, 50])
def test_pairs_of_an_order_and_a_code_are_not_taken_for_baskets(spelled, lines):
    codes = [(order, (7 * order + line) % 90) for order in range(40) for line in range(lines)]
    pairs = [tuple(map(spelled, pair)) for pair in codes]
    with pytest.raises(bk.DataError, match="for order lines, make a frame"):
        bk.load(pairs)
    assert len(bk.load(pairs, layout="baskets")) == len(pairs)


def test_halves_of_years(file):
    days = ["2024-01-01", "2024-06-30", "2024-07-01", "2024-12-31"]
    path = file("Order,Product,Day\n" + "".join(f"{at},tea,{day}\n" for at, day in enumerate(days)))
    groups = bk.load(path, basket="Order", item="Product", time="Day", period="half").to_polars()
    assert groups["group"].to_list() == ["2024-H1", "2024-H1", "2024-H2", "2024-H2"]


def test_a_date_in_a_condition_is_written_year_first(file):
    path = file("Order,Product,Day\n1,tea,30.06.2024\n1,jam,30.06.2024\n")
    with pytest.raises(bk.OptionError, match="Write it as '2025-07-31'"):
        bk.load(path, basket="Order", item="Product", where="Day >= '01.07.2024'")


def test_periods_need_dates(file):
    with pytest.raises(bk.DataError, match="count of days"):
        bk.load(file("Order,Product,Day\n1,tea,45364\n1,jam,45364\n"), time="Day", period="month")


def test_a_scanned_file_is_not_written_over(file):
    path = file(text := "Order,Product\n1,tea\n1,jam\n")
    with pytest.raises(bk.BasketryError):
        bk.rules(pl.scan_csv(path), min_count=1).write(path)
    assert path.read_text() == text


@pytest.mark.parametrize(
    ("name", "form"),
    [("Sold on", "0{}/03/2024"), ("When", "2024-03-0{} 9:30"), ("Location", "L{}")],
)
def test_witnesses_under_other_names(file, name, form):
    def lines(place):
        rows = (f"{form.format(place(n))},{n // 2 % 3},{'ab'[n % 2]}\n" for n in range(12))
        return file(f"{name},Receipt,Product\n" + "".join(rows))

    assert advised(lines(lambda n: 1 + n // 6), name) == [{"a", "b"}] * 6
    assert len(bk.load(lines(lambda n: 1 + n % 2))) == 3  # It is a line's own.


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("".join(f"T{n}: tea, jam\n" for n in range(5)), "its number"),
        ("".join(f"{n} {n} 2 70 80\n" for n in range(5)), "its number"),
        ("Basket contents\n" + "tea,jam\njam,bun,tea\n" * 3, "header"),
        ("tea,jam\njam,bun,tea\n" * 3 + "Total,6\n", "footer"),
        ("tea/jam\ntea\njam\n", "joined by '/'"),
    ],
)
def test_files_must_be_plausible(file, text, cause):
    with pytest.raises(bk.DataError, match=cause):
        bk.load(file(text))


def test_a_total_is_no_order(file):
    assert baskets_of(bk.load(file("Order,Product\n1,tea\n1,jam\nTotal,2\n"))) == [{"tea", "jam"}]
