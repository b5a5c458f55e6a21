"""A throwaway Postgres server on loopback."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from glob import glob
from itertools import count
from pathlib import Path

from tests.support.server import free_port


def programs():
    """The folder of Postgres's server programs, which Debian keeps off the path."""
    found = glob("/usr/lib/postgresql/*/bin/initdb") or [shutil.which("initdb")]
    return found[-1] and Path(found[-1]).parent


@contextmanager
def postgres():
    """Yields a function that makes a new database and returns its URL."""
    port, numbers = str(free_port()), count()
    user = "postgres" if os.geteuid() == 0 else None  # Postgres refuses to run as root

    with tempfile.TemporaryDirectory() as folder:

        def run(name, *arguments):
            command = [programs() / name, *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        def new_database():
            name = f"study{next(numbers)}"
            run("createdb", "-h", "127.0.0.1", "-p", port, "-U", "lab", name)
            return f"postgres://lab@127.0.0.1:{port}/{name}"  # as Heroku spells it

        if user:
            shutil.chown(folder, user)
        run("initdb", "-D", "data", "-U", "lab", "-A", "trust", "-E", "UTF8", "--no-sync")
        options = f"-p {port} -h 127.0.0.1 -k {folder} -c fsync=off"
        run("pg_ctl", "start", "-w", "-D", "data", "-l", "log", "-o", options)
        try:
            yield new_database
        finally:
            run("pg_ctl", "stop", "-w", "-D", "data", "-m", "immediate")
