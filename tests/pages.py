"""Runs the examples of a Markdown page. As a script, it rewrites the pages that are generated."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import basketry as bk

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(pycon|console)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def lay_out_examples(folder):
    shutil.copytree(ROOT / "examples", folder / "examples")
    subprocess.run([sys.executable, folder / "examples/generate.py"], check=True)
    bk.examples.write(folder / "examples")


def in_terminal(command):
    """What a person sees, without colours."""
    import pty

    screen, terminal = pty.openpty()
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = {**os.environ, "PATH": path, "COLUMNS": "100", "LINES": "50", "TERM": "dumb"}
    with subprocess.Popen(command, shell=True, stdout=terminal, stderr=terminal, env=env):
        os.close(terminal)
        shown = b""
        try:
            while chunk := os.read(screen, 1 << 16):
                shown += chunk
        except OSError:  # The terminal has closed.
            pass
    os.close(screen)
    lines = [line.rstrip() for line in shown.decode().splitlines()]
    return "".join(f"{line}\n" for line in lines if not line.startswith("Compiling"))


def commands(block):
    """Each command of a console block, with the output that the page gives for it."""
    return [tuple(part.split("\n", 1)) for part in re.split(r"(?m)^\$ ", block)[1:]]


def statements(block):
    return doctest.DocTestParser().get_examples(block)


def measures_page():
    from basketry.kernels.rules.measures import MEASURES
    from basketry.model.itemset_measures import ITEMSET_MEASURES

    rows = "".join(f"| `{name}` | {fill.__doc__} |\n" for name, fill in MEASURES.items())
    of_sets = "".join(f"| `{name}` | {f.__doc__} |\n" for name, f in ITEMSET_MEASURES.items())
    return f"""# Measures

Of n baskets, a hold a rule's antecedent, c its consequent, and b both. Rules have the first five
measures as columns. `sort`, `filter` and `to_polars` take any by name. `rules.with_measures(...)`,
or `--measure` in the command, adds them to every table and file.

x / 0 is infinity, 0 / 0 is NaN, and 0 · log 0 is 0. The intervals are for one rule by itself, and
take no account of the search that picked it.

| Name | Definition |
|---|---|
{rows}
## Itemsets

Of n baskets, b hold an itemset, and c₁ to cₖ each of its k items. For a pair, each measure equals
that of its rules. They are asked for in the same ways.
A file keeps only those that it was saved with.

| Name | Definition |
|---|---|
{of_sets}"""


if __name__ == "__main__":
    from tests.reference import api_page

    (ROOT / "docs/api.md").write_text(api_page(), "utf-8")
    (ROOT / "docs/measures.md").write_text(measures_page(), "utf-8")
