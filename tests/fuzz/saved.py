"""The target for saved results: their rows, their metadata and their bytes."""

import io
import json
import re
from functools import cache
from html import escape, unescape
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import basketry as bk
from basketry.storage.read import read_any
from tests.fuzz import seeds
from tests.fuzz.checks import check_lists, written
from tests.fuzz.mutation import damaged, encoded, mutated, mutated_json, mutated_xml, mutated_zip
from tests.support import FIXTURES

_METADATA = re.compile(r'\{"version".*?\}(?=<)')
_ENDINGS = [".csv", ".jsonl", ".parquet", ".pmml"]


@cache
def _files():
    """The names and contents of some sound files."""
    table = {"age": [20, 30, 30, 40], "job": ["vet", "vet", None, "cook"]}
    results = {
        "table": bk.rules(table, layout="table", min_count=1, intervals=2),
        "levels": bk.itemsets([["tea", "jam"], ["tea"]], hierarchy={"tea": "drink"}, min_count=1),
        "aimed": bk.rules([[1, 2], [1, 2, 3]], consequent=[2], min_count=1),
    }
    with TemporaryDirectory() as folder:
        for name, result in results.items():
            for ending in _ENDINGS[1:]:
                result.write(Path(folder, name + ending))
        paths = sorted(Path(folder).iterdir()) + sorted((FIXTURES / "saved").iterdir())
        ours = [(path.name, path.read_bytes()) for path in paths]
    return [*ours, ("other.pmml", seeds.PMML.encode())]


def saved(dice):
    name, content = dice.choice(_files())
    match Path(name).suffix:
        case ".parquet":
            content = _parquet(dice, content)
        case ".xlsx":
            content = mutated_zip(dice, content, r"sheet\d|Strings", lambda xml: _xml(dice, xml))
        case ".pmml":
            content = _xml(dice, content.decode()).encode()
        case ".jsonl" if dice.random() < 0.7:
            rows = list(map(json.loads, content.splitlines()))
            at = dice.randrange(len(rows))
            rows[at] = mutated_json(dice, rows[at])
            content = "\n".join(map(json.dumps, rows)).encode()
        case _:
            content = encoded(dice, mutated(dice, content.decode(), seeds.SAVED_WORDS))
    use = recommend if name.startswith("recommender") else read_and_use
    return use, name, content, dice.choice(_ENDINGS)


def _xml(dice, text):
    def changed(found):
        about = mutated_json(dice, json.loads(unescape(found[0])))
        return escape(json.dumps(about), quote=False)

    if _METADATA.search(text) and dice.random() < 0.4:
        return _METADATA.sub(changed, text)
    return mutated_xml(dice, text, seeds.SAVED_WORDS)


def _parquet(dice, content):
    rows = pl.read_parquet(content)
    about = json.loads(pl.read_parquet_metadata(io.BytesIO(content))["basketry"])
    match dice.randrange(5):
        case 0:
            return damaged(dice, content)
        case 1:  # As a program might edit it.
            name = dice.choice(rows.columns)
            cells = mutated_json(dice, rows[name].to_list())
            try:
                rows = rows.with_columns(pl.Series(name, cells, strict=False))
                rows.write_parquet(io.BytesIO())
            except Exception:  # No column can hold those.
                rows = rows.drop(name)
        case _:
            about = mutated_json(dice, about)
    metadata = {"basketry": json.dumps(about)} if dice.random() < 0.9 else None
    rows.write_parquet(file := io.BytesIO(), metadata=metadata)
    return file.getvalue()


def read_and_use(name, content, ending):
    """What was accepted can be shown, and comes back the same from another file."""
    result = read_any(Path(written(name, content)))
    check_lists(result.lists)
    assert repr(result).startswith(f"{len(result):,} ")
    result.sort("support").write(again := f"again{ending}")
    columns = [*result.sides, "count", "n"]
    try:
        rows = read_any(Path(again)).to_polars(columns)
    except bk.DataError as error:
        raise AssertionError(f"It cannot read what it wrote. {error}") from None
    assert not len(result) or rows.equals(result.sort("support").to_polars(columns))


def recommend(name, content, _):
    recommender = bk.Recommender(written(name, content), threads=1)
    items = recommender.catalogue.table.keys.to_list()
    assert set(recommender.recommend(items[:1])["item"]) <= set(items[1:])
