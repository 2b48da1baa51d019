"""Opens pages in a browser, and checks what a reader would see."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import Error, sync_playwright

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
FIREFOX = shutil.which("firefox-esr")

_DRAWN = """() => [...document.querySelectorAll(".plot, .plotly-graph-div")]
    .every((plot) => plot.querySelector(".main-svg") && plot.layout && plot.on)"""

_ROWS = """(rows) => rows.map((row) => [...row.querySelectorAll("td")].map((cell) =>
    cell.matches(".side") ? [...cell.querySelectorAll("a")].map((a) => a.textContent)
    : cell.textContent))"""

_FAULTS = """() => {
  const faults = [];
  const page = document.documentElement;
  if (page.scrollWidth > page.clientWidth) faults.push("the page scrolls sideways");
  for (const plot of document.querySelectorAll(".js-plotly-plot")) {
    const frame = plot.querySelector(".main-svg").getBoundingClientRect();
    const texts = [...plot.querySelectorAll("svg text")]
      .filter((text) => text.textContent && !text.closest(".hoverlayer"))
      .map((text) => {
        const box = text.parentNode.querySelector(":scope > rect.bg");
        const seen = box && getComputedStyle(box).fillOpacity > 0 ? box : text;
        return [text.textContent, seen.getBoundingClientRect()];
      });
    texts.forEach(([text, a], at) => {
      if (a.left < frame.left - 1 || a.right > frame.right + 1
          || a.top < frame.top - 1 || a.bottom > frame.bottom + 1) faults.push(`cut off: ${text}`);
      for (const [other, b] of texts.slice(0, at)) {
        if (Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
            && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1) {
          faults.push(`overlap: ${text} | ${other}`);
        }
      }
    });
  }
  return faults;
}"""


@contextmanager
def chromium(**options):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, **options)


@contextmanager
def firefox(**options):
    """The system's own, through WebDriver BiDi. A newer Playwright may ask more than it knows."""
    with sync_playwright() as playwright:
        try:
            browser = playwright.firefox.launch(
                channel="moz-firefox", executable_path=FIREFOX, **options
            )
            browser.new_page().close()
        except Error as error:
            pytest.skip(f"this Playwright cannot drive this Firefox: {error.message}")
        yield browser


@contextmanager
def opened(browser, path, width=1200, height=900, **options):
    """The page, once its plots are drawn. It must raise no error and ask for no other file."""
    page = browser.new_page(viewport={"width": width, "height": height}, **options)
    page.set_default_timeout(60_000)
    complaints, requests = [], []
    page.on(
        "console", lambda line: line.type in ("error", "warning") and complaints.append(line.text)
    )
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    wait_for_plots(page)
    yield page
    page.close()
    assert complaints == []
    files = {url.partition("#")[0] for url in requests if not url.startswith(("data:", "blob:"))}
    assert files <= {path.as_uri()}


def wait_for_plots(page):
    page.wait_for_function(_DRAWN)


def rows(page):
    """The table's cells: a list of names for each side, and then texts."""
    return page.locator("tbody tr").evaluate_all(_ROWS)


def faults(page):
    """The labels that overlap another or cross their figure's edge."""
    return page.evaluate(_FAULTS)


def save_figures(figures, path):
    parts = [
        figure.to_html(full_html=False, include_plotlyjs=not at)
        for at, figure in enumerate(figures)
    ]
    path.write_text(
        f"<!doctype html><meta charset=utf-8><body style=margin:0>{''.join(parts)}", "utf-8"
    )
    return path
