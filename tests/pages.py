"""Finds the manual's pages, and runs the examples in them."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import basketry as bk

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(pycon|console)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def lay_out_examples(folder):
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
