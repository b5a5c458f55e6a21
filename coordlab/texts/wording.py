"""A design's words: the files that they come from, and which of them are in use right now."""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from hashlib import sha256
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from coordlab.design import Design
from coordlab.inputs.text_files import read_text
from coordlab.texts import catalogues
from coordlab.texts.study import NEW_STUDY, TEMPLATES, Study, current_study
from coordlab.texts.survey import Question, survey_in
from coordlab.texts.wording_files import TomlFile, WordingError, with_plain_placeholders
from coordlab.texts.wording_texts import Keys, Rewording

FOLDER = "wording"
INSTRUCTIONS, QUIZ, TEXTS, SURVEY = "instructions.md", "quiz.toml", "texts.toml", "survey.toml"
CONSENT, DEBRIEFING = "consent.html", "debriefing.html"
FILES = (INSTRUCTIONS, QUIZ, TEXTS, SURVEY, CONSENT, DEBRIEFING)
PICTURE_TYPES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".svg": "svg+xml"}

_LARGEST_TEXT = 200_000  # bytes
_LARGEST_PICTURES = 4_000_000  # bytes in all, since they are sent as part of the page
_NAMES_ROLE = re.compile(r"\{\{(?!\s*say\s)[^}]*\brole\b")
_COMMENT = re.compile(r"\{#.*?#\}|<!--.*?-->", re.DOTALL)


@dataclass(frozen=True)
class Wording:
    """`files` are by their path in the study. Texts are UTF-8, however they were saved."""

    name: str  # of the folder in wording/, or ""
    language: str
    files: Mapping[str, bytes] = field(hash=False, repr=False)
    # The checksum of coordlab's templates when the files were read. If it is not today's, the
    # study's templates in `files` were written for another release, and are not used.
    release: str = ""
    is_stored: bool = False  # whether it is a session's copy

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(frozenset(self.files.items()))

    @property
    def folders(self) -> list[str]:
        """Where a file is looked for, in order."""
        return _folders(self.name)

    def path(self, name: str) -> str:
        """The path of one of `FILES`, or "" if the wording lacks it."""
        paths = (f"{folder}/{name}" for folder in self.folders)
        return next((path for path in paths if path in self.files), "")

    def has(self, name: str) -> bool:
        return bool(self.path(name))

    def text(self, path: str) -> str:
        return self.files.get(path, b"").decode()

    def toml(self, name: str) -> TomlFile:
        return TomlFile(self.path(name), self.text(self.path(name)))

    @cached_property
    def survey(self) -> list[Question]:
        return survey_in(self.toml(SURVEY))

    @cached_property
    def rewording(self) -> Rewording:
        return Rewording(self.toml(TEXTS))

    @cached_property
    def translations(self) -> dict[str, str]:
        paths = map(Path.as_posix, catalogues.paths_for(self.language))
        return catalogues.translations({path: self.text(path) for path in paths})

    @cached_property
    def by_role(self) -> bool:
        """Whether some of the instructions or the quiz must wait until roles are given out."""
        text = _COMMENT.sub("", self.text(self.path(INSTRUCTIONS)))
        quiz = self.toml(QUIZ).tables.values()
        questions = [each for entry in quiz for each in (entry if type(entry) is list else [entry])]
        asks_a_role = any(isinstance(each, dict) and "role" in each for each in questions)
        return asks_a_role or any(map(_NAMES_ROLE.search, [text, *map(str, questions)]))

    @cached_property
    def templates(self) -> dict[str, str]:
        """The path in `files` of each template that is taken from there, by the template's name."""
        paths = [path for path in self.files if path.endswith(".html")]
        found = {path: path for path in paths if path.startswith(f"{FOLDER}/")}
        found |= {f"{FOLDER}/{name}": self.path(name) for name in map(_last_part, found)}
        if self.release == our_templates_checksum():
            # An app's pages go with its Python code, which may get a new field. So only the
            # pieces that they include, such as rules.html, are kept. A page's name has a capital.
            pieces = (path for path in paths if _last_part(path).islower())
            found = {path: path for path in pieces if not path.startswith("_templates/")} | found
            copies = (path for path in paths if path.startswith("_templates/"))
            found |= {path.removeprefix("_templates/"): path for path in copies}
        return found

    @cached_property
    def fingerprint(self) -> str:
        """It changes with the words, but not with comments, line breaks or the folder's name."""
        if not self.release:
            return ""
        said: dict[str, object] = {"": [self.release, self.language, self.translations]}
        for path, content in self.files.items():
            key = _last_part(path) if path.startswith(f"{FOLDER}/") else path
            if path.endswith(".toml"):
                said[key] = TomlFile(path, self.text(path)).tables or None
            elif path.endswith((".md", ".html")):
                said[key] = _COMMENT.sub("", self.text(path)).split()
            elif not path.endswith(".po"):
                said[key] = sha256(content).hexdigest()
        listed = json.dumps(sorted(said.items()), default=str)
        # The letter keeps spreadsheets from reading it as a number.
        return "w" + sha256(listed.encode()).hexdigest()[:8]

    def sentence(self, english: str) -> str:
        """One of our sentences as these participants read it, with its blanks still unfilled."""
        if english not in self._sentences:
            translated = self.translations.get(english, english)
            self._sentences[english] = self.rewording.sentence(english, translated)
        return self._sentences[english]

    @cached_property
    def _sentences(self) -> dict[str, str]:
        return {}


def read_wording(design: Design, app: str = "") -> Wording:
    """A design's words as the study's files have them now. `app` is the folder of its game."""
    study, arm = current_study(), design.arm()
    _require_folder(study.folder, arm.wording)
    files = _own_files(study.folder, arm.wording)
    files |= _pictures(study.folder, arm.wording, b" ".join(files.values()).decode())
    templates = [
        *study.folder.glob(f"{app or arm.app}/*.html"),
        *study.folder.glob("_templates/lab/*.html"),
    ]
    for path in sorted(templates):
        name = path.relative_to(study.folder).as_posix()
        files[name] = _as_utf8(path, name)
    files |= _catalogues(study)
    return Wording(arm.wording, study.language, files, our_templates_checksum())


@lru_cache(8)
def plain_wording(study: Study) -> Wording:
    """The words of pages that belong to no session, and of sessions that did not keep their own."""
    name = f"{FOLDER}/{SURVEY}"
    survey = {name: _as_utf8(study.folder / name, name)} if (study.folder / name).exists() else {}
    return Wording("", study.language, survey | _catalogues(study))


@cache
def our_templates_checksum() -> str:
    words = (path.read_text("utf-8").split() for path in sorted(TEMPLATES.rglob("*.html")))
    return sha256(json.dumps(list(words)).encode()).hexdigest()[:16]


def _folders(name: str) -> list[str]:
    return [f"{FOLDER}/{name}", FOLDER] if name else [FOLDER]


def _last_part(path: str) -> str:
    return PurePosixPath(path).name


def _require_folder(study: Path, name: str) -> None:
    there = sorted(path.name for path in study.glob(f"{FOLDER}/*") if path.is_dir())
    if name and name not in there:
        known = f" The folders there are {', '.join(there)}." if there else ""
        raise WordingError(
            f"{FOLDER}/{name}",
            0,
            f'The design has wording = "{name}", but the study has no such folder.{known} '
            f"To start one, run: coordlab wording DESIGN --out {FOLDER}/{name}",
        )


def _own_files(study: Path, name: str) -> dict[str, bytes]:
    """Each text from the first folder that has it."""
    found: dict[str, tuple[str, Path]] = {}
    for folder in _folders(name):
        paths = [path for path in sorted(study.glob(f"{folder}/*")) if path.is_file()]
        for path in paths:
            # Notepad adds ".txt" to a name, and Windows does not tell capitals from small letters.
            meant = path.name.lower().removesuffix(".txt")
            if meant in FILES or path.suffix == ".html":
                file = meant if meant in FILES else path.name
                first_folder, first = found.setdefault(file, (folder, path))
                if first_folder == folder and first != path:
                    problem = f"Keep only one of this file and {first.name}."
                    raise WordingError(f"{folder}/{path.name}", 0, problem)
        if folder != FOLDER:
            _refuse_misnamed(folder, paths, [file for file in found if found[file][0] == folder])
    for file in (CONSENT, DEBRIEFING):
        found.setdefault(file, (FOLDER, NEW_STUDY / FOLDER / file))
    return {
        f"{folder}/{file}": _as_utf8(path, f"{folder}/{path.name}")
        for file, (folder, path) in found.items()
    }


def _refuse_misnamed(folder: str, paths: list[Path], found: list[str]) -> None:
    """A file such as instructions.docx would be passed over, and people would read our text."""
    for file in (file for file in FILES if file not in found):
        stem = file.partition(".")[0].removesuffix("s")
        for path in paths:
            is_text = path.suffix.lower() not in (*PICTURE_TYPES, ".pdf")
            if is_text and path.name.lower().partition(".")[0].removesuffix("s") == stem:
                problem = f"This file is not read. Save it as plain text, with the name {file}."
                raise WordingError(f"{folder}/{path.name}", 0, problem)


def _as_utf8(path: Path, name: str) -> bytes:
    if path.stat().st_size > _LARGEST_TEXT:
        raise WordingError(
            name, 0, f"This file is too large. The limit is {_LARGEST_TEXT:,} bytes."
        )
    if path.read_bytes().startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        raise WordingError(name, 0, "This is a Word document. In Word, save it as “Plain Text”.")
    text = unicodedata.normalize("NFC", re.sub("\r\n?", "\n", read_text(path)))
    return (text if ".toml" in name.lower() else with_plain_placeholders(text)).encode()


def _pictures(study: Path, name: str, texts: str) -> dict[str, bytes]:
    """The pictures whose names stand in the texts. Those of other wordings are left out."""
    named, found = unquote(texts).lower(), {}
    for path in sorted(study.glob(f"{FOLDER}/**/*")):
        inside = unicodedata.normalize("NFC", path.relative_to(study / FOLDER).as_posix())
        written = inside.removeprefix(f"{name}/").lower()
        if path.suffix.lower() in PICTURE_TYPES and written in named.replace("\\", "/"):
            found[f"{FOLDER}/{inside}"] = path
    if sum(path.stat().st_size for path in found.values()) > _LARGEST_PICTURES:
        largest = max(found, key=lambda key: found[key].stat().st_size)
        limit = f"{_LARGEST_PICTURES / 1e6:.0f} MB"
        raise WordingError(largest, 0, f"The pictures have more than {limit}. Make this smaller.")
    return {key: path.read_bytes() for key, path in found.items()}


def _catalogues(study: Study) -> dict[str, bytes]:
    paths = (
        path for path in catalogues.paths_for(study.language) if (study.folder / path).exists()
    )
    return {path.as_posix(): read_text(study.folder / path).encode() for path in paths}


_in_use: ContextVar[Wording | None] = ContextVar("wording", default=None)


def current_wording() -> Wording:
    return _in_use.get() or plain_wording(current_study())


@contextmanager
def worded(wording: Wording) -> Iterator[None]:
    """Take all words from this wording for a while, in this thread alone."""
    token = _in_use.set(wording)
    try:
        yield
    finally:
        _in_use.reset(token)


@dataclass
class Used:
    """The sentences and the names that were shown, each in the order of its first use."""

    sentences: dict[str, str] = field(default_factory=dict)  # by their English text
    names: dict[Keys, str] = field(default_factory=dict)  # by their keys in texts.toml


_record: ContextVar[Used | None] = ContextVar("used", default=None)


def current_record() -> Used | None:
    return _record.get()


@contextmanager
def recording() -> Iterator[Used]:
    token = _record.set(used := Used())
    try:
        yield used
    finally:
        _record.reset(token)
