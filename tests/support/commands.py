"""Runs `otree` and `coordlab` as a user would, with no inherited secrets or database."""

import csv
import io
import os
import subprocess
import sys
from pathlib import Path


def environment(**extra):
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("OTREE_") and name not in ("DATABASE_URL", "DYNO", "PORT")
    }
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return inherited | {"PATH": path, "PYTHONUNBUFFERED": "1", "PYTHONUTF8": "1"} | extra


def run(folder, name, *arguments, status=0, **variables):
    """Run a command to its end. With `status=None`, any exit status will do."""
    done = subprocess.run(
        [name, *map(str, arguments)],
        cwd=folder,
        env=environment(**variables),
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert status in (None, done.returncode), done.stdout[-3000:] + done.stderr[-3000:]
    return done


def rows(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))
