import pkgutil
import threading
import time

import pytest

import basketry as bk
from basketry.runtime.context import pool, using
from basketry.runtime.threads import Stopped


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("steps", [0, float("inf")])
@pytest.mark.parametrize("pieces", [0, 1, 40])
def test_results_come_in_order(threads, steps, pieces):
    with using(threads=threads):
        squares = pool().map("", lambda _, at: at * at, range(pieces), steps=steps)
        assert squares == [at * at for at in range(pieces)]
        assert pool().both(lambda: 1, lambda: pool().map_brief("", abs, [-2, -3])) == (1, [2, 3])


@pytest.mark.parametrize("failing", [0, 1])
def test_an_error_on_any_thread_stops_the_others(failing):
    together = threading.Barrier(2, timeout=60)

    def work(signals, at):
        together.wait()
        if at == failing:
            raise KeyError(at)
        while not signals.any():
            time.sleep(0.001)

    with using(threads=2), pytest.raises(KeyError):
        pool().map("", work, range(9))


def test_work_has_ended_when_it_is_stopped():
    begun, ended = [], []

    def work(signals, at):
        begun.append(at)
        while not signals.any():
            time.sleep(0.001)
        ended.append(at)

    with using(threads=2), pytest.raises(Stopped):
        pool().map("", work, range(9), until=lambda: len(begun) == 2)
    assert sorted(ended) == [0, 1]


@pytest.mark.parametrize("kernel", ["ranked_rows.write_records", "listing.replay"])
def test_a_giant_basket_leaves_the_calling_thread_free_for_ctrl_c(monkeypatch, kernel):
    name, threads = f"basketry.mining.{kernel}", set()
    compiled = pkgutil.resolve_name(name)
    monkeypatch.setattr(name, lambda *args: threads.add(threading.get_ident()) or compiled(*args))
    assert len(bk.itemsets([range(30_000)], min_count=1, kind="closed", threads=1)) == 1
    assert len(threads) == 1
    assert threading.get_ident() not in threads
