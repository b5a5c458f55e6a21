"""Turns what a user typed for an agent into a learner."""

import sys
from pathlib import Path

from agents import Learner, LearnerError, learner_for
from agents.custom import Custom
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.learner_files import read_learner

LearnerSpec = str | Path | Learner | type


def resolve_learner(spec: LearnerSpec, design: Design) -> Learner:
    """The learner that `spec` names or that its parameter file holds, able to play `design`."""
    # A researcher's own module lies in the study's folder, where a console script does not look.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    if not isinstance(spec, LearnerSpec):
        raise InputError(f'agent: {spec!r} is not a learner. Try a name such as "pattern".')
    if isinstance(spec, Path) or (isinstance(spec, str) and is_file_name(spec)):
        return _from_file(Path(str(spec).strip()), design)
    try:
        return learner_for(Custom(cls=spec) if isinstance(spec, type) else spec, design.rules)
    except LearnerError as error:
        raise InputError(f"agent: {error}") from None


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
