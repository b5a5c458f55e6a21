"""Turns what a user typed for an agent into a learner."""

import re
import sys
from contextlib import suppress
from pathlib import Path

from agents import Agent, Learner, LearnerError, learner_for
from agents.custom import Custom
from agents.language_model import LanguageModel
from agents.registry import names_a_class
from coordlab.design import DEFAULT_AGENT, Design
from coordlab.errors import InputError
from coordlab.loading.parameter_files import read_learner

LearnerSpec = str | Path | Learner | type


def kinds_in(setting: str) -> list[str]:
    """The learners in a design's `agent` or `bot`, which are separated by semicolons."""
    return re.split(r"\s*;\s+", setting.strip())


def dealt_to(participant: int, setting: str) -> str:
    kinds = kinds_in(setting)
    return kinds[(participant - 1) % len(kinds)]


def is_class(spec: str) -> bool:
    return not is_file_name(spec) and names_a_class(spec)


def is_model(spec: str) -> bool:
    return spec.partition(":")[0].strip().lower() == LanguageModel.name


def is_slow(spec: str) -> bool:
    return is_class(spec) or is_model(spec)


def seats_a_model(design: Design) -> bool:
    return design.agents_can_move and any(map(is_model, kinds_in(design.agent)))


def models_named_in(design: Design) -> list[str]:
    """The language models among a design's agents and bots."""
    return list(filter(is_model, [*kinds_in(design.agent), *kinds_in(design.bot)]))


def resolve_learner(spec: LearnerSpec, design: Design) -> Learner:
    """The learner that `spec` names, or that is in the parameter file that it names.

    It is checked against every block and treatment. An empty name means the default agent.
    """
    # A researcher's own module lies in the study's folder, where a console script does not look.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    if not isinstance(spec, LearnerSpec):
        raise InputError(f'agent: {spec!r} is not a learner. Try a name such as "pattern".')
    if isinstance(spec, str) and len(kinds_in(spec)) > 1:
        raise InputError(f"agent: one learner is needed here. Try agent = {kinds_in(spec)[0]}.")
    if isinstance(spec, Path) or (isinstance(spec, str) and is_file_name(spec)):
        spec = _from_file(Path(str(spec).strip()), design)
    elif isinstance(spec, type):
        spec = Custom(cls=spec)
    elif isinstance(spec, str):
        spec = spec or DEFAULT_AGENT
    games = {block.design: block.game for arm in design.arms.values() for block in arm.each_block}
    try:
        first, *others = games.values()
        learner = learner_for(spec, first)
        for game in others:
            learner_for(learner, game)
    except LearnerError as error:
        raise InputError(f"agent: {error}") from None
    return learner


def bot_of(design: Design) -> str:
    """What `otree test` plays: the chosen bot or agent, or else the learner of the game's paper."""
    for name in () if design.bot or design.agent else design.bots:
        with suppress(InputError):
            return resolve_learner(name, design).label
    return design.bot or design.agent


def new_agent(
    spec: LearnerSpec, design: Design, seed: int, participant: int, run: int = 1
) -> Agent:
    return Agent(resolve_learner(spec, design), seed, participant, run, design.sizes)


def is_file_name(spec: str) -> bool:
    """A name with a dot is a file's, unless a colon follows, as in `my.module:Class`."""
    head, colon, rest = spec.partition(":")
    on_drive = rest.startswith(("\\", "/"))
    return on_drive or "/" in head or "\\" in head or ("." in head and not colon)


def _from_file(path: Path, design: Design) -> Learner:
    try:
        return read_learner(path, design)
    except (InputError, LearnerError) as error:
        raise InputError(f"agent: {path}: {error}") from None
