"""The command that fills the cache of compiled kernels."""

import logging
import os
import tempfile
from pathlib import Path

from basketry.cli.commands import command


@command("basketry compile", name="compile")
def compile_kernels() -> None:
    """Compile every feature now, so that no later run waits for it."""
    from basketry.cli.tour import tour
    from basketry.runtime.cache import writable_folder
    from basketry.runtime.compile import ALWAYS_COMPILE

    folder = writable_folder()
    print(f"Compiling into {folder}. This takes about 20 seconds.", flush=True)
    os.environ[ALWAYS_COMPILE] = "1"
    logging.getLogger("basketry").setLevel(logging.ERROR)  # Notes on the made-up data.
    with tempfile.TemporaryDirectory() as files:
        for _ in tour(Path(files)):
            pass
