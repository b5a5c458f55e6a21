"""All that one seat of `humanlike` keeps."""

from typing import NamedTuple

import numpy as np

from agents.cases import (
    MOST_LEVELS,
    blank_memory,
)
from agents.games import Sizes
from agents.humanlike.experience import (
    LESSONS,
    OCCASIONS,
)
from agents.humanlike.outlook import (
    APPEALS,
    SUMMARY,
)
from agents.kernels import Floats, Ints, Record, record

DEPTH, TEAM_SPIRIT = range(2)  # the traits, each -1, 0 or 1

# No study in the calibration had draws or stages, so these three are assumptions.
REMEMBERED = 8  # rounds, in a game that is not steady
IMAGINED = 8  # the fewest imagined values of a hidden draw
LIKENESS = 0.2  # a difference, as a share of a range, that still counts as alike

_NOTES = record(
    block=int,  # with `cost`, for which the payoffs were last read
    cost=float,
    sway=float,  # 1 in a pair, and less in a larger group
    response=float,  # to regret, for this number of answers
    entered=int,  # the latest block that it began in this role
    known_as=float,  # that block's checksum
    **SUMMARY,
    **LESSONS,
).dtype


class Mind(NamedTuple):
    state: Record
    traits: Floats
    # These four are by role. The last role is working space, for games that are not steady.
    notes: Record
    appeals: Floats
    regrets: Floats
    habits: Floats
    situation: Floats  # of the last round
    rounds: Floats  # these two are its `Memory`
    sides: Ints
    # Working space: its `Tables`, with a spare row, and then numbers by cell.
    own: Floats
    theirs: Floats
    by_level: Floats
    payoffs: Floats
    shared: Floats  # the log odds that all types share
    deeper: Floats  # what a second step of reasoning adds to them
    social: Floats  # what team spirit adds
    probabilities: Floats


def new_mind(sizes: Sizes) -> Mind:
    roles, cells = max(sizes.roles, 2) + (not sizes.steady), sizes.cells
    levels = min(max(cells, sizes.reach), MOST_LEVELS)
    memory = blank_memory(sizes, 0 if sizes.steady else REMEMBERED)
    return Mind(
        state=record(count=int, has_seen=bool, answer=float, lapse=float),
        traits=np.zeros(2),
        notes=np.zeros(roles, _NOTES),
        appeals=np.zeros((roles, APPEALS, cells)),
        regrets=np.zeros((roles, OCCASIONS, cells)),
        habits=np.zeros((roles, OCCASIONS, cells)),
        situation=np.zeros(sizes.situation),
        rounds=memory.rounds,
        sides=memory.sides,
        own=np.zeros((levels + 1, cells)),
        theirs=np.zeros((levels + 1, cells)),
        by_level=np.zeros(levels),
        payoffs=np.zeros(cells),
        shared=np.zeros(cells),
        deeper=np.zeros(cells),
        social=np.zeros(cells),
        probabilities=np.zeros(cells),
    )
