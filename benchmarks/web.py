"""Times the reading of a web log beside Polars alone."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import basketry as bk
from benchmarks.inputs import data_folder
from benchmarks.measure import measure
from benchmarks.timing import header, row

LINES = 5_000_000
_FIELDS = r'^(\S+) \S+ (\S+) \[([^\]]+)\] "(\S+) (\S+)[^"]*" (\d{3}) \S+ "[^"]*" "([^"]*)'
_TIME = "%d/%b/%Y:%H:%M:%S %z"


def write_log(path, all_pages=False):
    """Copies of the public log, each with clients, days and some pages of its own.

    With `all_pages`, cleaning drops nothing and the lines are in no order: the most work.
    """
    lines = pl.read_lines(data_folder() / "access.log.gz")["line"]
    fields = lines.str.extract_groups(r"^\S+\.(\d+\.\d+) - - \[([^\]]+)\] (.*)").struct.unnest()
    host, time, rest = fields.get_columns()
    time, dice = time.str.to_datetime(_TIME), np.random.default_rng(1)
    copies = LINES // len(lines)
    with path.open("wb") as file:
        for copy in range(copies):
            number, request = pl.lit(copy), pl.lit(rest.str.replace("/blog/", f"/blog/{copy}/"))
            if all_pages:
                number, page = (
                    pl.lit(dice.integers(n, size=len(lines))) for n in (copies, 100_000)
                )
                browser = lines[0].split('"')[-2]
                request = pl.format(
                    '"GET /articles/{}.html?from=menu HTTP/1.1" 200 5120 "{}" "{}"',
                    page,
                    pl.lit("https://www.example.com/articles/"),
                    pl.lit(browser),
                )
            moment = (pl.lit(time) + pl.duration(days=4 * number)).dt.strftime(_TIME)
            line = pl.format("2001:db8:{}::{} - - [{}] {}", number, pl.lit(host), moment, request)
            pl.select(line).write_csv(file, include_header=False, quote_style="never")


def polars_lines(path):
    return lambda: pl.read_lines(path), len


def polars_fields(path):
    fields = pl.scan_lines(path).select(pl.col("line").str.extract_groups(_FIELDS))
    return lambda: fields.collect(engine="streaming"), len


def basketry_load(path):
    return lambda: bk.load(path, layout="weblog"), len


def basketry_command(path):
    options = ["--layout", "weblog", "--min-support", "0.01", "--count"]
    command = [sys.executable, "-m", "basketry", "itemsets", path, *options]
    return lambda: subprocess.run(command, check=True, capture_output=True), lambda run: run.stdout


def weblog():
    tools = {
        "Polars, lines only": polars_lines,
        "Polars, lines cut into fields": polars_fields,
        "`bk.load`": basketry_load,
        "`basketry itemsets --count`": basketry_command,
    }
    logs = {"real": "Real traffic, repeated", "pages": "Only pages, in no order"}
    header(f"{LINES:,} lines", *tools)
    for kind in logs:
        with tempfile.TemporaryDirectory() as folder:
            write_log(path := Path(folder) / "access.log", all_pages=kind == "pages")
            cells = [f"{logs[kind]}, {path.stat().st_size / 1e9:.1f} GB"]
            for tool in tools.values():
                result = measure(tool, str(path), {}, takes_path=True)
                memory = f", {result.peak / 1e6:,.0f} MB" * (tool is not basketry_command)
                cells.append(f"{result.seconds:.1f} s{memory}")
        row(*cells)
