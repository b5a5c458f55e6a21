"""A design's words: the files that they come from, and which of them are in use right now."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from hashlib import sha256
from pathlib import Path, PurePosixPath

from coordlab.design import Design
from coordlab.inputs.text_files import read_text
from coordlab.texts import catalogues, wording_folders
from coordlab.texts.study import TEMPLATES, Study, current_study
from coordlab.texts.survey import Question, survey_in
from coordlab.texts.wording_files import TomlFile
from coordlab.texts.wording_folders import FOLDER, INSTRUCTIONS, QUIZ, SURVEY, TEXTS
from coordlab.texts.wording_texts import Keys, Rewording

_NAMES_ROLE = re.compile(r"\{\{(?!\s*say\s)[^}]*\brole\b(?!\s*=[^=])")  # but not as `role=`
_COMMENT = re.compile(r"\{#.*?#\}|<!--.*?-->", re.DOTALL)


@dataclass(frozen=True)
class Wording:
    """`files` are by their path in the study. Texts are UTF-8, however they were saved."""

    folder: str  # such as wording/firm, or "" if the design names none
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
    def name(self) -> str:
        return _file_name(self.folder)

    @property
    def folders(self) -> list[str]:
        """Where a file is looked for, in order."""
        return _folders(self.folder)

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
        found = {self._as_included(path): path for path in paths if self._is_in_folders(path)}
        if self.release == our_templates_checksum():
            # An app's pages go with its Python code, which may get a new field. So only the
            # pieces that they include, such as rules.html, are kept. A page's name has a capital.
            for path in (path for path in paths if not self._is_in_folders(path)):
                if path.startswith("_templates/") or _file_name(path).islower():
                    found[path.removeprefix("_templates/")] = path
        return found

    @cached_property
    def fingerprint(self) -> str:
        """It changes with the words, but not with comments, line breaks or the folder's name."""
        if not self.release:
            return ""
        said: dict[str, object] = {"": [self.release, self.language, self.translations]}
        said[self._as_included(TEXTS)] = {}  # no file is the same as one that changes nothing
        for path, content in self.files.items():
            key = self._as_included(path) if self._is_in_folders(path) else path
            if path.endswith(".toml"):
                said[key] = TomlFile(path, self.text(path)).tables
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

    def _is_in_folders(self, path: str) -> bool:
        return any(path.startswith(f"{folder}/") for folder in self.folders)

    def _as_included(self, path: str) -> str:
        """Our pages include wording/consent.html, whichever folder it comes from."""
        return f"{FOLDER}/{_file_name(path)}"

    @cached_property
    def _sentences(self) -> dict[str, str]:
        return {}


def read_wording(design: Design, app: str = "") -> Wording:
    """A design's words as the study's files have them now. `app` is the folder of its game."""
    study, arm = current_study(), design.arm()
    folder = wording_folders.own_folder(study, arm.wording)
    files = wording_folders.texts_and_pictures(study, _folders(folder))
    files |= wording_folders.templates(study, app or arm.app)
    files |= wording_folders.catalogues_of(study)
    return Wording(folder, study.language, files, our_templates_checksum())


@lru_cache(8)
def plain_wording(study: Study) -> Wording:
    """The words of pages that belong to no session, and of sessions that did not keep their own."""
    files, survey = wording_folders.catalogues_of(study), f"{FOLDER}/{SURVEY}"
    if (study.folder / survey).exists():
        files[survey] = read_text(study.folder / survey).encode()
    return Wording("", study.language, files)


@cache
def our_templates_checksum() -> str:
    words = (path.read_text("utf-8").split() for path in sorted(TEMPLATES.rglob("*.html")))
    return sha256(json.dumps(list(words)).encode()).hexdigest()[:16]


def _folders(own: str) -> list[str]:
    return [own, FOLDER] if own else [FOLDER]


def _file_name(path: str) -> str:
    return PurePosixPath(path).name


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
