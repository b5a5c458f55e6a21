"""Turns what a user typed for an agent into a learner."""

import sys
from contextlib import suppress
from pathlib import Path

from agents import Agent, Learner, LearnerError, learner_for
from agents.custom import Custom
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.learner_files import read_learner

LearnerSpec = str | Path | Learner | type


def resolve_learner(spec: LearnerSpec, design: Design) -> Learner:
    """The learner that `spec` names or that its parameter file holds, able to play all of `design`.

    An empty name stands for the design's default agent.
    """
    # A researcher's own module lies in the study's folder, where a console script does not look.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    if not isinstance(spec, LearnerSpec):
        raise InputError(f'agent: {spec!r} is not a learner. Try a name such as "pattern".')
    if isinstance(spec, Path) or (isinstance(spec, str) and is_file_name(spec)):
        spec = _from_file(Path(str(spec).strip()), design)
    elif isinstance(spec, type):
        spec = Custom(cls=spec)
    games = {block.design: block.game for arm in design.arms.values() for block in arm.each_block}
    try:
        first, *others = games.values()
        learner = learner_for(spec or design.default_agent, first)
        for game in others:
            learner_for(learner, game)
    except LearnerError as error:
        raise InputError(f"agent: {error}") from None
    return learner


def bot_of(design: Design) -> Learner:
    """What `otree test` plays: the chosen bot or agent, or else the learner of the game's paper."""
    if not (design.bot or design.agent):
        for name in design.bots:
            with suppress(InputError):
                return resolve_learner(name, design)
    return resolve_learner(design.bot or design.agent, design)


def new_agent(
    spec: LearnerSpec, design: Design, seed: int, participant: int, run: int = 1
) -> Agent:
    return Agent(resolve_learner(spec, design), seed, participant, run, design.room)


def is_file_name(spec: str) -> bool:
    """A class's module may hold dots, but a colon and the class's name follow them."""
    head, colon, rest = spec.partition(":")
    on_drive = rest.startswith(("\\", "/"))
    return on_drive or "/" in head or "\\" in head or ("." in head and not colon)


def _from_file(path: Path, design: Design) -> Learner:
    try:
        return read_learner(path, design)
    except (InputError, LearnerError) as error:
        raise InputError(f"agent: {path}: {error}") from None
