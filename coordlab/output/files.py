"""Files that are whole or absent, and cells that a spreadsheet will not run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from coordlab.errors import InputError


def make_folder(folder: Path) -> Path:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give a folder, which is created if need be.")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path to write to, which takes the name `path` only if the block succeeds."""
    scratch = make_folder(path.parent) / f".{path.name}.{os.getpid()}.part"
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def as_text(cell: Any) -> Any:
    """A cell that a spreadsheet would take for a formula, behind the apostrophe that stops it."""
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + cell
    return cell
