"""All the files of a new wording folder. Unedited, they give the screens that there were before."""

import re
from collections.abc import Sequence
from dataclasses import replace

from coordlab.preview.arms import Arm
from coordlab.preview.drafts.rules import instructions_draft, quiz_draft, quoted
from coordlab.preview.drafts.sentences import texts_draft
from coordlab.texts.language import BLANK
from coordlab.texts.wording import Wording
from coordlab.texts.wording_folders import (
    CONSENT,
    DEBRIEFING,
    INSTRUCTIONS,
    QUIZ,
    SURVEY,
    TEXTS,
    Files,
)

_SAY = re.compile(r"\{\{\s*say\s(.*?)\s\}\}", re.DOTALL)
_QUESTION_OF_SURVEY = re.compile(r'^text = "([^"\\]*)"$', re.MULTILINE)


def drafts(arms: Sequence[Arm], folder: str) -> Files:
    """Each file by its path in the new `folder`. What the study has written already is copied."""
    wording = arms[0].wording
    texts = {
        INSTRUCTIONS: _copy(wording, INSTRUCTIONS) or instructions_draft(arms),
        QUIZ: _copy(wording, QUIZ) if wording.has(QUIZ) else quiz_draft(arms),
        CONSENT: _in_plain_words(wording, CONSENT),
        DEBRIEFING: _in_plain_words(wording, DEBRIEFING),
        SURVEY: _survey(wording),
    }
    files = _own_files(wording) | {name: text.encode() for name, text in texts.items() if text}
    return files | {TEXTS: texts_draft([_reading(arm, folder, files) for arm in arms]).encode()}


def _own_files(wording: Wording) -> Files:
    """Those in the wording's own folder, which has its pictures too."""
    start = f"{wording.folder}/"
    paths = (path for path in wording.files if path.startswith(start))
    return {path.removeprefix(start): wording.files[path] for path in paths}


def _reading(arm: Arm, folder: str, files: Files) -> Arm:
    """The arm as it would be if it named a folder with these files."""
    together = {**arm.wording.files, **{f"{folder}/{name}": files[name] for name in files}}
    return replace(arm, wording=replace(arm.wording, folder=folder, files=together))


def _copy(wording: Wording, name: str) -> str:
    return wording.text(wording.path(name))


def _in_plain_words(wording: Wording, name: str) -> str:
    """The template with each sentence from the catalogue written out, in the study's language."""

    def written_out(tag: re.Match[str]) -> str:
        sentence = wording.sentence(" ".join(tag[1].split()))
        if any(blank[2] is not None for blank in BLANK.finditer(sentence)):
            return tag[0]  # only `say` can make a word agree with a number
        return BLANK.sub(r"{{ \1|show|escape }}", sentence)

    return _SAY.sub(written_out, _copy(wording, name))


def _survey(wording: Wording) -> str:
    """Choices stay as they are spelled, since that is how they are recorded in every treatment."""

    def translated(line: re.Match[str]) -> str:
        return f"text = {quoted(wording.translations.get(line[1], line[1]))}"

    return _QUESTION_OF_SURVEY.sub(translated, _copy(wording, SURVEY))
