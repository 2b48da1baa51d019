"""Starts Spark for tests and benchmarks: on loopback only, and without its web pages."""

import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import pyspark
from pyspark.sql import SparkSession

LOOPBACK = "127.0.0.1"

_HOME = Path(pyspark.__file__).parent
_ENVIRONMENT = {
    "SPARK_HOME": str(_HOME),
    "SPARK_LOCAL_IP": LOOPBACK,
    "SPARK_LOCAL_HOSTNAME": LOOPBACK,
    "PYSPARK_PYTHON": sys.executable,
    # For Arrow. On Spark 4.0, a worker that is started by hand gets these from nowhere else.
    "JDK_JAVA_OPTIONS": (
        "--add-opens=java.base/java.nio=ALL-UNNAMED -Dio.netty.tryReflectionSetAccessible=true"
    ),
}
_START_SECONDS = 180


def _private(folder):
    return {
        "spark.driver.bindAddress": LOOPBACK,
        "spark.driver.host": LOOPBACK,
        "spark.connect.grpc.binding.address": LOOPBACK,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.local.dir": folder,
        "spark.sql.warehouse.dir": folder,
        "spark.log.level": "ERROR",
    }


@contextmanager
def session(master, settings=None):
    with TemporaryDirectory() as folder, mock.patch.dict(os.environ, _ENVIRONMENT):
        builder = SparkSession.builder.master(master)
        with builder.config(map=_private(folder) | (settings or {})).getOrCreate() as spark:
            yield spark


class Cluster:
    """A Spark Connect server and its workers, each a process. `spark` is a client."""

    def __init__(self, folder):
        self.workers, self._folder, self._running = [], folder, ExitStack()
        self._driver_port, self._connect_port = _free_ports(2)

    def __enter__(self):
        with ExitStack() as on_failure:
            on_failure.push(self)
            self._running.enter_context(mock.patch.dict(os.environ, _ENVIRONMENT))
            self.server = self._start_server()
            self._wait_for(self._driver_port)
            self.add_worker()
            self.add_worker()
            self._wait_for(self._connect_port)
            address = f"sc://{LOOPBACK}:{self._connect_port}"
            self.spark = SparkSession.builder.remote(address).create()
            self._running.callback(self.spark.stop)
            on_failure.pop_all()
        return self

    def __exit__(self, *error):
        self._running.close()

    def add_worker(self):
        options = {
            "driver-url": f"spark://CoarseGrainedScheduler@{LOOPBACK}:{self._driver_port}",
            "executor-id": len(self.workers),
            "hostname": LOOPBACK,
            "cores": 1,
            "app-id": "test",
        }
        arguments = [part for name, value in options.items() for part in (f"--{name}", value)]
        main = "org.apache.spark.executor.CoarseGrainedExecutorBackend"
        self.workers.append(self._run("spark-class", main, *arguments))

    def _start_server(self):
        source, folder = Path(__file__).with_name("ByHand.java"), self._folder
        subprocess.run(["javac", "-cp", _HOME / "jars/*", "-d", folder, source], check=True)
        (services := folder / "META-INF/services").mkdir(parents=True)
        (services / "org.apache.spark.scheduler.ExternalClusterManager").write_text("ByHand")
        settings = _private(folder) | {
            "spark.master": "spark-by-hand",
            "spark.driver.extraClassPath": folder,
            "spark.driver.port": self._driver_port,
            "spark.connect.grpc.binding.port": self._connect_port,
            "spark.shuffle.io.retryWait": "100ms",
        }
        arguments = [f"--conf={name}={value}" for name, value in settings.items()]
        main = "org.apache.spark.sql.connect.service.SparkConnectServer"
        return self._run("spark-submit", "--class", main, *arguments)

    def _run(self, script, *arguments):
        command = [_HOME / "bin" / script, *map(str, arguments)]
        process = self._running.enter_context(subprocess.Popen(command, cwd=self._folder))
        self._running.callback(process.kill)
        return process

    def _wait_for(self, port):
        deadline = time.monotonic() + _START_SECONDS
        while self.server.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if not probe.connect_ex((LOOPBACK, port)):
                    return
            time.sleep(0.1)
        raise RuntimeError("The Spark Connect server did not start.")


def _free_ports(count):
    with ExitStack() as held:
        servers = [held.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in servers]
