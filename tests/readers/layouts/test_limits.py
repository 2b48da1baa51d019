"""Documents, web logs, events and hierarchies that are very large or very deep."""

import gzip
import os
from pathlib import Path

import pytest

import basketry as bk
from basketry.readers.layouts import documents
from tests.support import baskets_of, python

EVENTS = {"layout": "events", "window": 100, "horizon": 100}
COLUMNS = EVENTS | {"time": "at", "item": "event"}
REQUEST = '192.0.2.1 - - [01/Mar/2024:10:00:00 +0000] "GET /{} HTTP/1.1" 200 1\n'


def zipped(text, megabytes, start=""):
    block = gzip.compress((text * -(-(10**6) // len(text))).encode())
    return gzip.compress(start.encode()) + block * megabytes


@pytest.mark.parametrize(
    ("name", "text", "start", "options", "message"),
    [
        ("a.txt.gz", "<p>tea\n", "<html>", {"layout": "text"}, "a page of over 3.1 MB"),
        ("a.html.gz", "<p>tea\n", "", {"layout": "text"}, "a page of over 3.1 MB"),
        ("a.html.gz", "<p>\n", "", {"layout": "links", "encoding": "cp1252"}, "a page of over"),
        ("a.log.gz", REQUEST, "", {"layout": "weblog"}, "will not fit in 100.0 MB"),
        ("a.log.gz", REQUEST, "", EVENTS, "will not fit in 100.0 MB"),
        ("a.csv.gz", "1,A\n", "at,event\n", COLUMNS, "will not fit in 100.0 MB"),
    ],
)
def test_a_huge_file_is_refused_before_its_end(file, name, text, start, options, message):
    path = file(zipped(text, 100, start) + b"damaged", name)
    with pytest.raises(bk.TooLargeError, match=message):
        bk.load(path, max_memory="100MB", **options)


def test_text_with_no_space(file):
    path = file(zipped("tea,", 6), "a.txt.gz")
    assert baskets_of(bk.load(path, layout="text", max_memory="1GB")) == [{"tea"}]
    with pytest.raises(bk.TooLargeError, match="with no space or line break"):
        bk.load(path, layout="text", max_memory="100MB")


def test_folders_a_thousand_deep(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folders = [Path(*"d" * depth) for depth in range(1, 1100)]
    try:
        for folder in folders:
            folder.mkdir()
    except OSError:
        pytest.skip("needs long paths")
    (document := folders[-1] / "a.txt").write_text("tea")
    try:
        assert baskets_of(bk.load("d", layout="text")) == [{"tea"}]
    finally:  # Python 3.11 removes a tree by recursion.
        document.unlink()
        os.removedirs(folders[-1])


def test_the_pages_of_a_log_count_by_their_length(file):
    path = file("".join(REQUEST.format(f"{at}" + "x" * 4000) for at in range(2000)), "a.log")
    with pytest.raises(bk.TooLargeError, match="will not fit"):
        bk.load(path, layout="weblog", max_memory="10MB")


@pytest.mark.parametrize("layout", ["text", "links"])
def test_terms_and_links_count_by_their_length(file, layout):
    for page in range(200):
        words = (f"{page}x{at}{'x' * 1000}" for at in range(20))
        path = file("".join(f"<a href={word}>{word} " for word in words), f"{page}.html")
    with pytest.raises(bk.TooLargeError, match="will not fit"):
        bk.load(path.parent, layout=layout, max_memory="10MB")


def test_a_long_document_is_read_in_pieces(file, monkeypatch):
    sizes, terms = [], documents.terms

    def watched(texts, stop_words):
        sizes.append(texts.str.len_bytes().sum())
        return terms(texts, stop_words)

    monkeypatch.setattr(documents, "terms", watched)
    paths = [
        file("milk", "a.txt"),
        file(zipped("tea jam ", 12, "scone "), "b.txt.gz"),
        file("tea", "c.txt"),
    ]
    data = bk.load(paths, layout="text", max_memory="100MB")
    assert baskets_of(data) == [{"milk"}, {"scone", "tea", "jam"}, {"tea"}]
    assert data.notes == ("Read 3 files of plain text.",)
    assert max(sizes) < 3 << 20


def test_tags_that_are_left_open(file):
    """With a tree of elements, some of these would take hours, deaf to Ctrl-C."""
    size = 200_000
    bodies = [tag * size for tag in ("<div>", "<ul><li>", "<table><td>", "<svg>", "<a ", "<", "&")]
    bodies.append("".join(f"<p><b id={at}>" for at in range(size // 10)) + "<p>x" * size)
    bodies.append("<p " + " ".join(f"a{at}" for at in range(size)))
    bodies += [tag * size + "</i>" * size for tag in ("<div>", "<svg>", "<svg><desc><b>")]
    bodies += [tag * size for tag in ("<script/>", "<title ><br></title>")]
    pages = [f"{body}><a href=jam>tea" for body in bodies]
    pages += [
        "<a href=jam>tea" + tag * size for tag in ("<!--", "<script>", "<template>", "<a b='")
    ]
    folder = [file(page, f"{at}.html") for at, page in enumerate(pages)][-1].parent
    script = f"""import basketry as bk
for layout, item in ("text", "tea"), ("links", "jam"):
    print(bk.load({str(folder)!r}, layout=layout).count([[item]]))"""
    assert python("-c", script).stdout.split() == ["[18]", "[18]"]


def test_a_long_base_is_not_repeated_past_the_budget(file):
    links = "".join(f"<a href={at}>" for at in range(2000))
    path = file(f"<base href=/{'x' * 100_000}/>{links}", "a.html")
    with pytest.raises(bk.TooLargeError, match="are too long"):
        bk.load(path, layout="links", max_memory="100MB")


def test_windows_keep_to_max_memory(file):
    path = file("at,event\n" + "".join(f"{at},e{at % 500}\n" for at in range(20_000)))
    assert len(bk.load(path, **COLUMNS, max_memory="100MB")) == 19_900
    with pytest.raises(bk.TooLargeError, match="would hold 3,975,050 items in all"):
        bk.load(path, **COLUMNS, max_memory="50MB")


def test_a_hierarchy_may_be_a_hundred_levels_deep(file):
    def chain(levels):
        return {f"n{at}": f"n{at + 1}" for at in range(levels)}

    assert len(bk.load([["n0"]], hierarchy=chain(100)).items) == 101
    nested = ["n0"]
    for at in range(2000):
        nested = {f"c{at}": nested}
    columns = file("".join(",".join(f"{row}{at}" for at in range(102)) + "\n" for row in "hnm"))
    for hierarchy in chain(101), nested, columns:
        with pytest.raises(bk.DataError, match="over 100 levels deep"):
            bk.load([["n0"]], hierarchy=hierarchy)


def test_a_hierarchy_keeps_to_max_memory(file):
    baskets = file("n0,n1\nn0\n")
    long = file(zipped("n0,tea\n", 100, "item,parent\n") + b"damaged", "long.csv.gz")
    wide = {f"n{at}": f"n{at + 1}" for at in range(90)} | {f"m{at}": "n0" for at in range(10_000)}
    for hierarchy in long, wide:
        with pytest.raises(bk.TooLargeError, match="hierarchy will not fit in 100"):
            bk.load(baskets, layout="baskets", hierarchy=hierarchy, max_memory="100MB")
