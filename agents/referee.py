"""What is done in a round with nothing hidden: the draws, who is asked, and the payoffs."""

import math

from agents.games import Game, refereed, seated
from agents.kernels import TIE, Ints, kernel, unsigned
from agents.payoffs import LARGEST_NUMBER, condition, drawn, gather, has_conditions, pay, source_of
from agents.randomness import Key, branch, open_stream
from agents.stages import EACH_GROUP, EACH_SEAT, REFEREE

BELIEF_TOLERANCE = 0.05  # of the range of a continuous guess

NOT_ASKED, ASKED, FAILED = range(3)


@kernel
def make_draws(game: Game, key: Key, matching_group: int, group: int, members: Ints) -> bool:
    """Fill in a group's draws. Returns False if a formula failed.

    `key` is that of the run's draws, and `members` are the participants by seat, counted from 0.
    """
    sound, truth = True, refereed(game)
    for column in range(game.structure.first_draw, game.structure.end_draw):
        name, each, lasts = source_of(game, column)
        for index in range(game.structure.players):
            whose = group if each == EACH_GROUP else matching_group
            whose = members[index] + 1 if each == EACH_SEAT else whose
            own_key = branch(branch(key, name), whose)
            open_stream(game.space.stream, own_key, game.block, 0 if lasts else game.round, 0)
            value = drawn(seated(truth, index + 1, REFEREE), column)
            game.table[column, game.first + index] = value
            sound &= abs(value) <= LARGEST_NUMBER
    return sound


@kernel
def asks(game: Game) -> int:
    """Whether `game.step` asks this seat, which is one of the step's own."""
    stage = game.structure.step_at[unsigned(game.step)].condition
    if not has_conditions(game) or stage < 0:
        return ASKED
    holds = condition(seated(game, game.seat, REFEREE), stage)
    if math.isnan(holds):
        return FAILED
    return ASKED if holds else NOT_ASKED


@kernel
def settle(game: Game, talk: bool) -> bool:
    """Fill in the payoffs and results of a round that has all its answers. False if that failed."""
    truth = refereed(game)
    if talk and game.structure.belief >= 0:
        _score_beliefs(truth)
    return pay(truth)


@kernel
def _score_beliefs(game: Game) -> None:
    structure, column, situation = game.structure, game.structure.belief, game.space.spare
    for index in range(structure.players):
        belief = game.table[column, game.first + index]
        if not math.isnan(belief):
            gather(seated(game, index + 1, REFEREE), situation)
            step = structure.step_at[structure.shown_at[column, REFEREE, index] - 1]
            span = structure.cells[step.end_cell - 1] - structure.cells[step.first_cell]
            right = is_right(belief, situation[0], situation[1], 0.0 if step.levels else span)
            game.table[column + 1, game.first + index] = game.terms.belief_prize if right else 0.0


@kernel
def is_right(belief: float, low: float, high: float, span: float) -> bool:
    """Whether a guess earns the prize. `span` is that of a continuous guess, and otherwise 0."""
    leeway = (BELIEF_TOLERANCE + TIE) * span if span else TIE
    return low - leeway <= belief <= high + leeway
