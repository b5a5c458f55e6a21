"""Estimates the computer time that a learner needs, so that a job's size can follow from it.

The estimate comes from the design and not from a clock, so a seed gives the same result anywhere.
"""

from agents import Learner
from agents.games import Game
from coordlab.design import Design

_COMPILED_IS_FASTER = 1200  # times, roughly
_TIMES_THE_OBSERVED, _MOST_SIMULATED_ROWS, _FEWEST_RUNS = 50, 30_000, 4


def microseconds_for_a_row(learner: Learner, design: Design) -> float:
    """Roughly, for all of one seat's answers in one round, once the learner is compiled."""
    games = [block.game for block in design.each_block]
    answers = sum(game.rounds * _answers_weighed(game) for game in games) / design.periods
    return (
        learner.microseconds(design.sizes)
        / _COMPILED_IS_FASTER
        * answers
        * (1 + design.sizes.reach / 8)
    )


def simulated_runs(design: Design, observed_rows: int) -> int:
    """How many sessions a fitted learner plays, to be compared with the observed play."""
    rows = min(_TIMES_THE_OBSERVED * observed_rows, _MOST_SIMULATED_ROWS)
    return max(_FEWEST_RUNS, rows // (design.periods * design.participants))


def _answers_weighed(game: Game) -> float:
    """If later moves follow, a learner must think through a whole round for each answer."""
    steps = game.structure.step_at
    cells = steps["end_cell"] - steps["first_cell"]
    asked = (steps["end_asked"] - steps["first_asked"]) / game.players
    return float(asked @ (cells * steps["is_followed"] + (1 + cells / 20) * ~steps["is_followed"]))
