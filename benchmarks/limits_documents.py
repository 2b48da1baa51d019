"""The cases of the suite `limits` for documents, links, web logs, events and hierarchies."""

import gzip
from functools import partial

import numpy as np
import polars as pl

from benchmarks.limits import Case

_TEXT, _LINKS, _WEBLOG = ({"layout": layout} for layout in ("text", "links", "weblog"))
_EVENTS = {"layout": "events", "window": "1m", "horizon": "1m"}
_COLUMNS = _EVENTS | {"time": "time", "item": "event", "per": "host"}
_MEGABYTE = 10**6


def _repeated(text, path, megabytes, start=""):
    """A gzip file may be any number of gzip files in a row, so a huge one is quick to write."""
    block = gzip.compress((text * -(-_MEGABYTE // len(text))).encode())
    path.write_bytes(gzip.compress(start.encode()) + block * megabytes)


def _numbered(text, path, size, end=""):
    path.write_text("".join(text.format(at) for at in range(size)) + end * size)


def _names(prefix, kinds, size):
    numbers = np.random.default_rng(kinds).integers(0, kinds, size)
    return prefix + pl.Series(numbers).cast(pl.String)


def _prose(path, words):
    _names("word", 20_000, words).to_frame().write_csv(path)


def _site(path, pages):
    path.mkdir()
    for page in range(pages):
        links = (f'<li><a href="{(page + at) % pages}.html">word{at}</a>' for at in range(50))
        (path / f"{page}.html").write_text("".join(links))


def _times(size):
    return pl.Series(1_700_000_000_000 + 1000 * np.arange(size)).cast(pl.Datetime("ms"))


def _requests(size):
    time = _times(size).dt.strftime("%d/%b/%Y:%H:%M:%S +0000")
    client, page = _names("192.0.2.", 250, size), _names("/page", 1000, size)
    return (client + " - - [" + time + '] "GET ' + page + ' HTTP/1.1" 200 1\n').str.join().item()


def _events(size, kinds=20, hosts=10):
    columns = {"event": _names("event", kinds, size), "host": _names("host", hosts, size)}
    return pl.DataFrame({"time": _times(size), **columns})


def _long_log(path, megabytes):
    _repeated(_requests(14_000), path, megabytes)


def _many_events(path, megabytes):
    _repeated(_events(26_000).write_csv(include_header=False), path, megabytes, "time,event,host\n")


def _hierarchy(write, path, size):
    write(path, size)
    baskets = path.with_name("baskets.csv")
    baskets.write_text("p0,p1\np1,p2,p3\n")
    return {"source": baskets, "layout": "baskets", "hierarchy": path}


def _tree(path, size, levels=2):
    items = pl.Series(np.arange(size))
    names = {
        f"level {at}": f"c{at}-" + (items // 10 ** min(at, 2)).cast(str)
        for at in range(1, levels + 1)
    }
    pl.DataFrame({"item": "p" + items.cast(str), **names}).write_csv(path)


def _chain(path, size):
    path.write_text("item,parent\n" + "".join(f"p{at},p{at + 1}\n" for at in range(size)))


def _deep(path, size):
    _chain(path, 90)
    path.write_text(path.read_text() + "".join(f"q{at},p0\n" for at in range(size)))


def _hierarchy_case(name, write, size, expect="linear", file="x.csv"):
    return Case(f"Hierarchy, {name}", file, partial(_hierarchy, write), size, {}, expect)


_AWKWARD_HTML = {
    "unclosed <div>s": partial(_numbered, "<div>w{}"),
    "unclosed <b>s before paragraphs": partial(_numbered, "<p><b id={}>", end="<p>x"),
    "stray end tags": partial(_numbered, "<div>w{}", end="</p>"),
    "attributes of one tag": partial(_numbered, "<a b{}=c "),
    "unclosed comments": partial(_numbered, "<!-- {}"),
}
CASES = [
    Case("Text, one file", "x.txt", _prose, 500_000, _TEXT),
    Case("Text, a site", "site", _site, 500, _TEXT),
    Case("Links, a site", "site", _site, 300, _LINKS),
    *(
        Case(f"Text, {name}", "x.html", write, 50_000, _TEXT)
        for name, write in _AWKWARD_HTML.items()
    ),
    Case(
        "Web log",
        "x.log",
        lambda path, size: path.write_text(_requests(size)) and None,
        200_000,
        _WEBLOG,
    ),
    Case("Events", "x.csv", lambda path, size: _events(size).write_csv(path), 200_000, _COLUMNS),
    Case(
        "Events, steps",
        "x.csv",
        lambda path, size: _events(size).write_csv(path),
        150_000,
        _COLUMNS | {"step": "10s"},
    ),
    _hierarchy_case("three columns", _tree, 50_000),
    Case(
        "Text, 30,000 unclosed <div>s", "x.html", partial(_numbered, "<div>"), 30_000, _TEXT, "read"
    ),
    Case("Text, 2 GB with no space", "x.txt.gz", partial(_repeated, "a,"), 2000, _TEXT, "refused"),
    Case(
        "Text, a page of 2 GB", "x.html.gz", partial(_repeated, "<p>tea\n"), 2000, _TEXT, "refused"
    ),
    Case(
        "Links, a page of 2 GB",
        "x.html.gz",
        partial(_repeated, "<a href=x>"),
        2000,
        _LINKS,
        "refused",
    ),
    Case("Web log, 2 GB", "x.log.gz", _long_log, 2000, _WEBLOG, "refused"),
    Case("Events, 2 GB", "x.csv.gz", _many_events, 2000, _COLUMNS, "refused"),
    Case("Events, a web log of 2 GB", "x.log.gz", _long_log, 2000, _EVENTS, "refused"),
    Case(
        "Events, full windows",
        "x.csv",
        lambda path, size: _events(size, 5000, 1).write_csv(path),
        200_000,
        _COLUMNS | {"window": "1h"},
        "refused",
    ),
    _hierarchy_case(
        "2 GB", partial(_repeated, "p0,tea\n", start="item,parent\n"), 2000, "refused", "x.csv.gz"
    ),
    _hierarchy_case("30,000 deep", _chain, 30_000, "refused"),
    _hierarchy_case("1,000 levels", partial(_tree, levels=1000), 1000, "refused"),
    _hierarchy_case("20 million ancestors", _deep, 220_000, "refused"),
]
