"""What people read: the files of the wording, and the preview of every screen."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import pandas as pd

from coordlab.analysis.samples import samples_in
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.play.columns import HUMAN
from coordlab.preview.arms import Arm
from coordlab.preview.document import preview_html
from coordlab.report.pooling import play_settings
from coordlab.report.words import listed, some_of
from coordlab.texts.survey import Question
from coordlab.texts.wording import read_wording


@dataclass
class Materials:
    files: dict[str, str | bytes] = field(default_factory=dict)
    gaps: list[str] = field(default_factory=list)  # what the author must add or explain


def materials(design: Design, decisions: pd.DataFrame) -> Materials:
    """They come from the study's files as these are today, which may not be what people saw."""
    gaps = list(_other_rules(design, decisions))
    try:
        arms = [Arm.checked(arm) for arm in design.arms.values()]
        files: dict[str, str | bytes] = {"materials/preview.html": preview_html("the study", arms)}
    except InputError as error:
        cause = f"coordlab could not show this design's screens. {error}"
        return Materials({}, [*gaps, f"Put the instructions in materials/. {cause}"])
    for wording in (arm.wording for arm in arms):
        own = [path for path in wording.files if path.startswith(tuple(wording.folders))]
        files |= {f"materials/{path}": wording.files[path] for path in own}
    return Materials(files, [*gaps, *_other_words(arms, decisions)])


def survey_of(design: Design) -> dict[str, Question]:
    """The survey's questions, by their names in lower case. It is empty if there is no wording."""
    with suppress(InputError):
        surveys = (read_wording(arm).survey for arm in design.arms.values())
        return {question.name.lower(): question for survey in surveys for question in survey}
    return {}


def _other_rules(design: Design, decisions: pd.DataFrame) -> Iterator[str]:
    arms = {name.casefold(): arm for name, arm in design.arms.items()}
    differing: dict[str, None] = {}
    for sample in samples_in(decisions):
        stated = play_settings(arms.get(sample.treatment.casefold(), design.arm()))
        played = play_settings(sample.design)
        differing |= {key: None for key in stated | played if stated.get(key) != played.get(key)}
    if differing:
        yield (
            f"Some sessions differ from design.toml in {listed(differing)}. Correct the design, or "
            "say why. The column design of the data has what each session played."
        )


def _other_words(arms: list[Arm], decisions: pd.DataFrame) -> Iterator[str]:
    people = decisions[decisions["source"] == HUMAN]
    words = people.get("words", pd.Series("", people.index)).astype(object).fillna("")
    known = {arm.wording.fingerprint for arm in arms}
    if len(sessions := people["session"][~words.isin([*known, ""])].unique()):
        yield (
            f"Add the words of session{'s' * (len(sessions) > 1)} {some_of(sessions.astype(str))}, "
            "which differ from those in materials/. Each session's Report tab offers its own."
        )
    if (words == "").any():
        yield (
            "The data do not record which words people read. If they did not see the screens in "
            "materials/, replace those with the original instructions."
        )
