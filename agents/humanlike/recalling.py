"""Thinking afresh at each question, in a game that is not steady.

The seat reads the question as a game of its own. Then it learns again from its last few rounds.
Each is valued at the present payoffs and weighted by how like the present round it was.
"""

import math

import numpy as np

from agents.cases import (
    Memory,
    difference,
    follow_advice,
    level_count,
    own_payoff,
    play_out,
    question_of,
    recall,
)
from agents.cells import action_in, cell_count, to_unit
from agents.games import (
    Game,
    known,
)
from agents.humanlike.experience import (
    forget,
    meet_new_partners,
)
from agents.humanlike.learning import notes_for_round, read_game, take_in
from agents.humanlike.mind import IMAGINED, LIKENESS, REMEMBERED, Mind
from agents.humanlike.parameters import Parameters
from agents.imagining import imagine, imagined
from agents.kernels import Floats, by_trait, kernel, large_kernel
from agents.payoffs import advice_column, would_earn


@kernel
def resemblance(gap: float) -> float:
    return math.exp(-0.5 * (gap / LIKENESS) * (gap / LIKENESS))


@large_kernel
def value_case(game: Game, mind: Mind, slot: int, payoffs: Floats) -> None:
    """What each answer pays if the others play as in a remembered round or, for -1, as advised."""
    (column, is_last), stream = question_of(game), game.space.stream
    start = stream[0]
    for cell in range(cell_count(game)):
        if cell == 0 or not is_last:
            stream[0] = start
            imagine(game)
            if slot < 0:
                follow_advice(game)
            else:
                recall(game, Memory(mind.rounds, mind.sides), slot)
            play_out(game, 0.5, column, action_in(game, cell), False)
            payoffs[cell] = own_payoff(game)
        else:
            payoffs[cell] = would_earn(imagined(game), action_in(game, cell), game.space.spare)


def think_again(game: Game, learner: Parameters, mind: Mind) -> int:
    side, (column, is_last), levels = len(mind.notes) - 1, question_of(game), level_count(game)
    read_game(learner, game, mind, side)
    forget(learner, mind.notes[side], mind.regrets[side], mind.habits[side])
    meet_new_partners(learner, mind.notes[side], mind.regrets[side])
    for count in range(max(mind.state.count - REMEMBERED, 0), mind.state.count):
        slot = count % REMEMBERED
        answer = mind.rounds[slot, column, 0]
        value_case(game, mind, slot, mind.payoffs)
        # Later movers replied to that answer, so the round says little about a very different one.
        for cell in range(0 if is_last or math.isnan(answer) else cell_count(game)):
            doubt = 1.0 - resemblance(to_unit(game, action_in(game, cell)) - to_unit(game, answer))
            mind.payoffs[cell] *= 1.0 - doubt
            for level in range(levels):
                mind.payoffs[cell] += doubt * mind.own[level, cell] / levels
        gap = difference(game, Memory(mind.rounds, mind.sides), slot)
        take_in(learner, game, mind, side, answer, resemblance(gap))
    return side


notes_for_question = by_trait("is_steady", notes_for_round, think_again)


def _no_advice(game: Game, mind: Mind) -> float:
    return np.nan


def _heed_advice(game: Game, mind: Mind) -> float:
    """The seat's advice, if any. `mind.payoffs` is then for others who follow theirs."""
    advice = known(game, advice_column(game), game.seat - 1) if advice_column(game) >= 0 else np.nan
    for earlier in range(0 if math.isnan(advice) else IMAGINED):
        value_case(game, mind, -1, mind.probabilities)
        for cell in range(cell_count(game)):
            mind.payoffs[cell] = earlier * mind.payoffs[cell] + mind.probabilities[cell]
            mind.payoffs[cell] /= earlier + 1
    return advice


heed_advice = by_trait("is_steady", _no_advice, _heed_advice)
