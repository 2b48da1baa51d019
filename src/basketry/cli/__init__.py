"""The `basketry` command: it parses options, calls the public API, and prints."""

import gc
import io
import logging
import os
import shlex
import shutil
import sys
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from basketry.cli import comparing, compiling, examples, recommending  # noqa: F401 - each adds commands
from basketry.cli.commands import app
from basketry.cli.options import shown_words, with_dashes, without_passwords
from basketry.errors import BasketryError, OutputError
from basketry.feedback import printable
from basketry.options.spelling import as_flags, flag

_YOUNG_OBJECTS = 200_000
"""Imports make many objects and no garbage. Looking for it after each 700 slows them by a third."""


class _Dashes(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return _wrapped(with_dashes(record.getMessage()))


def _wrapped(message: str) -> str:
    """A terminal would break lines in the middle of an option."""
    if not sys.stderr.isatty():
        return message
    width = shutil.get_terminal_size().columns
    return textwrap.fill(message, width, break_on_hyphens=False, break_long_words=False)


class _ClosedOutput(io.RawIOBase):
    def writable(self) -> bool:
        return True

    def write(self, data: object) -> int:
        raise OutputError("Standard output is closed. Pass -o FILE.")


def _prepare_streams() -> None:
    """A scheduler may start a command with any of them closed, and Python then has None."""
    sys.stdin = sys.stdin or Path(os.devnull).open()  # noqa: SIM115
    sys.stderr = sys.stderr or Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    sys.stdout = sys.stdout or io.TextIOWrapper(io.BufferedWriter(_ClosedOutput()))
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]


def _run() -> int:
    """The exit status."""
    try:
        # On Windows, "*" and "~" would be expanded in every value, such as --where "a * b > 1".
        app(prog_name="basketry", windows_expand_args=False)
    except SystemExit as end:
        sys.stdout.flush()
        return int(end.code or 0)
    return 0


def _offer_command(advice: Mapping[str, Any]) -> None:
    """This command again with the advice, unless that would give an option a second value."""
    given = {word.partition("=")[0] for word in sys.argv}
    if advice and given.isdisjoint(map(flag, advice)):
        command = f"basketry {shlex.join(shown_words())} {as_flags(advice)}"
        print(f"Try: {printable(command)}", file=sys.stderr)


def main() -> None:
    gc.set_threshold(_YOUNG_OBJECTS)
    _prepare_streams()
    notices = logging.StreamHandler()
    notices.setFormatter(_Dashes())
    logging.getLogger("basketry").addHandler(notices)
    status = 1
    try:
        status = _run()
    except KeyboardInterrupt:  # Polars may raise one of its own before Python does.
        status = 130
    except BrokenPipeError:  # As under `head`, which has all that it wants.
        pass
    except (BasketryError, MemoryError, OSError) as error:
        message = printable(with_dashes(without_passwords(str(error)) or "out of memory."))
        print(_wrapped(f"Error: {message}"), file=sys.stderr)
        _offer_command(getattr(error, "advice", {}))
    # An ordinary exit would take a tenth of a second, and after Ctrl-C wait for the compiler.
    os._exit(status)
