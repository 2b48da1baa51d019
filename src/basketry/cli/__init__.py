"""The `basketry` command: it parses options, calls the public API, and prints."""

import logging
import os
import sys
from contextlib import suppress

from basketry.cli.commands import app
from basketry.cli.options import with_dashes
from basketry.errors import BasketryError
from basketry.feedback import printable


class _Dashes(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return with_dashes(record.getMessage())


def main() -> None:
    notices = logging.StreamHandler()
    notices.setFormatter(_Dashes())
    logging.getLogger("basketry").addHandler(notices)
    try:
        app(prog_name="basketry")
    except (BasketryError, MemoryError, OSError) as error:
        print(f"Error: {printable(with_dashes(str(error) or 'out of memory.'))}", file=sys.stderr)
        status = 1
    except SystemExit as end:
        status = int(end.code or 0)
    with suppress(OSError):
        sys.stdout.flush()
    # An ordinary exit would take a tenth of a second, and after Ctrl-C wait for the compiler.
    os._exit(status)
