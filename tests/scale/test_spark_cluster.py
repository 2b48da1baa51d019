"""Two worker processes, reached through Spark Connect."""

import os
import shutil
from itertools import count

import psutil
import pytest

from tests.scale.twins import check, in_partitions, needs_java
from tests.support import needs_linux, random_baskets

pytestmark = [needs_java, pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")]

PARTS = [random_baskets(seed, 400, 30, 6) for seed in range(4)]
OPTIONS = {"item": "items", "min_support": 0.05, "min_confidence": 0.3}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    from tests.scale.sessions import Cluster

    with Cluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running


def with_a_kill(frame, cluster, folder, after):
    """The same rows. Once so many tasks have passed them on, the next kills its own worker."""
    workers = {worker.pid for worker in cluster.workers if worker.poll() is None}

    def pass_on(batches):
        for turn in count():
            try:
                (folder / str(turn)).touch(exist_ok=False)
                break
            except FileExistsError:
                continue
        if turn == after:
            (worker,) = (parent for parent in psutil.Process().parents() if parent.pid in workers)
            worker.kill()
            os._exit(1)
        yield from batches

    return frame.mapInArrow(pass_on, frame.schema)


def living(cluster):
    return sum(worker.poll() is None for worker in cluster.workers)


def test_order_lines_through_connect(cluster):
    assert type(cluster.spark).__module__ == "pyspark.sql.connect.session"
    lines = [(f"T{at}", f"sku {item}") for at, basket in enumerate(PARTS[0]) for item in basket]
    frame = cluster.spark.createDataFrame(lines, "order string, product string")
    assert len(check("itemsets", frame, basket="order", item="product", min_support=0.05)) > 100


@needs_linux
def test_nothing_listens_beyond_loopback(cluster):
    ours = {process.pid for process in (cluster.server, *cluster.workers)}
    sockets = [s for s in psutil.net_connections() if s.pid in ours and not s.raddr]
    assert {s.laddr.ip.removeprefix("::ffff:") for s in sockets} == {"127.0.0.1"}


@pytest.mark.parametrize("strategy", ["data", "task"])
def test_a_worker_is_killed_mid_job(cluster, tmp_path, strategy):
    if living(cluster) < 2:
        cluster.add_worker()
    frame, local = in_partitions(cluster.spark, *PARTS)
    if strategy == "data":  # After the item counts and the proposals, while candidates are counted.
        frame = with_a_kill(frame, cluster, tmp_path, after=2 * len(PARTS) + 2)
        found = check("rules", frame, local, strategy=strategy, **OPTIONS)
    else:  # In the last stage, so that its part of every shuffle is lost and must be made again.

        def then(rules):
            return with_a_kill(rules, cluster, tmp_path, after=2)

        found = check("rules", frame, local, then, strategy=strategy, partitions=4, **OPTIONS)
    assert len(found) > 30
    assert living(cluster) == 1
