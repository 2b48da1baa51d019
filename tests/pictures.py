"""Draws the manual's pictures from the example orders: `python -m tests.pictures`."""

import base64
import tempfile
from pathlib import Path

import basketry as bk
from basketry import plot
from tests.pages import ROOT
from tests.views.browsing import chromium, opened, save_figures

IMAGES = ROOT / "docs/images"
SIDE = 680


def hundred_baskets(left, heading, share):
    """Ten rows of ten squares, of which this share are filled."""
    filled = round(100 * share)
    squares = "".join(
        f'<rect x="{left + at % 10 * 19}" y="{44 + at // 10 * 19}" width="16" height="16" '
        f'fill="{"#d55e00" if at < filled else "#dde3e9"}"/>'
        for at in range(100)
    )
    return (
        f'<text x="{left}" y="30" font-weight="bold">{heading}</text>{squares}'
        f'<text x="{left}" y="254">{share:.1%} hold candles</text>'
    )


def draw_lift(orders):
    rule = bk.explain(orders, "lantern => candles").rule
    usual = rule.consequent_count / rule.n
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" width="660" height="294" viewBox="0 0 660 294"',
        ' font-family="sans-serif" font-size="15" fill="#1c2733">',
        '<rect width="660" height="294" fill="white"/>',
        hundred_baskets(20, "All baskets", usual),
        hundred_baskets(450, "Baskets with a lantern", rule.confidence),
        '<text x="450" y="276">This is the confidence</text>',
        '<g text-anchor="middle">',
        f'<text x="328" y="124" font-size="20" font-weight="bold">× {rule.lift:.1f}</text>',
        '<path d="M235 138h186m-10 -7l10 7l-10 7" fill="none" stroke="#1c2733" stroke-width="2"/>',
        '<text x="328" y="164">This is the lift</text>',
        "</g></svg>\n",
    ]
    (IMAGES / "lift.svg").write_text("".join(parts), "utf-8")


def draw_network(browser, found, folder):
    path = save_figures([plot.network(found)], folder / "network.html")
    with opened(browser, path, 800) as page:
        page.locator(".main-svg").first.screenshot(path=IMAGES / "network.png")


def draw_report(browser, found, orders, folder):
    """Its top, beside its network."""
    bk.report(found, path := folder / "report.html", data=orders, title="What sells together")
    with opened(browser, path, SIDE, SIDE) as page:
        views = [page.screenshot()]
        page.evaluate("document.querySelector('#network').scrollIntoView()")
        views.append(page.screenshot())
    sheet = browser.new_page()
    images = (f"<img src=data:image/png;base64,{base64.b64encode(v).decode()}>" for v in views)
    style = "display: flex; gap: 1px; padding: 1px; width: max-content; background: #b8c2cc"
    sheet.set_content(f'<div style="{style}">{"".join(images)}</div>')
    sheet.locator("div").screenshot(path=IMAGES / "report.png")


if __name__ == "__main__":
    orders = bk.load(bk.examples.orders(), amount="Quantity * Price")
    found = bk.discover(orders, across="family")
    draw_lift(orders)
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        draw_network(browser, found, Path(folder))
        draw_report(browser, found, orders, Path(folder))
