import os
import signal

import platformdirs
import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Most inputs here are small enough to be interpreted, which would leave the machine code untested.
os.environ.setdefault("BASKETRY_ALWAYS_COMPILE", "1")

# A test that moves the home folder would otherwise compile everything again.
os.environ.setdefault("BASKETRY_CACHE", platformdirs.user_cache_dir("basketry"))

# Spark's jobs here are too short to repay Java's optimising compiler.
os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")

# A background job ignores Ctrl-C, and so would the processes that tests send it to.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def file(tmp_path):
    """Writes text or bytes to a file, and returns its path."""

    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
