"""Starts Spark for tests and benchmarks: on loopback only, and without its web pages."""

import os
import sys
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from unittest import mock

LOOPBACK = "127.0.0.1"


@contextmanager
def session(master, settings=None):
    from pyspark.sql import SparkSession

    environment = {
        "SPARK_LOCAL_IP": LOOPBACK,
        "SPARK_LOCAL_HOSTNAME": LOOPBACK,
        "PYSPARK_PYTHON": sys.executable,
    }
    with TemporaryDirectory() as folder, mock.patch.dict(os.environ, environment):
        private = {
            "spark.driver.bindAddress": LOOPBACK,
            "spark.driver.host": LOOPBACK,
            "spark.connect.grpc.binding.address": LOOPBACK,
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.local.dir": folder,
            "spark.sql.warehouse.dir": folder,
            "spark.log.level": "ERROR",
        }
        spark = SparkSession.builder.master(master).config(map=private | (settings or {}))
        with spark.getOrCreate() as started:
            yield started
