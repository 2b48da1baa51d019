"""What Basketry says while it works: notices and a progress bar, both on stderr."""

import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice

QUIET_SECONDS = 0.5


def notice(message: str) -> None:
    """Tell the user something. The `basketry` logger silences or redirects it."""
    logging.getLogger("basketry").warning("%s", printable(message))


def notices(messages: Iterable[str]) -> None:
    for message in messages:
        notice(message)


def printable(text: str) -> str:
    """Spell out control characters, so that users' text cannot steer a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(fraction: float) -> str:
    if 0.9995 <= fraction < 1:
        return "over 99.9%"
    return f"{fraction:.0%}" if 0.1 <= fraction < 0.99 else f"{100 * fraction:.3g}%"


def first_few(texts: Iterable[str], total: int, shown: int = 5) -> str:
    """Such as "a, b, c, d, e and 7 more"."""
    more = f" and {total - shown:,} more" if total > shown else ""
    return ", ".join(islice(texts, shown)) + more


def item_list(items: Iterable[object]) -> str:
    """Items between commas. One that has a comma of its own, or an arrow, is in quotes."""
    return ", ".join(f'"{text}"' if {*text} & {*",→"} else text for text in map(str, items))


@contextmanager
def progress(description: str) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the fraction done. A bar shows on long work in a terminal."""
    started = time.monotonic()
    bar = None

    def show(done: float) -> None:
        nonlocal bar
        if time.monotonic() - started < QUIET_SECONDS or not (sys.stderr and sys.stderr.isatty()):
            return
        if bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

            columns = description, BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
            if not (console := Console(stderr=True)).is_interactive:
                return
            bar = Progress(
                *columns,
                console=console,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            cleanup.enter_context(bar).add_task(description, total=1)
            console.show_cursor()  # A process that is killed would leave it hidden.
        bar.update(bar.task_ids[0], completed=done)

    with ExitStack() as cleanup:
        yield show
