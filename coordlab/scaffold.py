"""Writes a new study: the oTree apps, their settings, and all that Heroku needs."""

import base64
import hashlib
import shutil
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import agents
from coordlab.errors import InputError
from coordlab.output.files import make_folder

_PACKAGE = Path(__file__).parent
# A wheel carries the study's files inside the package. A checkout has them beside it.
_SOURCE = _PACKAGE / "study" if (_PACKAGE / "study").is_dir() else _PACKAGE.parent
STUDY_FILES = (
    ".python-version", "Procfile", "_locale", "_static", "app.json", "battle_of_sexes",
    "min_effort", "requirements.txt", "settings.py", "wording",
)  # fmt: skip

_GITIGNORE = """\
__pycache__/
.venv/
*.mo
# Secrets, and data that hold participants' IDs.
.secrets.env
*.sqlite3*
*.otreezip
*payments*.csv
all_apps_wide*.csv
pay/
"""
_EXAMPLE = """\
# This file is the session config "my_design". `coordlab simulate`, `plan` and `report` take it too.
preset = "min_effort"
participants = 12
blocks = 3
rounds = 10
costs = [100, 500, 900]
points_per_unit = 15000
"""


def write_study(folder: Path) -> None:
    make_folder(folder)
    if taken := sorted(path.name for path in folder.iterdir() if _would_clash(path)):
        raise InputError(f"{folder} already holds {taken[0]}. Give a new or empty folder.")
    for name, source in _study_files().items():
        make_folder((folder / name).parent)
        shutil.copyfile(source, folder / name)
    (folder / ".gitignore").write_text(_GITIGNORE)
    (folder / "my_design.toml").write_text(_EXAMPLE)
    wheel = _write_wheel(make_folder(folder / "vendor"))
    pins = (folder / "requirements.txt").read_text()
    (folder / "requirements.txt").write_text(pins.replace("\n-e .\n", f"\n./vendor/{wheel}\n"))


def _would_clash(path: Path) -> bool:
    return path.name not in (".git", ".venv", "venv", ".DS_Store")


def _files(root: Path) -> list[Path]:
    found = sorted(root.rglob("*")) if root.is_dir() else [root]
    return [f for f in found if f.is_file() and "__pycache__" not in f.parts and f.suffix != ".mo"]


def _study_files() -> dict[str, Path]:
    files = [file for name in STUDY_FILES for file in _files(_SOURCE / name)]
    return {file.relative_to(_SOURCE).as_posix(): file for file in files}


def _write_wheel(folder: Path) -> str:
    """Pack the installed coordlab, so that a server installs this very version without PyPI."""
    installed = distribution("coordlab")
    info = f"coordlab-{installed.version}.dist-info"
    contents = {
        file.relative_to(package.parent).as_posix(): file.read_bytes()
        for package in (Path(agents.__file__).parent, _PACKAGE)
        for file in _files(package)
    }
    contents |= {f"coordlab/study/{name}": f.read_bytes() for name, f in _study_files().items()}
    for name in ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE"):
        contents[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in contents.items()]
    contents[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    wheel = f"coordlab-{installed.version}-py3-none-any.whl"
    with ZipFile(folder / wheel, "w", ZIP_DEFLATED) as archive:
        for name, data in contents.items():
            archive.writestr(name, data)
    return wheel


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
