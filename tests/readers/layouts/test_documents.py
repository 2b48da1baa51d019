import gzip
import html
import os
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import basketry as bk
from basketry.readers.layouts import documents
from tests.support import baskets_of, needs_posix

MANUAL = Path("/usr/share/doc/python3.11/html")
needs_manual = pytest.mark.skipif(not MANUAL.is_dir(), reason="needs Debian's python3-doc")


@pytest.fixture
def site(tmp_path):
    """Writes files into a folder, and returns the folder."""

    def write(files):
        for name, content in files.items():
            path = tmp_path / "site" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "site"

    return write


def read(source, layout="text", **options):
    data = bk.load(source, layout=layout, **options)
    return dict(zip(data.ids, baskets_of(data), strict=True))


def links(*targets):
    return "".join(f'<a href="{html.escape(target)}">link</a>' for target in targets)


WORDS = ["Tea", "JAM", "scone", "the", "And", "crème", "чай", "x", "42", "utf8", "max_size"]


@settings(max_examples=40)
@given(
    texts=st.lists(st.lists(st.sampled_from(WORDS), max_size=8), min_size=3, max_size=3),
    gap=st.sampled_from([" ", ", ", "\r\n", " & ", "-", "\xa0"]),
    tag=st.sampled_from(["p", "li", "div", "h1", "a"]),
    batch=st.sampled_from([5, 1000]),
)
def test_terms_equal_the_definition(site, texts, gap, tag, batch):
    files, expected = {}, {}
    for number, words in enumerate(texts):
        files[f"{number}.txt"] = gap.join(words)
        files[f"{number}.html"] = "".join(f"<{tag}><b>{w[0]}</b>{w[1:]}</{tag}>" for w in words)
        terms = {word.lower() for word in words} - {"the", "and", "x", "42"}
        expected |= {f"{number}.txt": terms, f"{number}.html": terms}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(documents, "_BATCH_LETTERS", batch)
        assert read(site(files)) == expected


def test_markup_is_no_text(site):
    page = """<!doctype html><title>Menu</title><style>p { color: red }</style>
        <script>if (a < b) write("<p>hidden</p>")</script><!-- remark -->
        <p class="lead" title="a > tip">caf&eacute;<br>tea&amp;jam<p>sco&shy;ne
        <table><tr><td>milk<td>sugar</table><template>later</template><noscript>enable</noscript>"""
    terms = {"menu", "café", "tea", "jam", "scone", "milk", "sugar"}
    folder = site({"a.html": page, "saved.txt": page, "frames.htm": "<frameset></frameset>"})
    assert read(folder) == {"a.html": terms, "frames.htm": set(), "saved.txt": terms}


def test_what_a_term_is(site):
    text = "Don’t O'Clock baker's _ﬁne_ cafe\u0301 3.14 [menu](https://example.com/page) हिन्दी"
    assert read(site({"a.md": text}))["a.md"] == {
        "o'clock",
        "baker",
        "fine",
        "café",
        "menu",
        "हिन्दी",
    }


def test_terminal_colours_are_no_text(site):
    assert read(site({"a.txt": "\x1b[1;31mtea\x1b[0m\x1b[K jam"})) == {"a.txt": {"tea", "jam"}}


def test_stop_words_replace_the_usual_ones(site):
    folder = site({"a.txt": "the tea und der jam"})
    assert read(folder, stop_words=["Der", "und"])["a.txt"] == {"the", "tea", "jam"}
    assert read(folder, stop_words="der, und")["a.txt"] == {"the", "tea", "jam"}
    assert len(read(folder, stop_words=[])["a.txt"]) == 5
    assert read(folder, stop_words="english") == read(folder)
    assert read(folder, stop_words=["English", "der", "und"])["a.txt"] == {"tea", "jam"}


@pytest.mark.parametrize(("layout", "item"), [("text", "term"), ("links", "link")])
def test_an_empty_document_counts_and_is_reported(site, layout, item):
    data = bk.load(site({"a.html": "", "b.html": links("a.html")}), layout=layout)
    assert len(data) == 2
    assert f"Kept 1 document with no {item}." in data.notes


def test_encodings(site):
    folder = site(
        {
            "declared.html": '<meta charset="iso-8859-1">café'.encode("latin-1"),
            "marked.html": "café".encode("utf-16"),
            "marked.txt": "\ufeffcafé",
            "zipped.html.gz": gzip.compress("<p>café".encode()),
        }
    )
    assert list(read(folder).values()) == [{"café"}] * 4
    for name in "old.html", "old.txt":
        for word, encoding in ("café", "cp1252"), ("tea", "utf-16-le"):
            path = site({name: word.encode(encoding)}) / name
            assert read(path, encoding=encoding) == {name: {word}}
            with pytest.raises(bk.BasketryError, match=f"{name} is.*encoding="):
                read(path)


@pytest.mark.parametrize(
    ("page", "terms"),
    [
        ("<meta charset=latin1>œuf".encode("cp1252"), "œuf"),
        ('<meta http-equiv=content-type content="charset=KOI8-R">чай'.encode("koi8-r"), "чай"),
        ("<meta charset=iso-2022-kr>tea", "tea"),
        ('<title/><script src="a.js" />tea<svg><style>no</style><title>jam</title>', "tea jam"),
        ("<template><div>no</template>tea</p>jam</html>milk", "tea jam milk"),
        *[(f"<meta charset={label}>thé", "thé") for label in ("utf-16", "rot13", "idna", "nope")],
        ("<!-- <meta charset=koi8-r> -->thé", "thé"),
        ("tea<!-->jam <!-- a > no --!> milk<!-- no", "teajam milk"),
        ("<?xml no?>tea < jam <3 milk</ no><p title='no", "tea jam milk"),
        ("<SCRIPT>no</scripts>no</Script >tea<style>no", "tea"),
        ("<svg><style/>tea</svg><textarea><b>jam&amp;milk</textarea>", "tea jam milk"),
        ("<template><template>no</template>no</template>te<b title='>'>a", "tea"),
        ("<b>&</b>copy &#116;ea &#x6a;am &#" + "0" * 5000 + "109;ilk", "copy tea jam milk"),
        ("caf&eacute; " * 200_000, "café"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_odd_markup(site, page, terms):
    assert read(site({"a.html": page}))["a.html"] == set(terms.split())


@pytest.mark.parametrize(
    "page",
    [
        "<meta charset=utf-8>café au lait".encode("cp1252"),
        "<p>чай и кофе".encode("cp1251") * 50,
        "<p>これは日本語のページです。".encode("shift_jis") * 50,
        "<p>这是一个中文网页。".encode("gbk") * 50,
        bytes(range(1, 256)) * 50,
    ],
    ids=range(5),
)
def test_an_encoding_is_not_guessed(site, page):
    with pytest.raises(bk.DataError, match="declares no other encoding"):
        read(site({"a.html": page}))


def test_odd_links(site):
    page = """<a title="href=no" data-href=no HREF = 'http://e.example/?a&amp;b&copy=1' href=no>
        <template><a href=no></template><noscript><a href=b&#46;html></noscript><a href="no"""
    assert read(site({"a.html": page}), "links") == {
        "a.html": {"http://e.example/?a&b&copy=1", "b.html"}
    }


def test_which_files_are_read(site, monkeypatch):
    folder = site({"A.TXT": "tea", "sub/b.rst": "jam", "c.eml": "milk", ".git/d.txt": "no"})
    assert read(folder) == {"A.TXT": {"tea"}, "sub/b.rst": {"jam"}}
    assert "Skipped 1 file of another kind." in bk.load(folder, layout="text").notes
    assert list(read([folder / "c.eml", folder, folder / "sub"])) == ["A.TXT", "c.eml", "sub/b.rst"]
    monkeypatch.chdir(folder)
    assert read("**/*.rst") == {"sub/b.rst": {"jam"}}
    assert read(".") == read(folder)


@needs_posix
@pytest.mark.parametrize("pattern", ["", "**/*.html", "*"])
def test_nothing_outside_the_folder_is_read(site, pattern):
    outside = {"../private.html": links("secret"), "../away/b.html": links("secret")}
    folder = site({"z.html": links("../private.html"), **outside})
    (folder / "out.html").symlink_to(folder.parent / "private.html")
    (folder / "away").symlink_to(folder.parent / "away")
    (folder / "again.html").symlink_to(folder / "z.html")
    (folder / "broken.html").symlink_to(folder / "gone.html")
    os.mkfifo(folder / "pipe.html")
    assert read(folder / pattern, "links") == {"z.html": {"../private.html"}}
    notes = bk.load(folder / pattern, layout="links").notes
    assert "Skipped 2 symbolic links to outside the folder." in notes


@needs_posix
def test_a_folder_that_links_to_itself_or_is_a_link(site, tmp_path):
    folder = site({"a.txt": "tea"})
    (folder / "loop").symlink_to(folder)
    (tmp_path / "shortcut").symlink_to(folder)
    assert read(folder) == read(tmp_path / "shortcut") == {"a.txt": {"tea"}}


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("b.html#part", "guide/b.html"),
        (" ./b.html?print=1\n", "guide/b.html"),
        ("/guide/b", "guide/b.html"),
        ("..\\guide\\b.html", "guide/b.html"),
        ("..", "index.html"),
        ("/", "index.html"),
        ("/../index.html", "index.html"),
        ("caf%C3%A9%20menu.pdf", "guide/café menu.pdf"),
        ("../../index.html", "../index.html"),
        ("HTTPS://ann:secret@Example.com:443#top", "https://example.com/"),
        ("//example.com/A?b=1&c=%c3%a9", "https://example.com/A?b=1&c=é"),
        *[(link, None) for link in ("", "#top", "a.html", "mailto:ann@example.com", "http://[")],
        *[(link, None) for link in ("javascript:go()", "file:///home/ann/a.html", "data:,tea")],
    ],
)
def test_a_target_has_one_name(site, link, target):
    folder = site({"index.html": "", "guide/a.html": links(link), "guide/b.html": ""})
    expected = {"guide/a.html": {target} - {None}, "guide/b.html": set(), "index.html": set()}
    assert read(folder, "links") == expected


@pytest.mark.parametrize(
    ("base", "target"),
    [
        ("..", "b.html"),
        ("/x/", "x/b.html"),
        ("http://example.com/x/", "http://example.com/x/b.html"),
    ],
)
def test_base_element(site, base, target):
    folder = site({"50% #1/a.html": f'<base href="{base}">{links("b.html")}'})
    assert read(folder, "links") == {"50% #1/a.html": {target}}


def test_sites_stay_apart_and_do_not_tell_where_they_are(site):
    page = links("/about", "about.html", "index.html", "../../../blog/", "https://example.com/")
    files = {f"{top}/s/index.html": page for top in ("ann/a", "bob/b")}
    folder = site({**files, "ann/a/s/about.html": "", "blog/index.html": "", "loose.html": ""})
    sources = [folder / "ann/a/s", folder / "bob/b/s/*.html", folder / "blog"]
    shared = {"blog/index.html", "https://example.com/"}
    assert read(sources, "links") == {
        "blog/index.html": set(),
        "s/about.html": set(),
        "s/index.html": {"s/about.html", *shared},
        "s (2)/index.html": {"s (2)/about", "s (2)/about.html", *shared},
    }
    assert read(sources).keys() == read(sources, "links").keys()
    names = read([folder / "loose.html", folder / "ann/a/s"], "links")
    assert list(names) == ["s/about.html", "s/index.html", "site/loose.html"]


def test_the_parts_of_one_site_are_that_site(site):
    folder = site({"index.html": links("/tea/a"), "tea/a.html": links("/"), "x/y/b.html": ""})
    for parts in folder.iterdir(), folder.rglob("*.html"):
        assert read(list(parts), "links") == read(folder, "links")


def test_only_links_are_links(site):
    page = """<link href="a.css"><img src="b.png"><!-- <a href="c.html"> --><a name="d"><a href>
        <script>'<a href="e.html">'</script><A HREF=f.html><map><area href='g.html'></map>"""
    folder = site({"a.html": page, "notes.txt": links("h.html")})
    assert read(folder, "links") == {"a.html": {"f.html", "g.html"}}


@pytest.mark.parametrize(
    ("layout", "options", "message"),
    [
        ("links", {}, "There is no document in.*html"),
        ("links", {"stop_words": ["a"]}, "stop_words= goes with layout='text'"),
        ("text", {"stop_words": [1]}, "the words themselves"),
        ("text", {"stop_words": "words.txt"}, "the words themselves"),
        ("text", {"stop_words": Path("words")}, "the words themselves"),
        ("text", {"stop_words": "german"}, "no list 'german'"),
        ("text", {"item": "Text"}, "item= does not apply to layout='text'"),
    ],
)
def test_refusals(site, layout, options, message):
    with pytest.raises(bk.BasketryError, match=message):
        read(site({"a.txt": "tea"}), layout, **options)


@pytest.mark.parametrize("source", [[], "", [["tea"]], 7])
def test_only_files_are_read(source):
    with pytest.raises(bk.BasketryError, match="takes a folder"):
        read(source)


@needs_manual
def test_terms_of_a_real_manual():
    data = bk.load(MANUAL, layout="text")
    assert len(data) > 500
    assert not {"the", "div", "nbsp", "viewport", "headerlink"} & set(
        baskets_of(data)[data.ids.index_of("library/os.html")]
    )
    rules = bk.rules(data, min_count=20, antecedent=["await"], consequent=["async"], max_size=2)
    assert rules.to_polars()["lift"].item() > 5


@needs_manual
def test_links_of_a_real_manual_equal_those_of_another_parser():
    class Anchors(HTMLParser):
        def handle_starttag(self, tag, attributes):
            if tag == "a" and "href" in dict(attributes):
                found.append(dict(attributes)["href"].strip())

    pages = read(MANUAL, "links")
    names = [name for name in pages if name.endswith(".html")][::20]
    assert len(names) > 20
    for name in names:
        found = []
        Anchors().feed((MANUAL / name).read_text("utf-8"))
        urls = [urlsplit(urljoin(f"http://manual.example/{name}", link)) for link in found]
        inner = {url.path[1:] for url in urls if url.netloc == "manual.example"} - {name}
        assert {target for target in pages[name] if "://" not in target} == inner
