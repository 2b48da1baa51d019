"""Runs one of SPMF's algorithms, from the jar that `make bench` installs."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

JAR = Path(sys.prefix) / "spmf/spmf/binaries/spmf.jar"


class Mined(NamedTuple):
    seconds: float
    """By SPMF's own clock, which leaves out the start of Java."""
    lines: list[str]
    """Of its output file."""


def spmf(algorithm, path, *parameters, limit=None):
    """`path` is a file that is not compressed. After `limit` seconds, it gives up with None."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "out.txt"
        words = ["java", "-Xmx8g", "-jar", JAR, "run", algorithm, path, out, *parameters]
        try:
            done = subprocess.run(
                list(map(str, words)), capture_output=True, text=True, timeout=limit
            )
        except subprocess.TimeoutExpired:
            return None
        if not (took := re.search(r"(?i)total time\D*(\d+) ?ms", done.stdout)):
            raise RuntimeError(f"SPMF's {algorithm} failed:\n{done.stdout}{done.stderr}")
        return Mined(int(took[1]) / 1000, out.read_text().splitlines())
