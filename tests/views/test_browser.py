import pytest

import basketry as bk
from basketry import plot
from tests.support import TEA_ROOM, public
from tests.views.browsing import CHROMIUM, chromium, faults, opened, rows, save_figures
from tests.views.samples import AWKWARD, awkward_baskets

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")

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
        assert set(page.locator("[name=with] option").all_text_contents()) == {"Any", *AWKWARD}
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
