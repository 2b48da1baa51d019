"""Runs the getting-started page in a Jupyter kernel: `python -m tests.notebook out.html`."""

import re
import sys
import tempfile
from pathlib import Path

from nbclient import execute
from nbconvert import HTMLExporter
from nbformat.v4 import new_code_cell, new_notebook

from tests.pages import ROOT, statements

# The usual renderer leaves the drawing to JupyterLab, so a saved page would lack the plots.
SETUP = "import plotly.io; plotly.io.renderers.default = 'notebook'"


def cells(page):
    for language, block in re.findall(r"(?ms)^```(pycon|python)\n(.*?)^```$", page):
        yield from [block] if language == "python" else (each.source for each in statements(block))


if __name__ == "__main__":
    sources = [SETUP, *cells((ROOT / "docs/getting-started.md").read_text("utf-8"))]
    notebook = new_notebook(cells=[new_code_cell(source.rstrip()) for source in sources])
    with tempfile.TemporaryDirectory() as folder:
        execute(notebook, cwd=folder)
    Path(sys.argv[1]).write_text(HTMLExporter().from_notebook_node(notebook)[0], "utf-8")
