"""Writes files completely or not at all, and never overwrites a file that a user made."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, TypeVar
from uuid import uuid4

from coordlab.errors import InputError

# After a plus, many digits are a telephone number, which a spreadsheet would round.
_SIGNED_NUMBER = re.compile(r"(-\d+|\+\d{1,6})([.,]\d+)?(e[-+]?\d+)?", re.ASCII)

Cell = TypeVar("Cell")
Content = str | bytes | Path  # a path is a finished file, which is moved into place


class Outputs:
    """What one command writes to a folder.

    The command replaces or removes a file only if it wrote that file itself and nobody has edited
    it since. It knows this from a hidden record of checksums. With `force`, it replaces any file
    except an input.

    Create this object before the work starts, with the `names` that are known by then. A problem
    with those files is then reported at once, and not after the work.
    """

    def __init__(
        self,
        command: str,
        folder: str | Path,
        names: Iterable[str] = (),
        *,
        inputs: Iterable[str | Path] = (),
        force: bool = False,
    ) -> None:
        self.command, self.folder, self.force = command, Path(folder), force
        self._inputs = [path for path in inputs if os.path.isfile(path)]
        self._check(names)

    def write(self, files: Mapping[str, Content]) -> None:
        """Put these in place of the command's earlier files: all of them, or none.

        Names are relative to the folder, with forward slashes.
        """
        self._check(files)
        stale = dict.fromkeys(name for name in self._recorded() if name not in files)
        record = "".join(f"{_checksum(content)}  {name}\n" for name, content in files.items())
        change_together(self.folder, {self._record.name: record, **stale, **files})

    @property
    def _record(self) -> Path:
        return self.folder / f".coordlab-{self.command}"

    def _recorded(self) -> dict[str, str]:
        """The checksum of each file that the command wrote last time."""
        text = self._record.read_text("utf-8", "replace") if self._record.is_file() else ""
        entries = (line.partition("  ") for line in text.splitlines())
        return {
            name: checksum
            for checksum, _, name in entries
            if self.folder.resolve() in (self.folder / name).resolve().parents
        }

    def _check(self, names: Iterable[str]) -> None:
        recorded, objections = self._recorded(), []
        _check_folder(self.folder)
        for name in dict.fromkeys([*names, *recorded]):
            path = self.folder / name
            _check_folder(path.parent)
            if not path.exists():
                continue
            if path.is_dir() or any(map(path.samefile, self._inputs)):
                what = "a folder" if path.is_dir() else "an input"
                raise InputError(f"This would overwrite {path}, {what}. Give another --out.")
            with _explaining_locks(path):
                path.open("r+b").close()
            if self.force or path.stat().st_size == 0:
                continue
            if name not in recorded:
                objections.append(f"{path}, which is not on record as written by {self.command}")
            elif recorded[name] != _checksum(path):
                objections.append(f"{path}, which has changed since {self.command} wrote it")
        if objections:
            more = f" (and {len(objections) - 3} more)" if len(objections) > 3 else ""
            raise InputError(
                f"This would overwrite {'; '.join(objections[:3])}{more}. Move such files, give "
                "another --out, or add --force (force=True in Python) to replace them."
            )


class OutputFile(Outputs):
    """One file under the same rule. It has its own record, so that jobs can share a folder."""

    def __init__(
        self, command: str, path: Path, *, inputs: Iterable[str | Path] = (), force: bool = False
    ) -> None:
        self.path = path
        super().__init__(command, path.parent, [path.name], inputs=inputs, force=force)

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """Open the file to write in pieces. It gets its name only if the `with` block succeeds."""
        with _scratch(self.folder) as scratch:
            growing = scratch / "growing"
            with growing.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            self.write({self.path.name: growing})

    @property
    def _record(self) -> Path:
        return self.folder / f".coordlab-{self.command}-{self.path.name}.sha256"


def change_together(folder: Path, files: Mapping[str, Content | None]) -> None:
    """Write each file in turn, or remove one that has no content. A failure undoes them all."""
    with _scratch(folder) as scratch, ExitStack() as undo:
        new = [_on_disk(files[name], scratch / str(number)) for number, name in enumerate(files)]
        for number, name in enumerate(files):
            path, old = folder / name, None
            with _explaining_locks(path):
                # The last change is never undone, which saves copying a large single file.
                if path.exists() and number < len(files) - 1:
                    old = Path(shutil.copy2(path, scratch / f"{number}.old"))
                _change(path, new[number])
            undo.callback(_change, path, old)
        undo.pop_all()
    for subfolder in {(folder / name).parent for name in files if files[name] is None} - {folder}:
        with suppress(OSError):  # it still holds something
            subfolder.rmdir()


def make_folder(folder: Path) -> Path:
    _check_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path to write to, which takes the name `path` only if the block succeeds.

    This is for the program's working files. What a user asked for goes through `Outputs`.
    """
    scratch = make_folder(path.parent) / f".{path.name}.{os.getpid()}.part"
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def as_text(cell: Cell) -> Cell | str:
    """Put an apostrophe before text that a spreadsheet would otherwise run as a formula."""
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return cell if _SIGNED_NUMBER.fullmatch(cell) else "'" + cell
    return cell


def _check_folder(folder: Path) -> None:
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file. Give a folder, which is created if need be.")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"You may not write to {nearest}. Give another folder.")


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """A temporary folder inside `folder`, because a rename is atomic only within one disk."""
    # On Windows, the lab's other users could not open files that `tempfile` had created.
    scratch = make_folder(folder / f".coordlab-{uuid4().hex[:8]}.part")
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _checksum(content: Content) -> str:
    with content.open("rb") if isinstance(content, Path) else BytesIO(_bytes(content)) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def _on_disk(content: Content | None, path: Path) -> Path | None:
    if content is None or isinstance(content, Path):
        return content
    path.write_bytes(_bytes(content))
    return path


def _change(path: Path, new: Path | None) -> None:
    if new:
        new.replace(make_folder(path.parent) / path.name)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def _explaining_locks(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise InputError(
            f"{path} is read-only, or open in a program such as Excel. Close it and try again. "
            "No file was changed."
        ) from None
