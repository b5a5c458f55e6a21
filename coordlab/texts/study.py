"""The study whose words are shown: its templates, apps' texts, language and currency."""

import runpy
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from types import ModuleType

from coordlab.errors import InputError
from coordlab.inputs.text_files import read_text
from coordlab.texts import catalogues
from coordlab.texts.offline_otree import offline_otree

# The files that a new study gets. A wheel has them in coordlab/study, and a checkout at its top.
_PACKAGE = Path(__file__).parents[1]
NEW_STUDY = _PACKAGE / "study" if (_PACKAGE / "study").is_dir() else _PACKAGE.parent
TEMPLATES = Path(__file__).with_name("templates")
_NEW_SETTINGS: dict[str, object] = {
    "LANGUAGE_CODE": "en",
    "SESSION_CONFIGS": [],
    "USE_POINTS": False,
}


class Study:
    """The study in the working folder or, if there is none, one as `coordlab new` writes it.

    Its files are read once, when they are first needed.
    """

    def __init__(self, import_module: Callable[[str], ModuleType] | None = None) -> None:
        """A server gives the real `import_module`, since it has oTree and the apps running."""
        self.folder = Path.cwd() if Path("settings.py").exists() else NEW_STUDY
        # Where wording/ is looked for. One can write and preview texts before there is a study.
        self.home = Path.cwd() if Path("wording").is_dir() else self.folder
        self._import_module = import_module
        self._loading = threading.RLock()
        self._translations: dict[str, dict[str, str]] = {}  # by language

    def module(self, name: str) -> ModuleType:
        """One of oTree's modules, or the `texts` of an app."""
        with self._loading:
            if self._import_module is None:
                modules = offline_otree(self.folder, self._settings(), self._translate)
                self._import_module = modules.load
        return self._import_module(name)

    @cached_property
    def language(self) -> str:
        """As its catalogue's folder is named, such as de or pt_BR."""
        return self.module("otree.settings").LANGUAGE_CODE_ISO

    @cached_property
    def currency(self) -> str:
        return self.module("otree.settings").REAL_WORLD_CURRENCY_CODE

    def translations(self, language: str) -> dict[str, str]:
        if language not in self._translations:
            paths = (self.folder / path for path in catalogues.paths_for(language))
            texts = {str(path): read_text(path) for path in paths if path.exists()}
            self._translations[language] = catalogues.translations(texts)
        return self._translations[language]

    def _translate(self, text: str) -> str:
        return self.translations(self.language).get(text, text)

    def _settings(self) -> dict[str, object]:
        if self.folder == NEW_STUDY and self.folder != Path.cwd():
            return _NEW_SETTINGS
        try:
            return runpy.run_path(str(self.folder / "settings.py"))
        except (Exception, SystemExit) as error:
            raise InputError(f"The settings.py in {self.folder} cannot be run: {error}") from None


_for_this_process: list[Study] = []
_for_now: ContextVar[Study | None] = ContextVar("study", default=None)


def current_study() -> Study:
    if study := _for_now.get():
        return study
    if not _for_this_process:
        serve(Study())
    return _for_this_process[0]


def serve(study: Study) -> None:
    """Take all words from this study, in every thread."""
    _for_this_process[:] = [study]


@contextmanager
def reading(study: Study) -> Iterator[None]:
    """Take all words from this study for a while, in this thread alone."""
    token = _for_now.set(study)
    try:
        yield
    finally:
        _for_now.reset(token)
