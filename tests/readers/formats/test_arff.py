"""ARFF as Weka defines it."""

import pytest

import basketry as bk
from tests.support import baskets_of

HEADER = "@relation r\n@attribute tea {0,1} % {a flag}\n@attribute jam\t{ '0' '1' }\n@data % Now\n"
BOTH, TEA = {"tea", "jam"}, {"tea"}


@pytest.mark.parametrize(
    "rows",
    [
        "1,0 % it's first, {3}\n  % A comment\n'1',\"1\"%second",
        "1 0\n1\t1\t\n",
        "1, 0,\r\n1 ,\t1\r\n",
        "{0 1} % first\n{ 0\t1 1,1 }",
    ],
)
@pytest.mark.parametrize("name", ["a.arff", "a.txt"])
def test_comments_and_separators(file, rows, name):
    assert baskets_of(bk.load(file(HEADER + rows, name))) == [TEA, BOTH]


@pytest.mark.parametrize(
    "rows", ["1,0,{3}\n1,1\n0,1,{0}", "1 0 { 3.0 } % c\n1,1,{1}", "{0 1}, {3}\n{0 1,1 1}\n{},{0}"]
)
def test_weights(file, rows):
    path = file(HEADER + rows, "a.arff")
    assert baskets_of(bk.load(path)) == [TEA, TEA, TEA, BOTH]
    table = bk.load(path, layout="table")
    assert (len(table), table.count([["jam=1"]])) == (4, [1])


@pytest.mark.parametrize("options", [{}, {"algorithm": "partition"}])
def test_weights_in_only_some_files(file, options):
    paths = [file(HEADER + rows, f"{at}.arff") for at, rows in enumerate(["1,1", "1,0,{5}", "0,1"])]
    found = bk.itemsets(paths, min_count=2, **options)
    assert {(*row.items, row.count, row.n) for row in found} == {("tea", 6, 7), ("jam", 2, 7)}


def test_quotes_and_escapes(file):
    values = [r"'5\% a\tb'", r'"it\'s {2}"', r"'a\\n, %'", r"C:\new", "'?'"]
    text = f"@attribute 'x%' {{{','.join(values)}}}\n@data\n" + "\n".join([*values, "?"])
    found = [
        " ".join(" ".join(basket).split()) for basket in baskets_of(bk.load(file(text, "a.arff")))
    ]
    assert found == ["x%=5% a b", "x%=it's {2}", "x%=a\\n, %", "x%=C:\\new", "x%=?", ""]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "1,0,{0.5}", "a weight is a whole number .* 0.5"),
        (HEADER + "{0 1, 1 1", "not an attribute's number"),
        ("@attribute a {green tea,jam}\n@data\ngreen tea", "needs quotes"),
        ("@attribute green tea {t}\n@data\nt", "needs quotes"),
        ("@attribute b relational\n@attribute c {t}\n@end b\n@data\n't'", "'b' is relational"),
    ],
)
def test_what_is_refused(file, text, message):
    with pytest.raises(bk.DataError, match=message):
        bk.load(file(text, "a.arff"))


def test_a_table_of_too_many_copies(file):
    with pytest.raises(bk.TooLargeError, match="read whole"):
        bk.load(file(HEADER + "1,0,{1e12}", "a.arff"), layout="table")
