"""Writes a new study: the oTree apps, their settings, and all that Heroku needs."""

import re
import sys
from pathlib import Path

from coordlab.errors import InputError
from coordlab.output.files import change_together, make_folder
from coordlab.scaffold.record import RECORD, Record
from coordlab.scaffold.sources import study_files
from coordlab.scaffold.wheel import pack_wheel

_EXAMPLE = b"""\
# This file is the session config "my_design". `coordlab simulate`, `plan` and `report` take it too.
preset = "min_effort"
participants = 12
blocks = 3
rounds = 10
costs = [100, 500, 900]
points_per_unit = 15000
"""
_MAY_BE_THERE = (".git", ".venv", "venv", ".DS_Store", ".python-version")


def write_study(folder: Path) -> None:
    present = sorted(path.name for path in make_folder(folder).iterdir())
    if taken := [name for name in present if name not in _MAY_BE_THERE]:
        raise InputError(f"{folder} already holds {taken[0]}. Give a new or empty folder.")
    given = given_files()
    files = given | {"my_design.toml": _EXAMPLE, RECORD: Record.of(given).text()}
    change_together(folder, {name: files[name] for name in files if name not in present})


def given_files() -> dict[str, bytes]:
    """The files that `coordlab new` writes and `coordlab upgrade` renews."""
    files, (name, wheel) = study_files(), pack_wheel()
    pins = re.sub(rb"(?m)^-e \.(?=\r?$)", f"./vendor/{name}".encode(), files["requirements.txt"])
    return files | {
        "requirements.txt": pins,
        f"vendor/{name}": wheel,
        # Heroku installs this version. It is the running one, since pyenv also reads the file and
        # fails if that version is not installed.
        ".python-version": b"%d.%d\n" % sys.version_info[:2],
    }
