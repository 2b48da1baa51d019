"""The kernels in other processes: on other processors, and interrupted."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import basketry as bk
from tests.support import found_rules, needs_posix, python, random_baskets

TESTS = Path(__file__).parent.parent


def test_with_bounds_checks_on_a_processor_with_no_extensions():
    env = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_BOUNDSCHECK": "1"}
    files = [
        TESTS / "mining/test_definitions.py",
        TESTS / "mining/test_from_itemsets.py",
        TESTS / "kernels/test_cells.py",
    ]
    done = python("-m", "pytest", "-x", "-p", "no:cacheprovider", *files, env=env)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    "start",
    [
        "import basketry",
        "from basketry.cli.commands import app; app(['rules', '--help'], standalone_mode=False)",
    ],
)
def test_importing_and_help_load_no_numba(start):
    assert python("-c", f"import sys; {start}; sys.exit('numba' in sys.modules)").returncode == 0


@needs_posix
@pytest.mark.parametrize(
    "endless",
    [
        "bk.count_itemsets(hard, min_count=min_count)",
        "bk.count_itemsets(hard, min_count=min_count, kind='closed')",
        "bk.count_itemsets(hard, min_count=min_count, algorithm='fpgrowth')",
        "bk.count_sequences(hard, layout='sequences', min_count=min_count)",
        "bk.count_rules([range(22)] * 2, min_count=min_count)",
    ],
)
def test_ctrl_c_stops_the_threads(endless):
    script = f"""
import basketry as bk
hard = [[item for item in range(80) if item != lacking] for lacking in range(80)]
for min_count in (99, 1):
    {endless}
    print(flush=True)
"""
    bk.rules([[1, 2]], min_count=1)  # So that the child has nothing to compile meanwhile.
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        try:
            child.stdout.readline()
            time.sleep(1)
            os.kill(child.pid, signal.SIGINT)
            assert b"KeyboardInterrupt" in child.communicate(timeout=60)[1]
        finally:
            child.kill()


def test_mining_from_several_threads_at_once():
    data = bk.load(random_baskets(1, 500, 100, 7))
    expected = found_rules(bk.rules(data, min_count=5))
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: found_rules(bk.rules(data, min_count=5)), range(4)))
    assert results == [expected] * 4


def test_rows_do_not_depend_on_the_hash_seed():
    baskets = "[set('abcd'), set('bcde'), set('ace')]"
    script = f"import basketry as bk; print(list(bk.rules({baskets}, min_count=1)))"
    outputs = {python("-c", script, env={"PYTHONHASHSEED": seed}).stdout for seed in "12"}
    assert len(outputs) == 1
    assert "Rule(" in outputs.pop()
