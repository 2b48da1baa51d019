"""Chooses between mining in memory and mining in pieces."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

from basketry.errors import OptionError, TooLargeError
from basketry.feedback import notice
from basketry.mining.job import Job
from basketry.model.transactions import Transactions
from basketry.options.reading import LoadOptions, Reading
from basketry.options.thresholds import Thresholds
from basketry.readers.input_files import input_files
from basketry.readers.pipeline import transactions
from basketry.readers.sources import names_files, paths_in
from basketry.runtime.memory_guard import BasketsTooLargeError, MemoryGuard
from basketry.runtime.notes import Notes
from basketry.runtime.threads import Crew
from basketry.scale.job import METHODS, Findings, PiecewiseJob
from basketry.scale.pieces import in_memory, obstacle, on_disk

_ALWAYS_FITS = 100_000_000  # Less than the process itself takes, whatever max_memory is.


@contextmanager
def job_for(
    source: Any,
    options: LoadOptions,
    thresholds: Thresholds,
    complete: Callable[[Transactions], Thresholds],
    algorithm: str,
    budget: int,
    crew: Crew,
) -> Iterator[Job]:
    """`complete` fills in the thresholds that depend on the baskets."""
    if thresholds.kind and algorithm in METHODS:
        raise OptionError(f"kind={thresholds.kind!r} cannot work in pieces. Leave algorithm= out.")
    reading = Reading.of(options, max(budget, _ALWAYS_FITS), crew.threads)
    in_pieces, option = algorithm in METHODS, obstacle(reading)
    if in_pieces and option and not isinstance(source, Transactions):
        raise OptionError(f"{option} needs all the baskets in memory, so it cannot work in pieces.")
    straight_to_disk = in_pieces and names_files(source)
    data = None if straight_to_disk else _if_it_fits(source, reading, thresholds, algorithm, crew)
    files = input_files(source, reading.hierarchy)
    with ExitStack() as stack:
        if data is None:
            reading = replace(reading, notes=Notes(), room=MemoryGuard(reading.room.budget))
            pieces = stack.enter_context(on_disk(paths_in(source), reading, budget, crew))
        for note in reading.notes:
            notice(note)
        if data is not None and not in_pieces:
            yield Job(data.read_from(files), complete(data), budget, crew, algorithm)
            return
        findings = Findings(pieces if data is None else in_memory(data, crew))
        method = algorithm if in_pieces else "partition"
        outline = findings.pieces.outline.read_from(files)
        yield PiecewiseJob(outline, complete(outline), budget, crew, method, findings=findings)
        notice(findings.summary(method))


def _if_it_fits(
    source: Any, reading: Reading, thresholds: Thresholds, algorithm: str, crew: Crew
) -> Transactions | None:
    try:
        return transactions(source, reading, crew)
    except BasketsTooLargeError:
        too_large = "This data will not fit in max_memory"
    cause = obstacle(reading) or (thresholds.kind and f"kind={thresholds.kind!r}")
    if cause or algorithm != "auto":
        raise TooLargeError(
            f"{too_large}, and {cause or f'algorithm={algorithm!r}'} cannot work in pieces."
        )
    if not all(path.is_file() for path in paths_in(source)):
        raise TooLargeError(
            f"{too_large}, and a stream cannot be read again. Pass algorithm='partition'."
        )
    notice(f"{too_large}, so it is mined in pieces.")
    return None
