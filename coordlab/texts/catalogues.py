"""oTree's translation catalogues in `_locale`: finding the texts, and compiling the catalogues."""

import re
from collections.abc import Mapping
from functools import lru_cache
from io import BytesIO
from pathlib import Path

from babel import Locale, UnknownLocaleError
from babel.messages.catalog import Catalog
from babel.messages.extract import extract
from babel.messages.mofile import write_mo
from babel.messages.pofile import PoFileError, read_po, write_po

from coordlab.errors import InputError
from coordlab.inputs.text_files import read_text
from coordlab.output.files import replacing
from coordlab.texts.survey import SURVEY_FILE, read_survey
from coordlab.texts.wording_files import WordingError

LOCALES = Path("_locale")
_OWN_TEXTS = [Path(__file__).parents[1] / folder for folder in ("texts", "engine", "pages", "lab")]
_SOURCES = ("*.html", "*.md", "*.py")
_SAY = re.compile(r"\{\{\s*say\s(.*?)\s\}\}", re.DOTALL)
_BLANK = re.compile(r"\{(\w+)(?::[^{}]*)?\}")


def locale_name(language: str) -> str:
    """The folder in which oTree looks for a LANGUAGE_CODE such as fr, pt-br or zh-hant."""
    code = re.fullmatch(r"([a-z]{2,3})(?:[-_]([a-z0-9]{2,4}))?", language.lower())
    name = "_".join([code[1], code[2].upper()] if code[2] else [code[1]]) if code else ""
    try:
        Locale.parse(name)
    except (ValueError, UnknownLocaleError):
        raise InputError(f"{language!r} is not a language code. Try fr, pt-br or zh-tw.") from None
    return "zh_Hans" if name == "zh_HANS" else name


def catalogue_path(language: str) -> Path:
    return LOCALES / language / "LC_MESSAGES" / "messages.po"


def paths_for(language: str) -> list[Path]:
    """What a regional catalogue such as pt_BR lacks comes from the general one, pt."""
    return list(map(catalogue_path, dict.fromkeys((language.partition("_")[0], language))))


def translations(catalogues: Mapping[str, str]) -> dict[str, str]:
    """The entries of these catalogues' texts, which are given by their paths. Later ones win."""
    return {key: text for item in catalogues.items() for key, text in _entries(*item).items()}


@lru_cache(8)
def _entries(path: str, text: str) -> dict[str, str]:
    return {
        entry.id: entry.string
        for entry in _parsed(path, text)
        if isinstance(entry.id, str) and isinstance(entry.string, str)
        if entry.id and entry.string and not entry.fuzzy and not entry.context
    }


def compile_catalogues() -> None:
    """Bring each .mo file up to date, so that editing a .po file is all that a translator does."""
    for source in LOCALES.glob("*/LC_MESSAGES/messages.po"):
        compiled = source.with_suffix(".mo")
        if not compiled.exists() or compiled.stat().st_mtime <= source.stat().st_mtime:
            catalogue = read_catalogue(source)
            with replacing(compiled) as scratch, scratch.open("wb") as file:
                write_mo(file, catalogue)


def page_texts(study: Path = Path()) -> list[str]:
    """Every text that a study shows to participants, but its survey."""
    modules = sorted(study.glob("*/__init__.py"))
    apps = [module.parent for module in modules if any(module.parent.glob("*.html"))]
    folders = [*_OWN_TEXTS, *apps, study / "wording", study / "_templates"]
    paths = (path for each in folders for kind in _SOURCES for path in sorted(each.rglob(kind)))
    return list(dict.fromkeys(text for path in paths for text in texts_in(path)))


def texts_in(path: Path) -> list[str]:
    """The texts that a template or a Python file marks with `say`."""
    return _texts_in(path.read_bytes(), path.resolve())


@lru_cache(1024)
def _texts_in(content: bytes, path: Path) -> list[str]:
    if path.suffix != ".py":
        return [" ".join(text.split()) for text in _SAY.findall(read_text(path))]
    calls = extract("python", BytesIO(content), {"say": None}) if b"say(" in content else ()
    return [str(call[1]) for call in calls]


def texts() -> list[str]:
    surveys = sorted(SURVEY_FILE.parent.rglob(SURVEY_FILE.name))
    questions = [asked for path in surveys for asked in read_survey(path)]
    survey = [text for asked in questions for text in (asked.text, *asked.choices)]
    return list(dict.fromkeys(page_texts() + survey))


def untranslated(language: str, wanted: list[str]) -> list[str]:
    path = catalogue_path(language)
    known = read_catalogue(path) if path.exists() else Catalog()
    # An entry that is marked fuzzy is not compiled.
    done = {entry.id for entry in known if entry.string and not entry.fuzzy}
    return [text for text in wanted if text not in done]


def update_catalogue(language: str) -> Path:
    """Start a language's catalogue, or give it an empty entry for each new text."""
    path = catalogue_path(language)
    catalogue = (
        read_catalogue(path) if path.exists() else Catalog(language, fuzzy=False, header_comment="")
    )
    for text in texts():
        if text not in catalogue:
            catalogue.add(text, "")
    with replacing(path) as scratch, scratch.open("wb") as file:
        write_po(file, catalogue, width=100)
    return path


def read_catalogue(path: Path) -> Catalog:
    return _parsed(path.as_posix(), read_text(path))


def _parsed(path: str, text: str) -> Catalog:
    try:
        catalogue = read_po(text.splitlines(), abort_invalid=True)
    except PoFileError as error:
        problem = f"This is not a translation catalogue: {error}"
        raise WordingError(path, error.lineno + 1, problem) from None
    catalogue.charset = "utf-8"  # whatever the header says, for writing it again
    for entry in catalogue:
        wanted, given = set(_BLANK.findall(str(entry.id))), set(_BLANK.findall(str(entry.string)))
        if entry.id and entry.string and wanted != given:
            blanks = " ".join(f"{{{name}}}" for name in sorted(wanted)) or "none"
            raise WordingError(path, entry.lineno or 0, f"the blanks must be {blanks}.")
    return catalogue
