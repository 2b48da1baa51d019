"""Makes docs/images/report.png from the example orders: `python -m tests.views.screenshot`."""

import base64
import tempfile
from pathlib import Path

import basketry as bk
from tests.pages import ROOT, lay_out_examples
from tests.views.browsing import chromium, opened

WIDTH, HEIGHT = 680, 680


def main(folder):
    lay_out_examples(folder)
    orders = folder / "examples/synthetic_orders.csv"
    data = bk.load(orders, basket="Order", item="Product", where="Quantity > 0")
    bk.report(bk.discover(data), path := folder / "report.html", data=data, title="A made-up shop")
    with chromium() as browser:
        with opened(browser, path, WIDTH, HEIGHT) as page:
            views = [page.screenshot()]
            page.evaluate("document.querySelector('#network').scrollIntoView()")
            views.append(page.screenshot())
        sheet = browser.new_page()
        images = (f"<img src=data:image/png;base64,{base64.b64encode(v).decode()}>" for v in views)
        style = "display: flex; gap: 1px; padding: 1px; width: max-content; background: #b8c2cc"
        sheet.set_content(f'<div style="{style}">{"".join(images)}</div>')
        sheet.locator("div").screenshot(path=ROOT / "docs/images/report.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
