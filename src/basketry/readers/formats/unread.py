"""Formats that are known, but are not baskets as they stand. Each is refused by name.

To add one, give it a row in the table for where it shows: a file's first bytes, the start of its
text, or the names of its columns.
"""

import re
from pathlib import Path

from basketry.errors import DataError
from basketry.options.reading import Reading
from basketry.readers.detect.asking import ask
from basketry.readers.detect.heuristics import folded
from basketry.readers.formats.text_files import open_file
from basketry.readers.formats.weblog import is_weblog
from basketry.readers.raw_table import RawTable

_UNPACK = "Unpack it first. Only gzip is read as it is."
_CONVERT = "Save its table as CSV or Parquet."
_AS_FRAME = "Pass what {} returns, or save it as CSV or Parquet."
_MINE_THE_DATA = "Give the baskets that it was mined from."

_BY_BYTES = [
    (rb"PK\x03\x04", "a zip archive", f"{_UNPACK} A workbook's name must end in .xlsx or .ods."),
    (rb"BZh\d1AY&SY", "compressed with bzip2", _UNPACK),
    (rb"\xfd7zXZ\0", "compressed with xz", _UNPACK),
    (rb"\x28\xb5\x2f\xfd", "compressed with Zstandard", _UNPACK),
    (rb"7z\xbc\xaf\x27\x1c|Rar!\x1a\x07", "a 7z or RAR archive", _UNPACK),
    (rb"(?s).{257}ustar[\0 ]+0*\0", "a tar archive", _UNPACK),
    (rb"PAR1\x15", "a Parquet file", "Its name must end in .parquet."),
    (rb"\xd0\xcf\x11\xe0", "an Office document", "A workbook's name must end in .xls."),
    (rb"ARROW1\0", "an Arrow or Feather file", _AS_FRAME.format("polars.read_ipc")),
    (rb"Obj\x01", "an Avro file", _AS_FRAME.format("polars.read_avro")),
    (rb"\x93NUMPY", "a NumPy array", _AS_FRAME.format("numpy.load")),
    (rb"\x80[\x04\x05]\x95", "a Python pickle", _CONVERT),
    (rb"\x89HDF", "an HDF5 file", _CONVERT),
    (rb"(RDX\d\n)?X\n\0\0\0", "R data", _CONVERT),
    (rb"\$FL[23]@", "an SPSS file", _CONVERT),
    (rb"<stata_dta>", "a Stata file", _CONVERT),
    (rb"%PDF-\d", "a PDF document", _CONVERT),
]

_BY_TEXT = [
    (rb"(?i)\s*<(!doctype html|html)\b", "a web page", "For documents, pass layout='text'."),
    (rb"(?s)\s*<.{0,999}PMML\s", "a PMML model", "Open it with read_rules or read_itemsets."),
    (rb"\s*<\?xml\s", "XML", _CONVERT),
    (rb"%%MatrixMarket\s", "a Matrix Market file", _AS_FRAME.format("scipy.io.mmread")),
    (rb"version https://git-lfs", "a Git LFS pointer", "Fetch the data with `git lfs pull`."),
    (rb"[-\s]*(MySQL|MariaDB|PostgreSQL database) dump", "a database's dump", "Restore it first."),
    (rb"[\d =>|-]+ #(SUP|UTIL): ", "a result of SPMF", _MINE_THE_DATA),
    (
        rb"([-+]?[\d.,]+( \d+:[-+.\de]+){2,} *[\r\n]+){2}",
        "in LIBSVM's format",
        _AS_FRAME.format("sklearn.datasets.load_svmlight_file as its matrix"),
    ),
]

_BY_COLUMNS = [
    ({"items", "n", "support"}, "saved itemsets", "Open it with read_itemsets."),
    (
        {"antecedent", "consequent", "antecedent_count", "weight"},
        "the saved rules of a recommender",
        "Give it to Recommender, with no options for reading, or to the command recommend.",
    ),
    ({"antecedent", "consequent", "antecedent_count"}, "saved rules", "Open it with read_rules."),
    ({"sequence", "n", "support"}, "saved patterns", "Open it with read_sequences."),
    ({"itemsets", "support"}, "saved itemsets of mlxtend", _MINE_THE_DATA),
    ({"antecedents", "consequents", "confidence"}, "saved rules of mlxtend", _MINE_THE_DATA),
    ({"rules", "support", "confidence"}, "saved rules of arules", _MINE_THE_DATA),
    ({"lhs", "rhs", "confidence"}, "saved rules of arules", _MINE_THE_DATA),
]

_HEAD = 1 << 16
_ORANGE_TYPES = {"discrete", "continuous", "string", "time", "basket"}
_ORANGE_ROLE = re.compile(r"((class|meta|ignore|weight|[cmiw]|[^\s=]+=\S*)( +|$))*")


def check_bytes(path: Path) -> None:
    if path.is_file():  # A pipe can be read only once.
        with open_file(path) as file:
            _check_start(str(path), file.read(512), _BY_BYTES)


def check_text(name: str, suffix: str, first: bytes, reading: Reading) -> None:
    """`first` is the first block."""
    if is_weblog(first):  # As baskets, its clients' addresses would be items.
        raise ask(f"{name} is a web server's log.", {"layout": "weblog"})
    if _has_orange_header(suffix, first[:_HEAD]):
        remedy = "Delete the second and third, or save it from Orange without type annotations."
        raise _refusal(name, "in Orange's format, with three header rows", remedy)
    if not (reading.layout or reading.separator):
        _check_start(name, first[:_HEAD], _BY_TEXT)
        if suffix in (".basket", ".bsk") and re.search(rb"=\s*[\d.]+\s*(?:[,\r\n]|$)|\|", first):
            remedy = "Delete the counts such as '=2', and any classes after '|'."
            raise _refusal(name, "in Orange's basket format", remedy)


def check_columns(table: RawTable, reading: Reading) -> None:
    """A result is mined like any other table if an option says where its items are."""
    if reading.item or reading.columns:
        return
    header = table.names if table.named or not table.is_text else next(iter(table.sample()), [])
    names = set(map(folded, header))
    for columns, kind, remedy in _BY_COLUMNS:
        if columns <= names:
            raise _refusal(table.source, f"not baskets, but {kind}", remedy)


def _check_start(name: str, start: bytes, formats: list[tuple[bytes, str, str]]) -> None:
    for pattern, kind, remedy in formats:
        if re.match(pattern, start):
            raise _refusal(name, kind, remedy)


def _has_orange_header(suffix: str, start: bytes) -> bool:
    """Names, types and roles. A type is a word, its first letter, or a list of the values."""
    lines = [line.decode(errors="replace") for line in start.splitlines()[:3]]
    if len(lines) < 3:
        return False
    mark = "\t" if "\t" in lines[0] else ","
    names, types, roles = ([cell.strip(' "') for cell in line.split(mark)] for line in lines)
    if len(types) != len(names) or not all(map(_ORANGE_ROLE.fullmatch, roles)):
        return False
    letters = [kind for kind in types if kind in ("d", "c", "s", "t")]
    if not all(
        kind in _ORANGE_TYPES or kind in letters or " " in kind for kind in filter(None, types)
    ):
        return False
    # Baskets may hold letters too, and names with spaces. But they do not repeat them.
    return (
        (suffix == ".tab" and (bool(letters) or len(roles) == len(names)))
        or not {"discrete", "continuous"}.isdisjoint(types)
        or (len(set(letters)) < len(letters) and len(roles) == len(names) and "" in roles)
    )


def _refusal(name: str, kind: str, remedy: str) -> DataError:
    return DataError(f"{name} is {kind}. {remedy}")
