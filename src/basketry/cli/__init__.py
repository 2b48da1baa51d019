"""The `basketry` command: it parses options, calls the public API, and prints."""

import logging
import os
import shutil
import sys
import textwrap
from contextlib import suppress

from basketry.cli import recommending  # noqa: F401 - it adds its commands to the app
from basketry.cli.commands import app
from basketry.cli.options import with_dashes
from basketry.errors import BasketryError
from basketry.feedback import printable


class _Dashes(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return _wrapped(with_dashes(record.getMessage()))


def _wrapped(message: str) -> str:
    """A terminal would break lines in the middle of an option."""
    if not sys.stderr.isatty():
        return message
    width = shutil.get_terminal_size().columns
    return textwrap.fill(message, width, break_on_hyphens=False, break_long_words=False)


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    notices = logging.StreamHandler()
    notices.setFormatter(_Dashes())
    logging.getLogger("basketry").addHandler(notices)
    try:
        app(prog_name="basketry")
    except (BasketryError, MemoryError, OSError) as error:
        print(
            _wrapped(f"Error: {printable(with_dashes(str(error) or 'out of memory.'))}"),
            file=sys.stderr,
        )
        status = 1
    except SystemExit as end:
        status = int(end.code or 0)
    with suppress(OSError):
        sys.stdout.flush()
    # An ordinary exit would take a tenth of a second, and after Ctrl-C wait for the compiler.
    os._exit(status)
