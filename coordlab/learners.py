"""Turns what a user typed for an agent into a learner."""

import sys
from pathlib import Path

from agents import Learner, LearnerError, learner_for
from agents.custom import Custom
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.learner_files import read_spec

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
    """A path has a dot or a slash, and no colon but a drive's. A learner's name has neither."""
    path = spec.strip()
    if path[1:3] in (":\\", ":/") or path.startswith(("/", ".")):
        return True
    return ":" not in path and any(mark in path for mark in "./\\")


def _from_file(path: Path, design: Design) -> Learner:
    try:
        return learner_for(read_spec(path, design.game), design.rules)
    except (InputError, LearnerError) as error:
        raise InputError(f"agent: {path}: {error}") from None
