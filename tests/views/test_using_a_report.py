"""The jobs that a reader does in a report. The tests share pages, since opening one is slow."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import basketry as bk
from tests.support import public
from tests.views.browsing import (
    CHROMIUM,
    FIREFOX,
    chromium,
    faults,
    firefox,
    opened,
    rows,
    wait_for_plots,
)
from tests.views.samples import NEW_RESULTS, table_with_gaps

HUB = "LUNCH BAG RED"
BAGS = [f"LUNCH BAG {kind}" for kind in ("SUKI", "PINK", "SKULL", "CARS", "OWLS", "PEARS", "DOTS")]
LIKE_VALUES = ["=1+1", "007", "3-4", "MAR1", "1E5", "TRUE", "@home", "5 May", "-5%", "#N/A"]
PLAIN = ['12" cake pan, deep', "SET OF 3 TINS", "Café crème", "LUNCH BOX", "JUMBO BAG"]
NAMES = [HUB, *BAGS, *LIKE_VALUES, *PLAIN, "soda"]
KEYS = {name: f"{at:04}" for at, name in enumerate(NAMES)}

_FIRST_AT_HEIGHT = """(marks, y) => marks.map((mark) => mark.getBoundingClientRect())
    .findIndex(({top, bottom}) => top < y && y < bottom)"""


def orders():
    """Each bag draws the commoner red one, and the others come in pairs. Soda goes with nothing."""
    dice, others = np.random.default_rng(1), [*LIKE_VALUES, *PLAIN]
    for _ in range(4000):
        basket = {name for name in NAMES if dice.random() < (0.3 if name == "soda" else 0.02)}
        if dice.random() < 0.3:
            basket |= {HUB, dice.choice(BAGS).item()}
        else:
            at = dice.integers(len(others))
            basket |= {others[at], others[at - dice.integers(1, 3)]}
        yield basket


ORDERS = list(orders())


def holding(*names):
    return sum(basket >= {*names} for basket in ORDERS)


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(
    scope="module", params=[(chromium, CHROMIUM), (firefox, FIREFOX)], ids=["chromium", "firefox"]
)
def browser(request, downloads):
    start, program = request.param
    if not program:
        pytest.skip(f"there is no {start.__name__} on PATH")
    with start(downloads_path=downloads) as browser:
        yield browser


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """The rules, with a column of a user's own, and their report."""
    lines = [(at, KEYS[name], name) for at, basket in enumerate(ORDERS) for name in sorted(basket)]
    frame = pl.DataFrame(lines, ["order", "code", "name"], orient="row")
    data = bk.load(frame, basket="order", item="code", label="name")
    rules = bk.discover(data, max_size=2)
    notes = pl.Series("My note", ["=A1" if at % 2 else "keep" for at in range(len(rules))])
    rules = replace(rules, annotations={notes.name: notes})
    bk.report(rules, path := tmp_path_factory.mktemp("shop") / "shop.html", data=data)
    return rules, path


@pytest.fixture(scope="module")
def desktop(browser, shop):
    with opened(browser, shop[1]) as page:
        yield page


@pytest.fixture
def page(desktop):
    desktop.evaluate("choose(new URLSearchParams())")
    return desktop


def field(page, name):
    return page.locator(f"[name='{name}']")


def status(page):
    return page.inner_text(".status p")


def column(page, name):
    at = page.locator(f"th[data-column='{name}']").evaluate("(heading) => heading.cellIndex")
    return [row[at] for row in rows(page)]


def open_item(page, name):
    field(page, "with").select_option(label=name)
    page.locator("tbody").get_by_text(name, exact=True).first.click()


def listed(page, side):
    """The panel's rows, each as its items, its count, and the count of its left side."""
    found = []
    for row in page.locator(f"dialog [data-side={side}] li").all():
        counts = re.match(r"(\d+) of (\d+)", row.locator(".aside").inner_text().replace(",", ""))
        found.append((*row.locator(".item").all_text_contents(), *map(int, counts.groups())))
    return found


def panel_items(page):
    return page.locator("dialog[open] #about-row .item").all_text_contents()


def go_back(page, condition):
    page.evaluate("history.back()")
    page.wait_for_function(f"() => {condition}")


def test_a_pair_shows_from_either_item(page, shop):
    assert all(rule.antecedent_labels != [HUB] for rule in shop[0])
    ranked = [rule.antecedent_labels[0] for rule in shop[0] if rule.consequent_labels == [HUB]]
    assert sorted(ranked) == sorted(BAGS)
    open_item(page, HUB)
    assert listed(page, "antecedent") == [
        (HUB, bag, holding(HUB, bag), holding(HUB)) for bag in ranked[:6]
    ]
    assert listed(page, "consequent") == [
        (bag, HUB, holding(HUB, bag), holding(bag)) for bag in ranked[:6]
    ]
    section = page.locator("dialog [data-side=antecedent]")
    assert "Showing 6 of 7 rules." in section.inner_text()

    section.get_by_role("button").click()
    assert page.locator("dialog").is_hidden()
    assert status(page) == f"7 of {len(shop[0])} rules, with {HUB} on the left"
    assert [row[:2] for row in rows(page)] == [[[HUB], [bag]] for bag in ranked]
    shares = [f"{holding(HUB, bag) / holding(HUB):.1%}" for bag in ranked]
    assert column(page, "confidence") == shares


def test_search_matches_within_one_item(page):
    field(page, "search").fill("box jumbo")  # They are in one rule, but not in one item.
    assert "No rule here has an item like “box jumbo”" in page.inner_text("#no-match")
    assert page.locator("table").is_hidden()
    field(page, "search").fill("box, jumbo")
    assert [row[:2] for row in rows(page)] == [[["LUNCH BOX"], ["JUMBO BAG"]]]
    field(page, "search").fill("lunch bag")
    assert {name for row in rows(page) for name in row[0] + row[1]} == {HUB, *BAGS}
    field(page, "search").fill("CREME cafe")
    assert {row[0][0] for row in rows(page)} == {"Café crème"}


def test_no_match_says_why(page):
    field(page, "search").fill("soda")
    assert f"soda is in {holding('soda'):,} of 4,000 baskets" in page.inner_text("#no-match")
    assert "but in no rule" in page.inner_text("#no-match")
    field(page, "search").fill("suki, jumbo")
    assert "No rule has “suki” and “jumbo”" in page.inner_text("#no-match")
    page.get_by_role("button", name="Clear filters").click()
    assert len(rows(page)) == 25 and page.locator("#no-match").is_hidden()


def test_a_measure_sorts_the_best_first(page, shop):
    lifts = [f"{rule.lift:.2f}" for rule in shop[0].sort("lift")]
    page.locator("th[data-column=lift]").click()
    assert column(page, "lift") == lifts[:25]
    page.get_by_role("button", name="Next").click()
    assert column(page, "lift") == lifts[25:50]
    page.locator("th[data-column=lift]").click()
    assert column(page, "lift") == lifts[::-1][:25]
    for name, descending in ("count", True), ("p_value", False):
        field(page, "order").select_option(name)
        best = shop[0].sort(name, descending=descending)[0]
        assert column(page, "count")[0] == str(best.count)


def test_limits_and_own_columns_narrow_the_table(page, shop):
    field(page, "is.My note").select_option("keep")
    page.evaluate("document.querySelector('#filters details').open = true")
    page.get_by_label("Least Confidence").fill("20")
    page.get_by_label("Most Baskets").fill("120")
    wanted = pl.col("My note") == "keep", pl.col("confidence") >= 0.2, pl.col("count") <= 120
    assert column(page, "My note") == ["keep"] * len(shop[0].filter(*wanted)) != []
    assert "baskets at most 120 and confidence at least 20% and my note “keep”" in status(page)


def test_the_words_are_plain(page):
    text = page.inner_text("body")
    assert not re.search(r"\de-\d|Error rate|over expectation|alpha", text)
    assert "Almost certainly real: luck alone would do this less than once in a billion" in text


def pasted(page):
    page.evaluate("document.body.append(document.createElement('textarea'))")
    page.locator("textarea").press("Control+v")
    return page.locator("textarea").evaluate("(box) => (box.remove(), box.value)")


def downloaded(page, folder):
    """Playwright does not tell of Firefox's downloads, so this watches their folder."""
    before = {*folder.iterdir()}
    page.get_by_role("button", name="Download CSV").click()
    for _ in range(600):
        page.wait_for_timeout(100)
        for file in {*folder.iterdir()} - before:
            if file.suffix in ("", ".csv") and (text := file.read_text("utf-8-sig")):
                return text
    pytest.fail("nothing was downloaded")


def test_rows_are_taken_away_with_their_text_as_text(page, shop, downloads):
    saved = list(csv.DictReader(io.StringIO(downloaded(page, downloads))))
    assert len(saved) == len(shop[0]) > 25
    for line, rule in zip(saved, shop[0], strict=True):
        (name,) = rule.antecedent_labels
        assert line["If a basket has"] == ("'" if name in LIKE_VALUES else "") + name
        assert line["If a basket has (codes)"] == f"'{KEYS[name]}"
        assert line["My note"] in ("keep", "'=A1")
        assert int(line["Baskets"]) == rule.count
        assert float(line["Confidence"]) == pytest.approx(rule.confidence)

    page.get_by_role("button", name="Copy rows").click()
    assert list(csv.DictReader(io.StringIO(pasted(page)), delimiter="\t")) == saved
    field(page, "search").fill("suki")
    page.get_by_role("button", name="Copy rows").click()
    assert len(pasted(page).splitlines()) == 2


def test_a_print_has_all_matching_rows_and_names_the_filter(page, shop):
    field(page, "search").fill("0")  # Every code has one.
    page.evaluate("() => { window.print = () => dispatchEvent(new Event('beforeprint')); }")
    page.get_by_role("button", name="Print").click()
    assert len(rows(page)) == len(shop[0])
    if page.context.browser.browser_type.name == "chromium":  # Firefox cannot pose as a printer.
        page.emulate_media(media="print")
        assert "rules, with “0”" in page.inner_text("main")
        assert page.locator("#findings").is_hidden() and field(page, "search").is_hidden()
        page.emulate_media(media="screen")
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert len(rows(page)) == 25 and page.locator("#findings").is_visible()


def test_the_address_reopens_the_filters_and_the_item(page):
    field(page, "search").fill("lunch bag")
    field(page, "order").select_option("lift")
    page.get_by_role("link", name="Terms").click()
    page.get_by_role("button", name="Copy link").click()
    assert pasted(page).endswith("#search=lunch+bag&order=lift")
    open_item(page, HUB)
    before = rows(page)
    page.reload()
    wait_for_plots(page)
    assert page.inner_text("dialog[open] h2") == HUB and rows(page) == before
    assert field(page, "search").input_value() == "lunch bag"
    page.evaluate("location.hash = 'item=none&row=x&order=__proto__&with=%E0'")
    page.wait_for_selector("#no-match")


def test_back_returns_to_the_item_before_and_then_closes(page):
    open_item(page, HUB)
    page.locator("dialog").get_by_text(BAGS[0]).first.click()
    assert page.inner_text("dialog h2") == BAGS[0]
    go_back(page, f"document.querySelector('dialog[open] h2').textContent == '{HUB}'")
    go_back(page, "!document.querySelector('dialog').open")
    assert HUB in status(page)
    open_item(page, HUB)
    page.keyboard.press("Escape")
    page.wait_for_function("() => !location.hash.includes('item=')")


def spot(mark, across=0.5, down=0.5):
    mark.evaluate("(mark) => scrollBy(0, mark.getBoundingClientRect().top - innerHeight / 4)")
    box = mark.evaluate("(mark) => mark.getBoundingClientRect().toJSON()")
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def marks_open_their_rules_and_items(page, press, rules):
    def opens(mark, *where):
        press(*spot(mark, *where))
        page.wait_for_selector("dialog[open]")
        shown = page.inner_text("dialog h2"), panel_items(page), page.inner_text("dialog")
        close = page.locator("#close").bounding_box()
        press(close["x"] + 9, close["y"] + 9)
        page.wait_for_selector("dialog", state="hidden")
        return shown

    box = page.locator("#network .annotation").first
    for corner in (0.04, 0.1), (0.96, 0.9):
        assert opens(box, *corner)[0].replace(" ", "") == box.text_content().replace(" ", "")
    dot = page.locator("#network .trace:nth-child(3) .point").first
    assert opens(dot)[1] == rules[0].antecedent_labels + rules[0].consequent_labels
    highest = rules.sort("lift")[0]
    dot = page.locator("#scatter .point").last
    assert opens(dot)[1] == highest.antecedent_labels + highest.consequent_labels
    # The red bag's row of the matrix has only pairs that are read from it.
    label = page.locator("#matrix .ytick").filter(has_text=re.compile(r"LUNCH BAG ?RED"))
    cells = page.locator("#matrix .textpoint")
    cell = cells.nth(cells.evaluate_all(_FIRST_AT_HEIGHT, spot(label)[1]))
    left, right = opens(cell)[1]
    assert left == HUB and right in BAGS
    assert "It is in no rule" in opens(page.locator("#items .annotation", has_text="soda"))[2]


def test_a_click_in_a_plot_opens_a_rule_or_an_item(page, shop):
    def click(x, y):
        """Plotly clicks what it last found under the pointer, and looks only every 50 ms."""
        page.mouse.move(x, y)
        page.evaluate("() => new Promise((done) => setTimeout(done, 120))")
        page.mouse.click(x, y)

    marks_open_their_rules_and_items(page, click, shop[0])


def test_a_zoomed_scatter_keeps_its_numbers(page):
    area, ticks = page.locator("#scatter .nsewdrag"), page.locator("#scatter .xtick")
    before = ticks.all_text_contents()
    start, end = spot(area, 0.4, 0.3), spot(area, 0.47, 0.5)
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()
    page.wait_for_function("() => !document.querySelector('#scatter .plot').layout.xaxis.autorange")
    after = ticks.all_text_contents()
    assert after != before and len({*after}) >= 2 and all(text.endswith("%") for text in after)
    assert page.locator("#scatter .ytick").count() >= 2
    page.evaluate(
        "() => { Plotly.relayout(document.querySelector('#scatter .plot'),"
        " {'xaxis.autorange': true, 'yaxis.autorange': true}); }"
    )


def test_a_phone_scrolls_by_swipes_and_opens_by_taps(browser, shop):
    if browser.browser_type.name != "chromium":
        pytest.skip("only Chromium poses as a touch screen")
    with opened(browser, shop[1], 390, 664, has_touch=True, is_mobile=True) as page:
        assert faults(page) == []
        marks_open_their_rules_and_items(page, page.touchscreen.tap, shop[0])
        screen = page.context.new_cdp_session(page)
        for name in "network", "matrix", "scatter":
            x, y = spot(page.locator(f"#{name} .nsewdrag"))
            top = page.evaluate("scrollY")
            for kind, rise in ("Start", 0), ("Move", 40), ("Move", 80), ("Move", 120):
                touch = {"type": f"touch{kind}", "touchPoints": [{"x": x, "y": y - rise}]}
                screen.send("Input.dispatchTouchEvent", touch)
            screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
            page.wait_for_function(f"() => scrollY > {top} + 50")
            assert page.locator("dialog").is_hidden()
        open_item(page, HUB)
        assert page.locator("dialog").evaluate(
            "(panel) => (panel.scrollTop = 1e4, panel.scrollTop)"
        )
        assert 0 < page.locator("#close").bounding_box()["y"] < 50


def test_an_empty_report_says_what_to_try(browser, tmp_path):
    bk.report(bk.rules(ORDERS, min_support=0.9), path := tmp_path / "page.html")
    with opened(browser, path, 390) as page:
        assert "Ask for less" in page.inner_text("#empty ul") and faults(page) == []


def test_a_table_with_gaps_has_one_base(browser, tmp_path):
    data = bk.load(table_with_gaps(), layout="table")
    bk.report(
        bk.rules(data, min_support=0.1, consequent="pay=high"),
        path := tmp_path / "a.html",
        data=data,
    )
    with opened(browser, path) as page:
        assert "All rows 50.0%" in " ".join(page.inner_text("#findings").split())
        for name, facts in ("pay=high", "In 20 of 40 rows (50.0%)."), ("job=vet", "In 20 of 40"):
            page.locator("#findings").get_by_text(name).first.click()
            assert facts in page.inner_text("#item-facts")
            page.get_by_role("button", name="Close").click()


@pytest.mark.parametrize("name", sorted(NEW_RESULTS.keys() - {"sequential_rules"}))
def test_each_kind_of_result_leads_somewhere(browser, tmp_path, name):
    make, question = NEW_RESULTS[name]
    bk.report(result := make(), path := tmp_path / "page.html")
    with opened(browser, path, 390) as page:
        assert page.inner_text("h1") == question and faults(page) == []
        assert len(rows(page)) == min(25, len(result))
        assert not re.search(r"undefined|NaN|n/a|[{}]", page.inner_text("main"))
        for label in page.locator("#own .annotation").all()[:1]:
            page.mouse.click(*spot(label))
            page.wait_for_selector("dialog[open] #about-row .item")
            page.get_by_role("button", name="Close").click()
        page.locator("#findings .item").first.click()
        assert not re.search(r"undefined|NaN|n/a|[{}]", page.inner_text("dialog"))
        section = page.locator("dialog section").first
        first = section.locator("li").first.locator(".item").all_text_contents()
        section.get_by_role("button").click()
        assert page.locator("tbody tr").first.locator(".item").all_text_contents() == first


def test_companions_equal_a_recount_from_the_raw_file(browser, tmp_path):
    source = public("online_retail.csv.gz")
    data = bk.load(
        source, basket="InvoiceNo", item="StockCode", label="Description", customer=False
    )
    rules = bk.discover(data, max_size=2, min_count=150)
    bk.report(rules, path := tmp_path / "page.html")
    pairs = rules.to_polars(["antecedent", "consequent"]).rows()
    names = dict(zip(data.table.keys, data.table.names, strict=True))

    lines = pl.read_csv(source, infer_schema=False).group_by("InvoiceNo", "StockCode")
    lines = lines.agg(pl.col("Quantity").cast(pl.Int64).sum()).filter(pl.col("Quantity") > 0)
    with opened(browser, path) as page:
        for key in "20725", "85123A", "22423", "47566", "21212":
            invoices = lines.filter(StockCode=key)["InvoiceNo"]
            counts = Counter(
                lines.filter(pl.col("InvoiceNo").is_in(invoices.implode()))["StockCode"]
            )
            companions = [a if b == key else b for (a,), (b,) in pairs if key in (a, b)]
            page.evaluate(f"choose(new URLSearchParams('item={key}'))")
            shown = listed(page, "antecedent")
            assert shown == [(names[key], names[c], counts[c], counts[key]) for c in companions[:6]]
            if key == "20725":  # LUNCH BAG RED RETROSPOT
                assert {655, 641, 606} <= {count for _, _, count, _ in shown}
