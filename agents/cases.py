"""Whole rounds for a learner to think about: those that it remembers, and those that it imagines.

A remembered round has the seats within reach, in the order of `within_reach`. So it still applies
when rematching has given the learner another seat on the same side.
"""

import math
from typing import NamedTuple

import numpy as np

from agents.cells import action_in, cell_count, nearest_to
from agents.games import Game, Sizes, at_step, known, own_action, seated
from agents.imagining import (
    fill_hidden,
    imagine,
    imagined,
    is_a_stage,
    is_hidden,
    reach,
    step_of,
    within_reach,
)
from agents.kernels import Floats, Ints, by_game, by_trait, kernel, large_kernel
from agents.payoffs import (
    advice_column,
    condition,
    gather,
    has_conditions,
    spread_of,
    tie_margin,
    would_earn,
)
from agents.stages import ACTIONS, ACTS, ANSWERS, REFEREE, SPEAKS

MOST_LEVELS = 21
_MOST_ROUNDS = 1200  # imagined for one question, over all levels and answers
_MOST_REPLIES = 6  # a seat thinks no further ahead
_MOST_OTHERS = 6  # whose payoffs a seat works out, if they all differ


class Memory(NamedTuple):
    rounds: Floats  # [slot, column, seat within reach]
    sides: Ints  # [slot]: the side that the seat was on


def blank_memory(sizes: Sizes, slots: int) -> Memory:
    return Memory(np.zeros((slots, sizes.columns, sizes.reach)), np.zeros(slots, np.int64))


@kernel
def remember(game: Game, memory: Memory, slot: int) -> None:
    """Keep the round that is on the imagined table."""
    memory.sides[slot] = game.structure.place_at[game.seat - 1].side
    for column in range(len(game.space.imagined)):
        for number in range(memory.rounds.shape[2]):
            memory.rounds[slot, column, number] = np.nan
        for number in range(reach(game)):
            memory.rounds[slot, column, number] = game.space.imagined[
                column, within_reach(game, number)
            ]


@kernel
def difference(game: Game, memory: Memory, slot: int) -> float:
    """How far a remembered round is from what the seat is shown now, in shares of the ranges."""
    structure, own = game.structure, game.seat - 1
    if memory.sides[slot] != structure.place_at[own].side and game.terms.roles > 1:
        return np.inf
    squares = 0.0
    for column in range(structure.first_draw, structure.end_draw):
        gap = (known(game, column, own) - memory.rounds[slot, column, 0]) / spread_of(game, column)
        squares += 0.0 if math.isnan(gap) else gap * gap
    for column in range(len(game.space.imagined)):
        total, count = 0.0, 0
        for number in range(reach(game) if is_a_stage(game, column) else 0):
            index = within_reach(game, number)
            gap = known(game, column, index) - memory.rounds[slot, column, number]
            if not math.isnan(gap):
                options = at_step(game, step_of(game, column, index)).options
                total, count = total + gap / (options.highest - options.lowest), count + 1
        squares += total * total / (count * count) if count else 0.0
    return math.sqrt(squares)


@kernel
def recall(game: Game, memory: Memory, slot: int) -> None:
    """Fill the hidden answers that are still blank from a remembered round."""
    table = game.space.imagined
    for column in range(len(table)):
        for number in range(reach(game) if is_a_stage(game, column) else 0):
            index, answer = within_reach(game, number), memory.rounds[slot, column, number]
            if not math.isnan(answer):
                _suppose(game, column, index, answer)


@kernel
def follow_advice(game: Game) -> None:
    """Let the others act as they may have been advised."""
    for number in range(1, reach(game)):
        index = within_reach(game, number)
        advice = game.space.imagined[advice_column(game)][index]
        if not math.isnan(advice):
            _suppose(game, ACTIONS, index, advice)


@kernel
def _suppose(game: Game, column: int, index: int, answer: float) -> None:
    step = step_of(game, column, index)
    if (
        step >= 0
        and is_hidden(game, column, index)
        and math.isnan(game.space.imagined[column, index])
    ):
        game.space.imagined[column, index] = nearest_to(at_step(game, step), answer)


@kernel
def reply_in_turn(game: Game, column: int, others_reply: bool) -> None:
    """Go through an imagined round in which the seat has just answered in `column`.

    A hidden answer is dropped if its `when` fails. Then the seat's own later action becomes a best
    reply. With `others_reply`, so do the actions of those who will have seen its answer.
    """
    structure, own, replies = game.structure, game.seat - 1, 0
    for step in range(structure.end):
        entry = structure.step_at[step]
        is_the_games = has_conditions(game) and (entry.kind == ACTS or entry.kind == ANSWERS)
        for listed in range(
            entry.first_asked, entry.end_asked if is_the_games and entry.condition >= 0 else 0
        ):
            index = structure.seats[listed]
            if is_hidden(game, entry.column, index) and (index != own or entry.column != column):
                theirs = seated(at_step(imagined(game), step), index + 1, REFEREE)
                if not abs(condition(theirs, entry.condition)) > 0:
                    game.space.imagined[entry.column, index] = np.nan
    for step in range(step_of(game, column, own) + 1, structure.end):
        entry = structure.step_at[step]
        for listed in range(entry.first_asked, entry.end_asked if entry.kind == ACTS else 0):
            index = structure.seats[listed]
            has_seen = others_reply and structure.shown_at[column, index + 1, own] <= step
            if index == own or (has_seen and replies < _MOST_REPLIES and not structure.local):
                _reply(seated(imagined(at_step(game, step)), index + 1, REFEREE))
                replies += 1


@kernel
def _reply(game: Game) -> None:
    """Replace an imagined action by the best one. It stays as it is if it is as good as any."""
    present, situation = own_action(game), game.space.spare
    if math.isnan(present):
        return
    gather(game, situation)
    most = would_earn(game, present, situation)
    for cell in range(cell_count(game)):
        points = would_earn(game, action_in(game, cell), situation)
        if points > most + tie_margin(game):
            most, game.space.imagined[ACTIONS, game.seat - 1] = points, action_in(game, cell)


@kernel
def own_payoff(game: Game) -> float:
    """In the imagined round. Its situation is left in the spare space."""
    own = imagined(game)
    gather(own, game.space.spare)
    return would_earn(own, own_action(own), game.space.spare)


@large_kernel
def others_payoff(game: Game) -> float:
    """Their mean in the imagined round. A seat that is like the one before it earns the same."""
    total, counted, worked_out = 0.0, 0, 0
    side, action, points = -1, np.nan, 0.0
    for number in range(1, reach(game)):
        index = within_reach(game, number)
        theirs = seated(imagined(game), index + 1, REFEREE)
        if game.structure.place_at[index].side != side or own_action(theirs) != action:
            if worked_out == _MOST_OTHERS:
                break
            side, action = game.structure.place_at[index].side, own_action(theirs)
            gather(theirs, game.space.spare)
            points, worked_out = would_earn(theirs, action, game.space.spare), worked_out + 1
        total, counted = total + points, counted + 1
    return total / counted if counted else own_payoff(game)


@kernel
def question_of(game: Game) -> tuple[int, bool]:
    """The column that the seat is to fill, and whether no later answer can depend on it.

    A message is thought of as the action that it names.
    """
    structure = game.structure
    is_action = game.step < 0 or structure.step_at[game.step].kind == SPEAKS
    entry = structure.step_at[structure.place_at[game.seat - 1].home if is_action else game.step]
    return entry.column, entry.column == ACTIONS and not entry.is_followed


# The others' play is imagined at a few levels, from all at their first action to all at their last.
# With two actions, a level is how many take the second. With more, they all take the same one.


@kernel
def _movers(game: Game) -> tuple[int, int]:
    """How many of the others' actions are hidden, and the most cells that one of them has."""
    movers, cells = 0, 2
    for number in range(1, reach(game)):
        index = within_reach(game, number)
        step = step_of(game, ACTIONS, index)
        if step >= 0 and is_hidden(game, ACTIONS, index):
            entry = game.structure.step_at[step]
            movers, cells = movers + 1, max(cells, entry.end_cell - entry.first_cell)
    return movers, cells


@kernel
def level_count(game: Game) -> int:
    movers, cells = _movers(game)
    is_split = cells == 2 and not game.structure.local
    levels = min(movers + 1 if is_split else cells, MOST_LEVELS, _MOST_ROUNDS // cell_count(game))
    return max(levels, 2)


@large_kernel
def _imagine_level(game: Game, level: float) -> None:
    table, (movers, cells) = game.space.imagined, _movers(game)
    if game.structure.local:  # the neighbours' payoffs depend on seats beyond the seat's reach
        table[:] = np.nan
        table[ACTIONS] = action_in(game, int(level * (cell_count(game) - 1) + 0.5))
    imagine(game)
    upper = int(level * movers + 0.5)
    for number in range(1, reach(game)):
        index = within_reach(game, number)
        step = step_of(game, ACTIONS, index)
        if step >= 0 and is_hidden(game, ACTIONS, index):
            entry = game.structure.step_at[step]
            cell = int(level * (entry.end_cell - entry.first_cell - 1) + 0.5)
            cell, upper = int(upper > 0) if cells == 2 else cell, upper - 1
            table[ACTIONS, index] = game.structure.cells[entry.first_cell + cell]


@large_kernel
def play_out(game: Game, level: float, column: int, answer: float, others_reply: bool) -> None:
    """Complete an imagined round in which the seat gives `answer`."""
    fill_hidden(game, level)
    game.space.imagined[column, game.seat - 1] = answer
    reply_in_turn(game, column, others_reply)


@kernel
def _nothing_follows(
    game: Game, level: float, column: int, answer: float, others_reply: bool
) -> None:
    pass


_play_out_if_needed = by_trait("is_steady", _nothing_follows, play_out)


@by_game
def value_level(game: Game, level: float, own: Floats, theirs: Floats) -> None:
    """Fill in what each answer pays the seat, and the others on average, at a level in [0, 1]."""
    (column, is_last), stream = question_of(game), game.space.stream
    start = stream[0]
    for cell in range(cell_count(game)):
        if cell == 0 or not is_last:
            stream[0] = start
            _imagine_level(game, level)
            _play_out_if_needed(game, level, column, action_in(game, cell), True)
        game.space.imagined[column, game.seat - 1] = action_in(game, cell)
        own[cell], theirs[cell] = own_payoff(game), others_payoff(game)
