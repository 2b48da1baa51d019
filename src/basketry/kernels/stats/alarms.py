"""Counts alarms as the person on call would meet them."""

from basketry.kernels.reading.windows import Moments
from basketry.runtime.arrays import Array
from basketry.runtime.compile import helper, kernel


@kernel
def count_alarms(moments: Moments, lasts: Array, baskets: Array, step: int, horizon: int) -> int:
    """How many alarms ring in these `baskets`, if each silences its host for a `horizon`.

    Basket b stands for a moment at each `step` from its own up to `lasts[b]`.
    """
    host, due, alarms = -1, 0, 0
    for basket in baskets:
        start = moments.times[basket]
        if moments.hosts[basket] != host:
            host, due = moments.hosts[basket], start
        time = start + _whole_steps(max(0, due - start), step)
        while time <= lasts[basket]:
            alarms, due = alarms + 1, time + horizon
            time += _whole_steps(horizon, step)
    return alarms


@helper
def _whole_steps(length: int, step: int) -> int:
    """Rounded up."""
    return -(-length // step) * step
