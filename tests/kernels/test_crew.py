import threading
import time

import pytest

from basketry.kernels.crew import Crew, Stopped


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("steps", [0, float("inf")])
@pytest.mark.parametrize("pieces", [0, 1, 40])
def test_results_come_in_order(threads, steps, pieces):
    with Crew(threads) as crew:
        squares = crew.map("", lambda _, at: at * at, range(pieces), steps=steps)
        assert squares == [at * at for at in range(pieces)]
        assert crew.both(lambda: 1, lambda: crew.map_brief("", abs, [-2, -3])) == (1, [2, 3])


@pytest.mark.parametrize("failing", [0, 1])
def test_an_error_on_any_thread_stops_the_others(failing):
    together = threading.Barrier(2, timeout=60)

    def work(signals, at):
        together.wait()
        if at == failing:
            raise KeyError(at)
        while not signals.any():
            time.sleep(0.001)

    with Crew(2) as crew, pytest.raises(KeyError):
        crew.map("", work, range(9))


def test_work_has_ended_when_it_is_stopped():
    begun, ended = [], []

    def work(signals, at):
        begun.append(at)
        while not signals.any():
            time.sleep(0.001)
        ended.append(at)

    with Crew(2) as crew, pytest.raises(Stopped):
        crew.map("", work, range(9), until=lambda: len(begun) == 2)
    assert sorted(ended) == [0, 1]
