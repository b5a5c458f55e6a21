"""Reads a design's words from the files of a study."""

import re
import unicodedata
from pathlib import Path
from urllib.parse import unquote

from coordlab.inputs.text_files import read_text
from coordlab.texts import catalogues
from coordlab.texts.study import NEW_STUDY, Study
from coordlab.texts.wording_files import WordingError, with_plain_placeholders

FOLDER = "wording"
INSTRUCTIONS, QUIZ, TEXTS, SURVEY = "instructions.md", "quiz.toml", "texts.toml", "survey.toml"
CONSENT, DEBRIEFING = "consent.html", "debriefing.html"
FILES = (INSTRUCTIONS, QUIZ, TEXTS, SURVEY, CONSENT, DEBRIEFING)
TO_WRITE = "<!-- TO WRITE"  # marks what `coordlab wording` could not put into words
PICTURE_TYPES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".svg": "svg+xml"}

_LARGEST_TEXT = 200_000  # bytes
_LARGEST_PICTURES = 4_000_000  # bytes in all, since they are sent as part of the page
_START_OF_A_WORD_DOCUMENT = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")

Files = dict[str, bytes]  # by their path in the study


def own_folder(study: Study, name: str) -> str:
    """wording/NAME or, for a design that came with its folder, such as examples/wording/NAME."""
    if not name:
        return ""
    found = [*study.home.glob(f"{FOLDER}/*/"), *sorted(study.home.glob(f"*/{FOLDER}/*/"))]
    for path in found:
        if path.name == name and not path.relative_to(study.home).match("upgrade-*/*/*"):
            return path.relative_to(study.home).as_posix()
    there = sorted(path.name for path in study.home.glob(f"{FOLDER}/*/"))
    known = f" The folders there are {', '.join(there)}." if there else ""
    raise WordingError(
        f"{FOLDER}/{name}",
        0,
        f'The design has wording = "{name}", but there is no such folder.{known} '
        f"To start one, run: coordlab wording DESIGN --out {FOLDER}/{name}",
    )


def texts_and_pictures(study: Study, folders: list[str]) -> Files:
    """Each text from the first of the folders that has it, and the pictures that they name."""
    found: dict[str, tuple[str, Path]] = {}
    for folder in folders:
        for file, path in _texts_in(study.home, folder).items():
            found.setdefault(file, (folder, path))
    # A study that has deleted its survey wants none.
    ours = (CONSENT, DEBRIEFING) if study.home == study.folder else (CONSENT, DEBRIEFING, SURVEY)
    for file in ours:
        found.setdefault(file, (FOLDER, NEW_STUDY / FOLDER / file))
    texts = {
        f"{folder}/{file}": as_utf8(path, f"{folder}/{path.name}")
        for file, (folder, path) in found.items()
    }
    return texts | _pictures(study.home, folders, b" ".join(texts.values()).decode())


def templates(study: Study, app: str) -> Files:
    paths = [*study.folder.glob(f"{app}/*.html"), *study.folder.glob("_templates/lab/*.html")]
    paths += (path for path in study.folder.glob("_templates/**/*.html") if path.name.islower())
    names = sorted(path.relative_to(study.folder).as_posix() for path in paths)
    return {name: as_utf8(study.folder / name, name) for name in names}


def catalogues_of(study: Study) -> Files:
    paths = {path.as_posix(): study.folder / path for path in catalogues.paths_for(study.language)}
    return {name: read_text(path).encode() for name, path in paths.items() if path.exists()}


def as_utf8(path: Path, name: str) -> bytes:
    if path.stat().st_size > _LARGEST_TEXT:
        raise WordingError(name, 0, f"The file is too large. The limit is {_LARGEST_TEXT:,} bytes.")
    if path.read_bytes().startswith(_START_OF_A_WORD_DOCUMENT):
        raise WordingError(name, 0, "This is a Word document. In Word, save it as “Plain Text”.")
    text = unicodedata.normalize("NFC", re.sub("\r\n?", "\n", read_text(path))).replace("\0", "")
    return (text if ".toml" in name.lower() else with_plain_placeholders(text)).encode()


def _texts_in(home: Path, folder: str) -> dict[str, Path]:
    paths = [path for path in sorted((home / folder).glob("[!.~]*")) if path.is_file()]
    found: dict[str, Path] = {}
    for path in paths:
        # Notepad adds ".txt" to a name, and Windows does not tell capitals from small letters.
        meant = path.name.lower().removesuffix(".txt")
        if meant in FILES or path.suffix == ".html":
            first = found.setdefault(meant if meant in FILES else path.name, path)
            if first != path:
                problem = f"Keep only one of this file and {first.name}."
                raise WordingError(f"{folder}/{path.name}", 0, problem)
    if folder != FOLDER:
        _refuse_misnamed(folder, paths, [file for file in FILES if file not in found])
    return found


def _refuse_misnamed(folder: str, paths: list[Path], missing: list[str]) -> None:
    """A file such as instructions.docx would be passed over, and people would read our text."""
    for file in missing:
        stem = file.partition(".")[0].removesuffix("s")
        for path in paths:
            is_text = path.suffix.lower() not in (*PICTURE_TYPES, ".pdf")
            if is_text and path.name.lower().partition(".")[0].removesuffix("s") == stem:
                problem = f"This file is not read. Save it as plain text, with the name {file}."
                raise WordingError(f"{folder}/{path.name}", 0, problem)


def _pictures(home: Path, folders: list[str], texts: str) -> Files:
    """The pictures whose paths stand in the texts, from the first folder that has each."""
    named, found = unquote(texts).lower().replace("\\", "/"), dict[str, tuple[str, Path]]()
    for folder in folders:
        for path in sorted((home / folder).rglob("*")):
            inside = unicodedata.normalize("NFC", path.relative_to(home / folder).as_posix())
            if path.suffix.lower() in PICTURE_TYPES and inside.lower() in named:
                found.setdefault(inside.lower(), (f"{folder}/{inside}", path))
    sizes = {name: path.stat().st_size for name, path in found.values()}
    if sum(sizes.values()) > _LARGEST_PICTURES:
        problem = f"The pictures have over {_LARGEST_PICTURES / 1e6:.0f} MB. Make this one smaller."
        raise WordingError(max(sizes, key=sizes.__getitem__), 0, problem)
    return {name: path.read_bytes() for name, path in found.values()}
