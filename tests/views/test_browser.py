import polars as pl
import pytest

import basketry as bk
from basketry import plot
from tests.support import TEA_ROOM, public, random_baskets
from tests.views.browsing import CHROMIUM, chromium, faults, opened, save_figures
from tests.views.samples import AWKWARD, awkward_baskets

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")

_ROWS = """(rows) => rows.map((row) => [...row.querySelectorAll("td")].map((cell) =>
    cell.matches(".side") ? [...cell.querySelectorAll("a")].map((a) => a.textContent)
    : cell.textContent))"""

_TOOLTIPS = """() => [...document.querySelectorAll(".js-plotly-plot")].map((plot) =>
  plot.data.flatMap((trace, curveNumber) => !trace.hovertext ? []
    : trace.hovertext.flatMap((text, at) =>
        Array.isArray(text) ? text.flatMap((cell, x) => cell ? [[at, x]] : []) : [at])
      .slice(0, 40).map((pointNumber) => {
        const [yval, xval] = Array.isArray(pointNumber) ? pointNumber : [];
        Plotly.Fx.hover(plot, xval >= 0 ? {xval, yval} : [{curveNumber, pointNumber}], "xy");
        const shown = plot.querySelector(".hoverlayer").textContent;
        Plotly.Fx.unhover(plot);
        return shown;
      })).join("\\n"))"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def path(tmp_path):
    return tmp_path / "page.html"


def rows(page):
    return page.locator("tbody tr").evaluate_all(_ROWS)


def every_figure(data, rules, items, width):
    return [
        plot.item_frequencies(data),
        plot.itemset_counts(data),
        plot.scatter(rules, top=300),
        plot.matrix(rules, width=width),
        plot.network(rules, width=width),
        plot.rule_lattice(data, items, min_confidence=0.5, width=width),
        plot.itemset_lattice(data, min_support=0.01, width=width),
    ]


def test_search_sort_filter_and_click(browser, path):
    baskets = [[f"Café {item}x" for item in basket] for basket in random_baskets(1, 300, 20, 4)]
    rules = bk.rules(baskets, min_count=6)
    bk.report(rules, path)
    item = rules.sort("leverage")[0].consequent[0]
    left, right = (pl.col(side).list.contains(item) for side in ("antecedent", "consequent"))

    def matches(*conditions):
        return f"{len(rules.filter(*conditions)):,} of {len(rules):,} rules"

    with opened(browser, path) as page:
        assert len(rows(page)) == 25
        page.get_by_role("button", name="Lift", exact=True).click()
        lifts = sorted((f"{rule.lift:.2f}" for rule in rules), key=float, reverse=True)
        assert [row[5] for row in rows(page)] == lifts[:25]
        page.get_by_role("button", name="Next").click()
        assert [row[5] for row in rows(page)] == lifts[25:50]
        page.locator("th[data-column=lift]").click()
        assert [row[5] for row in rows(page)] == lifts[::-1][:25]

        page.get_by_label("Search").fill(f"CAFE {item.split()[1]}")
        words = (
            pl.col(side).list.join(" ").str.contains(item.split()[1])
            for side in ("antecedent", "consequent")
        )
        assert page.get_by_role("status").inner_text() == matches(pl.any_horizontal(words))
        page.get_by_label("Search").fill("nothing")
        assert rows(page) == []
        page.get_by_role("button", name="Clear filters").click()

        page.locator("#item").select_option(label=item)
        page.get_by_text("Filter by measure").click()
        page.get_by_label("Least Confidence").fill("50")
        page.get_by_label("Most Baskets").fill("12")
        wanted = left | right, pl.col("confidence") >= 0.5, pl.col("count") <= 12
        assert page.get_by_role("status").inner_text() == matches(*wanted)

        page.locator("#findings").get_by_text(item, exact=True).first.click()
        assert page.locator("dialog h2").inner_text() == item
        for side, condition in (("consequent", right), ("antecedent", left)):
            own = rules.filter(condition).sort("leverage", "confidence")
            section = page.locator(f"dialog [data-side={side}]")
            first = section.locator("li").first.locator("a").all_inner_texts()
            assert first == own[0].antecedent + own[0].consequent
            assert f"6 of {len(own)} rules" in section.inner_text()
        section.get_by_role("button").click()
        assert page.locator("dialog").is_hidden()
        assert page.get_by_role("status").inner_text() == matches(left)

        label = page.locator("#network .annotation-text").first
        label.scroll_into_view_if_needed()
        label.hover(force=True)
        page.wait_for_selector("#network .hovertext")
        label.click(force=True)
        page.wait_for_selector("dialog[open]")
        assert page.locator("dialog h2").inner_text() == label.text_content()


def assert_names_are_text(page, figures_with_tooltips):
    """Tooltips hold whole names. Wrapping them drops only spaces."""
    tooltips = [text.replace(" ", "") for text in page.evaluate(_TOOLTIPS)]
    for at in figures_with_tooltips:
        assert [name for name in AWKWARD if name.replace(" ", "") not in tooltips[at]] == []
    labels = [text.replace(" ", "") for text in page.locator("svg text").all_text_contents()]
    assert all(name.replace(" ", "") in labels for name in AWKWARD if len(name) < 30)
    assert faults(page) == []


@pytest.mark.parametrize("width", [340, 1200])
def test_awkward_names_in_the_report(browser, path, width):
    bk.report(bk.rules(awkward_baskets(), min_count=30, max_size=2), path, title=AWKWARD[0])
    with opened(browser, path, width) as page:
        assert page.title() == AWKWARD[0]
        assert {name for row in rows(page) for name in row[0]} == set(AWKWARD)
        assert set(page.locator("#groups a").all_text_contents()) == set(AWKWARD)
        assert set(page.locator("#item option").all_text_contents()) == {"Any", *AWKWARD}
        assert_names_are_text(page, [0, 2, 3] if width < 500 else range(4))
        page.get_by_label("Search").fill("</script>")
        page.locator("tbody").get_by_text(AWKWARD[0]).first.click()
        assert page.locator("dialog h2").inner_text() == AWKWARD[0]


@pytest.mark.parametrize("width", [340, 1000])
def test_awkward_names_in_every_figure(browser, path, width):
    baskets = awkward_baskets()
    rules = bk.rules(baskets, min_count=30, max_size=2)
    figures = every_figure(baskets, rules, AWKWARD[4:7], width)
    figures += [plot.itemset_lattice(baskets, AWKWARD[:4], min_count=9, width=width)]
    with opened(browser, save_figures(figures, path), width) as page:
        assert_names_are_text(page, [0, 2, 4])


def test_infinite_and_unknown_measures(browser, path):
    rules = bk.recount(bk.rules(TEA_ROOM, min_count=1), [["tea", "jam"], ["jam"], ["bun"]])
    bk.report(rules, path)
    with opened(browser, path) as page:
        page.get_by_role("button", name="Conviction").click()
        convictions = [row[-1] for row in rows(page)]
        assert convictions[0] == "∞" and convictions[-1] == "n/a"
        assert "nan" not in page.inner_text("main").lower()


def test_an_empty_report(browser, path):
    bk.report(bk.rules(TEA_ROOM, min_count=9), path)
    with opened(browser, path) as page:
        assert "Nothing is frequent" in page.inner_text("main")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("groceries.csv", {}),
        (
            "online_retail.csv.gz",
            {"basket": "InvoiceNo", "item": "StockCode", "label": "Description"},
        ),
    ],
)
def test_nothing_overlaps_on_public_data(browser, path, name, options):
    data = bk.load(public(name), **options)
    rules = bk.rules(data, min_support=0.005, min_confidence=0.3)
    items = bk.itemsets(data, min_support=0.005, min_size=4)[0].items
    for width in (360, 800):
        with opened(
            browser, save_figures(every_figure(data, rules, items, width), path), width
        ) as page:
            assert faults(page) == []
    bk.report(rules, path, data=data)
    for width in (360, 768, 1400):
        with opened(browser, path, width) as page:
            assert faults(page) == []
