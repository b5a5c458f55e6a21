"""coordlab.lock: the checksums of the files that coordlab wrote into a study.

They show which files the researcher has edited, and whether the study needs an upgrade.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

from packaging.version import Version

from coordlab.errors import InputError
from coordlab.inputs.text_files import read_text
from coordlab.scaffold.sources import study_files

RECORD = "coordlab.lock"
# Release 0.1.0 wrote no record. This is the one that it would have written.
_FIRST_RECORD = Path(__file__).with_name("0.1.0.lock")


@dataclass(frozen=True)
class Record:
    release: str
    sources: str  # one checksum of all the package's study files
    files: dict[str, str]  # the checksum of each file as the study was given it

    @classmethod
    def of(cls, given: Mapping[str, bytes]) -> "Record":
        return cls(release(), _sources(), {name: checksum(given[name]) for name in sorted(given)})

    def text(self) -> bytes:
        return f"{json.dumps(asdict(self), indent=1)}\n".encode()


def release() -> str:
    return Version(version("coordlab")).public


def checksum(content: bytes) -> str:
    """It ignores line ends, which git changes on Windows."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def read_record(folder: Path) -> Record | None:
    """None if `coordlab new` did not make the folder, as with a clone of the repository."""
    if not (folder / RECORD).exists():
        first = _read(_FIRST_RECORD)
        return first if _was_given(folder, first) else None
    record = _read(folder / RECORD)
    if Version(record.release) > Version(release()):
        raise InputError(
            f"This study needs coordlab {record.release}, and {release()} is installed. "
            "In its folder, run: pip install -r requirements.txt"
        )
    return record


def require_upgraded(folder: Path = Path()) -> None:
    """Refuse a study whose apps, scripts and catalogues are from another version of coordlab."""
    if (record := read_record(folder)) and record.sources != _sources():
        raise InputError(
            "This study was made by another version of coordlab. In its folder, run: "
            "coordlab upgrade\nThat keeps your database, secrets, wording, designs and settings."
        )


def _sources() -> str:
    files = sorted(study_files().items())
    return checksum("".join(name + checksum(content) for name, content in files).encode())


def _read(path: Path) -> Record:
    try:
        record = Record(**json.loads(read_text(path)))
        Version(record.release)
        # An upgrade removes files by these names, so none may lead out of the study.
        if not any(Path(name).anchor or ".." in Path(name).parts for name in record.files):
            return record
    except (ValueError, TypeError):
        pass
    raise InputError(f"{path} is damaged. Restore it from git or from a copy of the study.")


def _was_given(folder: Path, record: Record) -> bool:
    """Whether requirements.txt names the record's wheel, or one of its apps is unedited."""

    def content(name: str) -> bytes:
        return (folder / name).read_bytes() if (folder / name).is_file() else b""

    return any(
        (name.endswith(".whl") and name.encode() in content("requirements.txt"))
        or (name.endswith("/__init__.py") and checksum(content(name)) == given)
        for name, given in record.files.items()
    )
