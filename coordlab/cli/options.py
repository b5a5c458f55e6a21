"""Kinds of option that several commands take."""

import glob
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from coordlab.errors import InputError

Several = Annotated[list[str] | None, Parameter(negative=(), json_list=False)]
Flag = Annotated[bool, Parameter(negative=())]
Force = Annotated[
    bool, Parameter(negative=(), help="Also replace files that you edited or made yourself.")
]


def expanded(files: Iterable[Path]) -> list[Path]:
    """The files that a pattern such as payments-*.csv names. Windows' shells do not expand it."""
    found: list[Path] = []
    for file in map(Path.expanduser, files):
        matches = [str(file)] if file.exists() else sorted(glob.glob(str(file)))
        if not matches:
            raise InputError(f"There is no file {file}, looking from {Path.cwd()}.")
        found += map(Path, matches)
    return found
