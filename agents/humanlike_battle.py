"""People in the battle of the sexes.

A seat either insists on its favourite or gives way. It learns separately what follows a win, a
loss, a clash and a round in which both gave way. So a pair can settle on taking turns, on one
winner or on deadlock. docs/humanlike.md has the equations.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agents.cells import (
    any_action,
    cell_of,
)
from agents.earlier_forms import BATTLE, draw_traits, form_for, logistic, probability_at_random
from agents.forms.battles import favourite
from agents.games import Game, Sizes
from agents.kernels import Floats, Record, kernel, record
from agents.learner import Learner, Steps, parameter
from agents.randomness import Stream, uniform

STUBBORNNESS, FAIRNESS = range(2)
BOTH_GAVE_WAY, LOST, WON, CLASHED = range(4)


class Mind(NamedTuple):
    state: Record
    traits: Floats
    # By the last outcome, from -1 (gives way) to 1 (insists).
    expected: Floats  # of the partner
    habits: Floats  # its own


@dataclass(frozen=True, kw_only=True)
class HumanlikeBattle(Learner):
    """Takes turns, resents a run of losses, and is more or less stubborn."""

    name = BATTLE
    inner_state = ("grievance",)

    opening: float = parameter(1.617, -5, 5, "Log odds of opening with one's favourite")
    stubbornness: float = parameter(1.553, -5, 5, "Log odds of insisting later, all else equal")
    spread: float = parameter(1.177, 0, 5, "Standard deviation of stubbornness between seats")
    turn_taking: float = parameter(0.088, 0, 1, "First expectation that the loser will insist next")
    learning: float = parameter(
        0.573, 0, 1, "Weight of the latest round in expectations and habits"
    )
    response: float = parameter(2.476, 0, 10, "Log odds for a best response to a sure expectation")
    inertia: float = parameter(2.044, 0, 10, "Log odds for a settled habit")
    fairness: float = parameter(1.134, 0, 10, "Log odds of insisting after nothing but losses")
    fairness_spread: float = parameter(2.285, 0, 10, "Standard deviation of fairness between seats")
    lapse: float = parameter(0.029, 0, 0.5, "Probability of a move at random")

    @classmethod
    def cannot_play(cls, game: Game) -> str | None:
        if form_for(game) == BATTLE:
            return None
        return "plays only the battle of the sexes"

    def blank_mind(self, sizes: Sizes) -> Mind:
        state = record(grievance=float, outcome=int, rounds=int)
        return Mind(state, np.zeros(2), np.zeros(4), np.zeros(4))

    def steps(self) -> Steps:
        return Steps(
            choose, learn, begin, draw_traits,
            reply=reply, expect=expect,
            choice_probability=choice_probability, reply_probability=reply_probability,
        )  # fmt: skip


@kernel
def insistence(game: Game, seat: int, action: float) -> float:
    """From -1 for giving way to 1 for the seat's favourite."""
    return 1.0 - 2.0 * abs(action - favourite(game, seat))


@kernel
def probability_of_insisting(
    learner: HumanlikeBattle, game: Game, mind: Mind, expected: float
) -> float:
    """The size of the prizes has no effect, because the calibration study did not vary it."""
    state, now = mind.state, mind.state.outcome
    temper = learner.stubbornness if state.rounds else learner.opening
    temper += learner.spread * mind.traits[STUBBORNNESS]
    temper += learner.fairness_spread * mind.traits[FAIRNESS] * state.grievance
    wish = (
        temper + learner.fairness * state.grievance if game.payoffs.high > game.payoffs.low else 0.0
    )
    return logistic(wish + learner.inertia * mind.habits[now] - learner.response * expected)


@kernel
def begin(learner: HumanlikeBattle, game: Game, mind: Mind, stream: Stream) -> None:
    state = mind.state
    state.grievance, state.outcome, state.rounds = 0.0, CLASHED, 0
    for outcome in range(len(mind.habits)):
        mind.expected[outcome], mind.habits[outcome] = 0.0, 0.0
    if game.payoffs.high > game.payoffs.low:
        mind.expected[WON], mind.expected[LOST] = learner.turn_taking, -learner.turn_taking


@kernel
def respond(
    learner: HumanlikeBattle, game: Game, mind: Mind, stream: Stream, expected: float
) -> float:
    if uniform(stream) < learner.lapse:
        return any_action(game, stream)
    insists = uniform(stream) < probability_of_insisting(learner, game, mind, expected)
    return favourite(game, game.seat if insists else 3 - game.seat)


@kernel
def choose(learner: HumanlikeBattle, game: Game, mind: Mind, stream: Stream) -> float:
    return respond(learner, game, mind, stream, mind.expected[mind.state.outcome])


@kernel
def expected_after(learner: HumanlikeBattle, game: Game, mind: Mind, announced: Floats) -> float:
    """For this choice alone, the partner's message moves the expectation as a move would."""
    expected = mind.expected[mind.state.outcome]
    return expected + learner.learning * (insistence(game, 3 - game.seat, announced[0]) - expected)


@kernel
def reply(
    learner: HumanlikeBattle, game: Game, mind: Mind, stream: Stream, announced: Floats
) -> float:
    return respond(learner, game, mind, stream, expected_after(learner, game, mind, announced))


@kernel
def expect(learner: HumanlikeBattle, game: Game, mind: Mind, stream: Stream) -> float:
    partner_insists = mind.expected[mind.state.outcome] >= 0.0
    return favourite(game, 3 - game.seat if partner_insists else game.seat)


@kernel
def choice_probability(learner: HumanlikeBattle, game: Game, mind: Mind, cell: int) -> float:
    return probability_of(learner, game, mind, cell, mind.expected[mind.state.outcome])


@kernel
def reply_probability(
    learner: HumanlikeBattle, game: Game, mind: Mind, cell: int, announced: Floats
) -> float:
    return probability_of(learner, game, mind, cell, expected_after(learner, game, mind, announced))


@kernel
def probability_of(
    learner: HumanlikeBattle, game: Game, mind: Mind, cell: int, expected: float
) -> float:
    insists = probability_of_insisting(learner, game, mind, expected)
    meant = 0.0
    if cell == cell_of(game, favourite(game, game.seat)):
        meant = insists
    elif cell == cell_of(game, favourite(game, 3 - game.seat)):
        meant = 1.0 - insists
    return meant + learner.lapse * (probability_at_random(game, cell) - meant)


@kernel
def learn(
    learner: HumanlikeBattle, game: Game, mind: Mind, stream: Stream, own: float, situation: Floats
) -> None:
    state, now, rate = mind.state, mind.state.outcome, learner.learning
    mine, theirs = insistence(game, game.seat, own), insistence(game, 3 - game.seat, situation[0])
    mind.habits[now] += rate * (mine - mind.habits[now])
    mind.expected[now] += rate * (theirs - mind.expected[now])
    loss = (theirs - mine) / 2
    state.grievance += rate * abs(loss) * (math.copysign(1.0, loss) - state.grievance)
    state.outcome = 2 * int(mine > 0.0) + int(theirs > 0.0)
    state.rounds += 1
