"""The kernels in other processes: on other processors, with a bad cache, and interrupted."""

import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import basketry as bk
from tests.support import found_rules, python, random_baskets

TESTS = Path(__file__).parent.parent
LOAD = "import basketry as bk; print(bk.load([['a', 'b'], ['a']]).item_counts)"


def test_with_bounds_checks_on_a_processor_with_no_extensions():
    env = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_BOUNDSCHECK": "1"}
    files = [
        TESTS / "mining/test_definitions.py",
        TESTS / "mining/test_given.py",
        TESTS / "kernels/test_cells.py",
    ]
    done = python("-m", "pytest", "-x", "-p", "no:cacheprovider", *files, env=env)
    assert done.returncode == 0, done.stdout


def test_a_damaged_cache_is_ignored_and_mended(tmp_path):
    def load():
        done = python("-c", LOAD, env={"BASKETRY_CACHE": str(tmp_path)})
        assert done.stdout == "[2 1]\n"
        return done.stderr.count("Compiling")

    assert (load(), load()) == (1, 0)
    for at, path in enumerate(sorted(tmp_path.iterdir())):
        content = bytearray(path.read_bytes())
        content[len(content) // 3] ^= 1
        path.write_bytes(content if at % 2 else content[:100])
    assert (load(), load()) == (1, 0)


def test_an_unwritable_cache_only_costs_time(file):
    done = python("-c", LOAD, env={"BASKETRY_CACHE": str(file("") / "folder")})
    assert done.stdout == "[2 1]\n"
    assert done.stderr.count("Set BASKETRY_CACHE") == 1


def test_a_change_to_any_kernel_source_empties_the_cache(tmp_path):
    shutil.copytree(Path(bk.__file__).parent, tmp_path / "basketry")
    env = {"BASKETRY_CACHE": str(tmp_path / "cache"), "PYTHONPATH": str(tmp_path)}
    python("-c", LOAD, env=env)
    with (tmp_path / "basketry/kernels/vectors.py").open("a") as source:
        source.write("# changed\n")
    assert "Compiling" in python("-c", LOAD, env=env).stderr


@pytest.mark.parametrize(
    "start",
    [
        "import basketry",
        "from basketry.cli.commands import app; app(['rules', '--help'], standalone_mode=False)",
    ],
)
def test_importing_and_help_load_no_numba(start):
    assert python("-c", f"import sys; {start}; sys.exit('numba' in sys.modules)").returncode == 0


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
@pytest.mark.parametrize(
    "endless",
    [
        "bk.count_itemsets(hard, min_count=min_count)",
        "bk.count_itemsets(hard, min_count=min_count, kind='closed')",
        "bk.count_itemsets(hard, min_count=min_count, algorithm='fpgrowth')",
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
