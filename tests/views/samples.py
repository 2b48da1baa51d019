"""Baskets with awkward names, and ways to read a figure or a report."""

import html
import json
import re
from itertools import product

AWKWARD = [
    "</script><b>x",
    "<!--<script>",
    "12\" pan, 'deep'",
    "👩‍👩‍👧 family 🍺",
    "全脂牛奶和新鲜面包",
    "long " + "abcdefghi " * 19 + "tail.",
    "W" * 200,
    "$5 to $9 &amp; %{x} {{ 7 }}",
    "age=30..45",
    "gain>=7298",
]


def awkward_baskets():
    """Each name goes with the next one."""
    runs = product(range(len(AWKWARD)), [1, 2, 3])
    return [(AWKWARD * 2)[start : start + size] for start, size in runs] * 10


def plain(markup):
    """The lines that Plotly shows."""
    return [html.unescape(line) for line in markup.split("<br>")]


def subtitle(figure):
    return " ".join(plain(figure.layout.title.subtitle.text))


def embedded(path, name="table-data"):
    return json.loads(
        re.search(f'<script id="{name}"[^>]*>(.*?)</script>', path.read_text("utf-8"))[1]
    )


def prose(path):
    """A report's text, without its scripts."""
    body = path.read_text("utf-8").partition("<body>")[2].partition("<script")[0]
    return " ".join(html.unescape(re.sub("<[^>]*>", "", body)).split())
