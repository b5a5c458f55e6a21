"""Reads a game into a seat's mind, and learns from each round."""

import math

from agents.cases import (
    Memory,
    level_count,
    remember,
    value_level,
)
from agents.cells import action_in, cell_count, cell_of
from agents.games import (
    BEFORE_THE_ROUND,
    Game,
    as_seat,
    asking,
    own_action,
    role,
)
from agents.humanlike.experience import (
    ORDINARY,
    absorb,
    forget,
    meet_new_partners,
)
from agents.humanlike.mind import IMAGINED, REMEMBERED, Mind
from agents.humanlike.outlook import (
    Tables,
    survey,
)
from agents.humanlike.parameters import Parameters
from agents.imagining import explain_results, imagined, reach
from agents.kernels import Floats, by_trait, kernel, large_kernel
from agents.payoffs import gather, has_draws, is_mirrored, would_earn
from agents.randomness import Stream
from agents.situations import observe


@kernel
def side_of(game: Game) -> int:
    """The role whose notes serve this seat."""
    return int(is_mirrored(game)) if game.terms.rematched and game.terms.roles == 1 else role(game)


@large_kernel
def read_game(learner: Parameters, game: Game, mind: Mind, side: int) -> None:
    levels, cells, notes = level_count(game), cell_count(game), mind.notes[side]
    tries = -(-IMAGINED // levels) if has_draws(game) else 1
    for level in range(levels):
        for earlier in range(tries):
            row = levels if earlier else level
            value_level(game, level / (levels - 1), mind.own[row], mind.theirs[row])
            for cell in range(cells if earlier else 0):
                for table in (mind.own, mind.theirs):
                    table[level, cell] += (table[row, cell] - table[level, cell]) / (earlier + 1)
    others = max(reach(game) - 1, 1)
    tables = Tables(mind.own, mind.theirs, mind.by_level, levels, cells, others)
    survey(learner, tables, notes, mind.appeals[side])
    notes.block, notes.cost = game.block, game.cost
    notes.response = learner.later_response * math.log2(cells) ** learner.breadth
    notes.sway = float(others) ** -learner.crowding


@kernel
def notes_for_round(game: Game, learner: Parameters, mind: Mind) -> int:
    """In a steady game: the seat's role, once it has read the payoffs that now apply."""
    side = side_of(game)
    if mind.notes[side].block != game.block or mind.notes[side].cost != game.cost:
        read_game(learner, asking(game, BEFORE_THE_ROUND, game.options), mind, side)
    return side


@kernel
def payoffs_in(game: Game, situation: Floats, payoffs: Floats) -> None:
    for cell in range(cell_count(game)):
        payoffs[cell] = would_earn(game, action_in(game, cell), situation)


@kernel
def take_in(
    learner: Parameters, game: Game, mind: Mind, side: int, answer: float, weight: float
) -> None:
    """Learn from a round in which the seat gave `answer`, and `mind.payoffs` were on offer."""
    is_possible = game.options.lowest <= answer <= game.options.highest
    absorb(
        learner, mind.notes[side], mind.appeals[side], mind.regrets[side], mind.habits[side],
        mind.payoffs, cell_count(game), cell_of(game, answer) if is_possible else -1, weight,
        not game.terms.rematched,
    )  # fmt: skip


def _enter_steady(game: Game, learner: Parameters, mind: Mind, is_same_group: bool) -> None:
    """Lessons carry over to the same game. In a group that stays, so does the last round."""
    for index in range(game.structure.players if game.terms.rematched else 1):
        seat = index + 1 if game.terms.rematched else game.seat
        own = as_seat(game, seat, seat)
        if mind.notes[side_of(own)].entered == game.block:
            continue
        side = notes_for_round(own, learner, mind)
        notes = mind.notes[side]
        is_new = not notes.entered or abs(notes.checksum - notes.known_as) > notes.margin
        notes.entered, notes.known_as = game.block, notes.checksum
        if is_new:
            forget(learner, notes, mind.regrets[side], mind.habits[side])
        if is_new or not is_same_group:
            meet_new_partners(learner, notes, mind.regrets[side])
        if is_new and is_same_group and mind.state.has_seen and side == side_of(game):
            payoffs_in(own, mind.situation, mind.payoffs)
            notes.occasion = ORDINARY
            take_in(learner, own, mind, side, mind.state.answer, 1.0)


def _enter_changing(game: Game, learner: Parameters, mind: Mind, is_same_group: bool) -> None:
    """It keeps the rounds that it remembers, and values them by the new payoffs."""


enter_block = by_trait("is_steady", _enter_steady, _enter_changing)


@kernel
def begin(learner: Parameters, game: Game, mind: Mind, stream: Stream) -> None:
    """Before every block."""
    enter_block(game, learner, mind, not game.terms.afresh)
    if game.terms.afresh:
        mind.state.count, mind.state.has_seen = 0, False


def _learn_steady(game: Game, learner: Parameters, mind: Mind) -> None:
    side = notes_for_round(game, learner, mind)
    observe(game, mind.situation)
    payoffs_in(game, mind.situation, mind.payoffs)
    take_in(learner, game, mind, side, own_action(game), 1.0)


def _learn_changing(game: Game, learner: Parameters, mind: Mind) -> None:
    explain_results(game)
    remember(game, Memory(mind.rounds, mind.sides), mind.state.count % REMEMBERED)
    gather(imagined(game), mind.situation)
    mind.state.count += 1


learn_round = by_trait("is_steady", _learn_steady, _learn_changing)


@kernel
def learn(
    learner: Parameters, game: Game, mind: Mind, stream: Stream, own: float, situation: Floats
) -> None:
    learn_round(game, learner, mind)
    mind.state.has_seen, mind.state.answer = True, own
