"""Chooses between mining in memory and mining in pieces."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress

from basketry.errors import OptionError, TooLargeError
from basketry.feedback import notice, notices
from basketry.mining.job import Job
from basketry.mining.subgroups import with_wide_intervals
from basketry.mining.utility.job import UtilityJob
from basketry.model.transactions import Transactions
from basketry.options.reading import Reading
from basketry.options.thresholds import Thresholds
from basketry.readers.pipeline import transactions
from basketry.readers.sources import Source
from basketry.runtime.context import current
from basketry.runtime.memory_guard import BasketsTooLargeError
from basketry.scale.job import METHODS, Findings, PiecewiseJob
from basketry.scale.pieces import in_memory, on_disk


@contextmanager
def job_for(
    source: Source,
    reading: Reading,
    thresholds: Thresholds,
    complete: Callable[[Transactions], Thresholds],
    algorithm: str,
) -> Iterator[Job]:
    """`complete` fills in the thresholds that depend on the baskets."""
    in_pieces, budget = algorithm in METHODS, current().budget
    obstacle = reading.obstacle_to_pieces()
    if algorithm != "auto" and thresholds.of_utility:
        raise OptionError(f"{thresholds.of_utility} has a search of its own. Leave algorithm= out.")
    if in_pieces and thresholds.kind:
        raise OptionError(f"kind={thresholds.kind!r} cannot work in pieces. Leave algorithm= out.")
    if in_pieces and obstacle and not isinstance(source.data, Transactions):
        raise OptionError(
            f"{obstacle} needs all the baskets in memory, so it cannot work in pieces."
        )
    straight_to_disk = in_pieces and not source.in_memory
    data = None if straight_to_disk else _if_it_fits(source, reading, thresholds, algorithm)
    if data is not None:
        is_open = thresholds.leaves_limits_open
        thresholds = complete(data)
        data = with_wide_intervals(data, thresholds)
        if not in_pieces:
            job = UtilityJob if thresholds.of_utility else Job
            yield job(
                data,
                thresholds,
                budget,
                algorithm,
                chooses_limits=is_open and not thresholds.limits_size,
            )
            return
    with on_disk(source, reading) if data is None else nullcontext(in_memory(data)) as pieces:
        findings, method = Findings(pieces), algorithm if in_pieces else "partition"
        thresholds = complete(pieces.outline) if data is None else thresholds
        yield PiecewiseJob(pieces.outline, thresholds, budget, method, findings=findings)
        notice(findings.summary(method))


def _if_it_fits(
    source: Source, reading: Reading, thresholds: Thresholds, algorithm: str
) -> Transactions | None:
    """The baskets, or None if they are to be mined in pieces instead."""
    with suppress(BasketsTooLargeError):
        data, notes = transactions(source, reading)
        notices(notes)
        return data
    too_large = "This data will not fit in max_memory"
    cause = reading.obstacle_to_pieces() or (thresholds.kind and f"kind={thresholds.kind!r}")
    cause = cause or thresholds.of_utility
    if cause or algorithm != "auto":
        raise TooLargeError(
            f"{too_large}, and {cause or f'algorithm={algorithm!r}'} cannot work in pieces."
        )
    if not source.repeatable:
        raise TooLargeError(
            f"{too_large}, and a stream cannot be read again. Pass algorithm='partition'."
        )
    notice(f"{too_large}, so it is mined in pieces.")
    return None
