"""Formats that are refused by name."""

import bz2
import gzip
import io
import lzma
import pickle
import tarfile
import zipfile

import numpy as np
import polars as pl
import pytest

import basketry as bk
from tests.support import TEA_ROOM, baskets_of

FRAME = pl.DataFrame({"a": [1]})


def written(write):
    write(file := io.BytesIO())
    return file.getvalue()


def zipped(file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("a.csv", "tea,jam")


@pytest.mark.parametrize(
    ("content", "name", "kind"),
    [
        ("tea\tjam\nd\td\n\t\n1\t\n1\t1\n", "a.tab", "Orange"),
        ("tea\tjam\nd\td\n\t\n1\t\n1\t1\n", "a.tsv", "Orange"),
        ("tea\tage\nno yes\tc\nclass\nno\t3\n", "a.tab", "Orange"),
        ("tea,age\r\n0 1,continuous\r\n,meta\r\n1,3\r\n", "a.csv", "Orange"),
        ("tea, jam=2\ntea\n", "a.basket", "Orange"),
        ("1 2 #SUP: 3\n", "a.txt", "result of SPMF"),
        ("+1 3:1 7:0.5\n-1 2:1 3:1\n", "a.txt", "LIBSVM"),
        (
            "%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2\n",
            "a.mtx",
            "Matrix Market",
        ),
        ('<?xml version="1.0"?>\n<a/>', "a.xml", "XML"),
        ("<!DOCTYPE html>\n<p>Not found", "a.csv", "web page"),
        ("version https://git-lfs.example/spec/v1\nsize 5\n", "a.csv", "Git LFS"),
        ("--\n-- PostgreSQL database dump\n--\n", "a.sql", "dump"),
        (',support,itemsets\n0,0.5,"frozenset({1})"\n', "a.csv", "mlxtend"),
        (written(zipped), "a.zip", "zip archive"),
        (bz2.compress(b"tea"), "a.csv.bz2", "bzip2"),
        (lzma.compress(b"tea"), "a.csv.xz", "xz"),
        (gzip.compress(tarfile.TarInfo("a.csv").tobuf()), "a.tar.gz", "tar archive"),
        (written(FRAME.write_parquet), "part-0", "Parquet"),
        (written(FRAME.write_ipc), "a.feather", "Feather"),
        (written(lambda file: np.save(file, [1])), "a.npy", "NumPy"),
        (pickle.dumps([["tea"]]), "a.pkl", "pickle"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 15 else "",
)
def test_a_format_is_named(file, content, name, kind):
    with pytest.raises(bk.DataError, match=f"{name} is .*{kind}"):
        bk.load(file(content, name))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("a\tb\nc\td\nc\n", "a.tsv"),
        ("tea,jam\ngreen tea,brown bread\n\ntea\n", "a.csv"),
        ("tea\tjam\ntea\tscone\njam\n", "a.tab"),
        ("tea, jam\ntea, scone\njam\n", "a.basket"),
    ],
)
def test_baskets_that_are_a_little_like_oranges(file, text, name):
    assert len(bk.load(file(text, name), layout="baskets")) == 3


@pytest.mark.parametrize("ending", ["csv", "csv.gz", "jsonl", "parquet", "xlsx"])
@pytest.mark.parametrize("verb", [bk.itemsets, bk.rules])
@pytest.mark.parametrize("rows", [1, 99])
def test_saved_results(tmp_path, ending, verb, rows):
    verb(TEA_ROOM, min_count=1).head(rows).write(path := tmp_path / f"a.{ending}")
    with pytest.raises(bk.DataError, match=f"saved {verb.__name__}.*read_{verb.__name__}"):
        bk.load(path)


def test_a_saved_result_is_mined_if_its_items_are_named(tmp_path):
    (found := bk.itemsets(TEA_ROOM, min_count=1)).write(path := tmp_path / "a.parquet")
    assert baskets_of(bk.load(path, item="items")) == [set(row.items) for row in found]
