"""The cases of the suite `limits` for delimited text, JSON, ARFF, Parquet and workbooks."""

import gzip
from functools import partial

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.limits import Case
from tests.workbooks import ods_row, write_ods, write_xls, write_xlsx, xlsx_cell, xlsx_row

_LONG = {"basket": "Order", "item": "Product"}
_OPTIONS = {
    "baskets": {"layout": "baskets"},
    "long": _LONG,
    "onehot": {"layout": "onehot"},
    "table": {"layout": "table"},
    "items": {},
}
_LAYOUTS = "baskets", "long", "onehot", "table"


def _frame(layout, cells):
    random = np.random.default_rng(1)
    if layout == "long":
        rows = cells // 2
        products = "p" + pl.Series(random.integers(0, 1000, rows)).cast(pl.String)
        return pl.DataFrame({"Order": np.arange(rows) // 5, "Product": products})
    values = random.integers(0, {"baskets": 1000, "onehot": 2, "table": 8}[layout], cells)
    frame = pl.DataFrame(values.reshape(-1, 10), [f"Item {at + 1}" for at in range(10)])
    return frame if layout == "onehot" else frame.select(("v" + pl.all().cast(str)).name.keep())


def _usual(save, layout, path, cells):
    save(_frame(layout, cells), path)


def _save_arff(frame, path):
    with path.open("w") as file:
        for column in frame:
            file.write(f"@attribute '{column.name}' {{{','.join(map(str, column.unique()))}}}\n")
        file.write("@data\n" + frame.write_csv(include_header=False))


def _save_xlsx(frame, path):
    write_xlsx(path, map(xlsx_row, [frame.columns, *frame.iter_rows()]))


def _text(start, piece, end=""):
    """Makes a gzip file of a piece that is repeated. A # in it counts the pieces."""

    def write(path, count):
        with gzip.open(path, "wt", compresslevel=1) as file:
            file.write(start)
            if "#" in piece:
                file.writelines(piece.replace("#", str(at)) for at in range(count))
            else:
                file.writelines(piece * min(10_000, count - at) for at in range(0, count, 10_000))
            file.write(end)

    return write


def _nested(opening, closing, path, depth):
    value = opening * depth + "1" + closing * depth
    path.write_text(f'{{"Order": 1, "Product": "tea", "more": {value}}}\n' * 10)


def _wide(save, rows, path, columns):
    save(
        pl.DataFrame(np.eye(rows, columns, dtype=np.int8), [f"c{at}x" for at in range(columns)]),
        path,
    )


def _wide_csv(path, columns):
    path.write_text(",".join(f"c{at}x" for at in range(columns)) + f"\n{'0,' * (columns - 1)}1" * 3)


def _sparse_arff(path, rows):
    attributes = "".join(f"@attribute a{at} {{u,v}}\n" for at in range(5000))
    path.write_text(f"{attributes}@data\n" + "{}\n" * rows)


def _constant_parquet(path, rows):
    """One row group of equal rows, which takes next to no space."""
    frame = pl.select(
        Order=pl.repeat(1, rows, dtype=pl.Int8), Product=pl.repeat(1, rows, dtype=pl.Int8)
    )
    frame.write_parquet(path, row_group_size=rows, statistics=False)


def _list_parquet(path, items):
    pl.select(items=pl.repeat(1, items, dtype=pl.Int8).implode()).write_parquet(path)


def _deep_parquet(path, depth):
    kind = pa.int8()
    for _ in range(depth):
        kind = pa.struct([("a", kind)])
    table = pa.table({"Order": [1], "Product": ["tea"], "more": pa.nulls(1, kind)})
    pq.write_table(table, path, store_schema=False)


def _stray_cell(path, row):
    write_xlsx(
        path, [xlsx_row(["tea", "jam"]), f'<row r="{row}">{xlsx_cell("x", f"XFD{row}")}</row>']
    )


def _zip_bomb(path, megabytes):
    write_xlsx(path, [" " * 10**6] * megabytes)


def _shared_text(path, cells):
    write_xlsx(path, ['<row><c t="s"><v>0</v></c></row>'] * cells, shared="x" * 32_000)


def _ods_repeats(path, rows):
    write_ods(path, [ods_row(["tea"], rows, 1000)])


def _xls_corners(path, sheets):
    write_xls(path, {(0, 0): 1, (65_535, 255): 2}, sheets)


def _in_layouts(name, file, write, size, layouts=_LAYOUTS, expect="refused"):
    return [Case(f"{name}, {at}", file, write, size, _OPTIONS[at], expect) for at in layouts]


_FORMATS = [
    ("CSV", "x.csv", pl.DataFrame.write_csv, 1_000_000),
    ("JSON", "x.json", pl.DataFrame.write_json, 400_000),
    ("JSON Lines", "x.jsonl", pl.DataFrame.write_ndjson, 400_000),
    ("Parquet", "x.parquet", pl.DataFrame.write_parquet, 1_000_000),
    ("xlsx", "x.xlsx", _save_xlsx, 100_000),
]
_ORDER = '{"Order": #, "Product": "tea", '
_ARFF = "@attribute a {u,v}\n@data\n"
_ROWS, _FLAGS, _ARFF_WAYS = ("baskets", "table"), ("onehot", "table"), ("items", "table")
_wide_parquet = partial(_wide, pl.DataFrame.write_parquet, 3)

CASES = [
    *(
        Case(f"{name}, {layout}", file, partial(_usual, save, layout), cells, _OPTIONS[layout])
        for name, file, save, cells in _FORMATS
        for layout in _LAYOUTS
    ),
    *_in_layouts(
        "ARFF", "x.arff", partial(_usual, _save_arff, "table"), 500_000, _ARFF_WAYS, "linear"
    ),
    *_in_layouts("CSV, 2,000 columns", "x.csv", _wide_csv, 2000, ["onehot"], "linear"),
    *_in_layouts("CSV, 200 columns", "x.csv", _wide_csv, 200, ["table"], "linear"),
    *_in_layouts("CSV, a first row of 200 MB", "x.csv.gz", _text("", "a,"), 10**8),
    *_in_layouts(
        "CSV, an open quote", "x.csv.gz", _text('Order,Product\n1,"', "a\n"), 10**8, ["long"]
    ),
    *_in_layouts(
        "CSV, a row of 7.8 MB", "x.csv.gz", _text("", "a,", "a"), 3_900_000, ["baskets"], "read"
    ),
    *_in_layouts("CSV, 500,000 columns", "x.csv", _wide_csv, 500_000, ["long", *_FLAGS]),
    *_in_layouts("CSV, 31,000 columns", "x.csv", _wide_csv, 31_000, ["onehot"], "read"),
    *_in_layouts("CSV, 31,000 columns", "x.csv", _wide_csv, 31_000, ["table"]),
    *_in_layouts(
        "CSV, 400 MB unzipped", "x.csv.gz", _text("a,b\n", "tea,jam\n"), 50_000_000, _ROWS
    ),
    *_in_layouts("JSON Lines, a row of 200 MB", "x.jsonl.gz", _text("[", "1,", "1]"), 10**8, _ROWS),
    *_in_layouts(
        "JSON, a row of 200 MB", "x.json.gz", _text("[[", "1,", "1]]"), 10**8, ["baskets"]
    ),
    *_in_layouts(
        "JSON, a row of 7.8 MB",
        "x.json.gz",
        _text("[[", "1,", "1]]"),
        3_900_000,
        ["baskets"],
        "read",
    ),
    *_in_layouts(
        "JSON, 300 MB",
        "x.json.gz",
        _text("[", '{"Order": 1, "Product": "tea"},', "{}]"),
        10**7,
        ["long"],
    ),
    *_in_layouts(
        "JSON Lines, 20,000 unused keys",
        "x.jsonl.gz",
        _text("", _ORDER + '"m": {"k#": 1}}\n'),
        20_000,
        ["long"],
        "read",
    ),
    *_in_layouts("JSON Lines, 20,000 keys", "x.jsonl.gz", _text("", _ORDER + '"k#": 1}\n'), 20_000),
    *_in_layouts(
        "JSON Lines, 5,000 keys",
        "x.jsonl.gz",
        _text("", _ORDER + '"k#": 1}\n'),
        5000,
        ["long"],
        "read",
    ),
    *_in_layouts(
        "JSON, 500,000 keys in a row",
        "x.json.gz",
        _text("[{", '"k#":1,', '"k":1}]'),
        500_000,
        ["onehot"],
    ),
    *_in_layouts(
        "JSON, unused objects 1,000 deep",
        "x.jsonl",
        partial(_nested, '{"a":', "}"),
        1000,
        ["long"],
        "read",
    ),
    *_in_layouts(
        "JSON, arrays 100,000 deep", "x.jsonl", partial(_nested, "[", "]"), 100_000, _ROWS
    ),
    *_in_layouts("ARFF, a row of 200 MB", "x.arff.gz", _text(_ARFF, "u,"), 10**8, _ARFF_WAYS),
    *_in_layouts("ARFF, a row of 7.8 MB", "x.arff.gz", _text(_ARFF, "u,"), 3_900_000, ["items"]),
    *_in_layouts(
        "ARFF, 500,000 attributes",
        "x.arff.gz",
        _text("", "@attribute a# {u}\n"),
        500_000,
        ["items"],
    ),
    *_in_layouts("ARFF, 5 billion implied cells", "x.arff", _sparse_arff, 10**6, _ARFF_WAYS),
    *_in_layouts("Parquet, 60,000 columns", "x.parquet", _wide_parquet, 60_000, ["onehot"]),
    *_in_layouts(
        "Parquet, a group of 300 million rows",
        "x.parquet",
        _constant_parquet,
        3 * 10**8,
        ["long", "table"],
    ),
    *_in_layouts(
        "Parquet, a list of 200 million", "x.parquet", _list_parquet, 2 * 10**8, ["baskets"]
    ),
    *_in_layouts("Parquet, 1,000 deep", "x.parquet", _deep_parquet, 1000, ["long"]),
    *_in_layouts(
        "JSON Lines, 28 million items",
        "x.jsonl.gz",
        _text("", '["a","b","c","d","e","f","g"]\n'),
        4_000_000,
        ["baskets"],
    ),
    *_in_layouts("xlsx, a cell at XFD20000", "x.xlsx", _stray_cell, 20_000),
    *_in_layouts("xlsx, a cell at XFD3000", "x.xlsx", _stray_cell, 3000, ["baskets"]),
    *_in_layouts("xlsx, a cell at XFD1000", "x.xlsx", _stray_cell, 1000, ["baskets"], "read"),
    *_in_layouts("xlsx, 500 MB unzipped", "x.xlsx", _zip_bomb, 500, ["baskets"]),
    *_in_layouts(
        "xlsx, a long text in 100,000 cells", "x.xlsx", _shared_text, 100_000, ["baskets"]
    ),
    *_in_layouts(
        "ods, a cell repeated 90 million times", "x.ods", _ods_repeats, 90_000, ["baskets"]
    ),
    *_in_layouts("xls, 20 sheets with a cell at IV65536", "x.xls", _xls_corners, 20, ["baskets"]),
]
