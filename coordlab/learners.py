"""Turns what a user typed for an agent into a learner."""

import sys
from pathlib import Path

from agents import Learner, LearnerError, learner_for
from agents.custom import Custom
from coordlab.design import Design
from coordlab.errors import InputError

LearnerSpec = str | Learner | type


def resolve_learner(spec: LearnerSpec, design: Design) -> Learner:
    """The learner that `spec` names, able to play `design`."""
    # A researcher's own module lies in the study's folder, where a console script does not look.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    if not isinstance(spec, LearnerSpec):
        raise InputError(f'agent: {spec!r} is not a learner. Try a name such as "pattern".')
    try:
        return learner_for(Custom(cls=spec) if isinstance(spec, type) else spec, design.rules)
    except LearnerError as error:
        raise InputError(f"agent: {error}") from None
