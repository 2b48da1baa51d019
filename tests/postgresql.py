"""A PostgreSQL server of our own, which listens only on a socket in a temporary folder."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

PASSWORD = "kettle@97/on#the:hob?%"


def programs():
    """Their folder, if they can run here. Debian keeps it off the PATH."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return found and os.name == "posix" and Path(found).resolve().parent


def uri(folder, password=None):
    return f"postgresql://analyst:{password or quote(PASSWORD, '')}@/postgres?host={folder}"


@contextmanager
def server():
    """Yields the folder of its socket."""
    with tempfile.TemporaryDirectory() as folder:
        user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
        if user:
            shutil.chown(folder, user)

        def run(program, *words):
            command = [programs() / program, "-D", "data", *words]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(PASSWORD)
        login = "--username=analyst", "--pwfile=password", "--auth=scram-sha-256"
        run("initdb", *login, "--encoding=UTF8", "--locale=C", "--no-sync")
        run("pg_ctl", "start", "--log=log", f"--options=-F -h '' -k {folder}")
        try:
            yield folder
        finally:
            run("pg_ctl", "stop", "--mode=immediate")
