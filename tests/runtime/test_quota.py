"""Threads, and a Spark task's memory, in a container on a host with 64 cores."""

import pytest

from tests.support import python

V1, V2 = "sys/fs/cgroup/cpu", "sys/fs/cgroup"
FOUR_CORES = {"proc/self/cgroup": "0::/\n", f"{V2}/cpu.max": "400000 100000\n"}


def version_1(quota):
    return {
        "proc/self/cgroup": "3:cpuset:/\n2:cpu,cpuacct:/docker/abc\n",
        f"{V1}/cpu.cfs_quota_us": f"{quota}\n",
        f"{V1}/cpu.cfs_period_us": "50000\n",
    }


def in_container(files, code):
    script = f"""
import os, pathlib
files, read_text = {files!r}, pathlib.Path.read_text

def mocked(path, *args, **options):
    name = path.as_posix()[1:]
    if not name.startswith(("proc/self/cgroup", "sys/fs/cgroup")):
        return read_text(path, *args, **options)
    if name not in files:
        raise FileNotFoundError(name)
    return files[name]

pathlib.Path.read_text = mocked
os.sched_getaffinity = lambda pid: range(64)
from basketry.runtime.context import current
{code}
"""
    done = python("-c", script)
    assert done.returncode == 0, done.stderr
    return int(done.stdout)


@pytest.mark.parametrize(
    ("files", "threads"),
    [
        (FOUR_CORES, 4),
        (version_1(200_000), 4),
        (version_1(5000), 1),
        (version_1(-1), 64),
        (version_1(5_000_000), 64),
        (
            {
                "proc/self/cgroup": "0::/pod/box/job\n",
                f"{V2}/pod/cpu.max": "250000 100000\n",
                f"{V2}/pod/box/cpu.max": "800000 100000\n",
                f"{V2}/pod/box/job/cpu.max": "max 100000\n",
            },
            3,
        ),
        ({}, 64),
    ],
)
def test_threads_keep_to_the_quota(files, threads):
    assert in_container(files, "print(current().threads)") == threads


def test_a_spark_task_gets_its_share_of_the_container():
    pytest.importorskip("pyspark", reason="needs the extra 'spark'")
    code = """
from basketry.scale.cluster import tasks
tasks.TaskContext.get = lambda: type("Task", (), {"cpus": lambda: 1})
with tasks.in_task():
    print(current().budget)
"""
    assert in_container(FOUR_CORES | {f"{V2}/memory.max": "800000000\n"}, code) == 100_000_000
