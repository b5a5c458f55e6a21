"""Rounds that a seat imagines: what it is shown, with a guess in place of all that is hidden.

They are written to the game's working space, for the seats within the seat's reach.
"""

import math

import numpy as np

from agents.cells import cell_count, from_unit, nearest_action, to_unit
from agents.games import Game, as_seat, at_step, known, own_action, placed, refereed, seated
from agents.kernels import TIE, kernel, large_kernel
from agents.payoffs import (
    condition,
    drawn,
    earned,
    gather,
    has_conditions,
    has_draws,
    interpolates,
    payoff_scale,
    result,
    source_of,
    spread_of,
)
from agents.randomness import integer
from agents.stages import ACTIONS, ACTS, ANSWERS, EACH_SEAT, NEVER, PAYOFFS, REFEREE

_TRIES_AT_DRAWS = 16
_MOST_LEVELS = 200


@kernel
def reach(game: Game) -> int:
    """How many seats the seat's payoff and results depend on, its own included."""
    place = game.structure.place_at[game.seat - 1]
    return 1 + place.end_link - place.first_link if game.structure.local else game.structure.players


@kernel
def within_reach(game: Game, number: int) -> int:
    """The index of one of those seats. The seat's own comes first, and like seats lie together."""
    structure, place = game.structure, game.structure.place_at[game.seat - 1]
    if number == 0:
        return game.seat - 1
    if structure.local:
        return structure.seats[place.first_link + number - 1]
    return structure.seats[number - 1 if number <= place.rank else number]


@kernel
def imagined(game: Game) -> Game:
    """The seat's game on the imagined table."""
    return refereed(placed(game, game.space.imagined, 0, game.cost, game.round))


@kernel
def step_of(game: Game, column: int, index: int) -> int:
    """The step that may ask a seat for this column, or -1 if none does."""
    answered = int(game.structure.shown_at[column, REFEREE, index])
    return -1 if answered == NEVER else answered - 1


@kernel
def is_hidden(game: Game, column: int, index: int) -> bool:
    return game.structure.shown_at[column, game.viewer, index] > game.step


@kernel
def is_a_stage(game: Game, column: int) -> bool:
    """Whether the column holds the answers to one of the game's own stages."""
    structure = game.structure
    is_talk = column == structure.message or 0 <= structure.belief <= column
    return column == ACTIONS or (column >= structure.end_draw and not is_talk)


@kernel
def imagine(game: Game) -> None:
    """Copy what the seat is shown, and make hidden draws that fit the shown ones."""
    table = game.space.imagined
    for number in range(reach(game)):
        index = within_reach(game, number)
        for column in range(len(table)):
            table[column, index] = known(game, column, index)
    if has_draws(game):
        _imagine_draws(game)


@large_kernel
def _imagine_draws(game: Game) -> None:
    structure, table, own = game.structure, game.space.imagined, game.seat - 1
    stream, least = game.space.stream, np.inf
    best = stream[0]
    for _ in range(_TRIES_AT_DRAWS):
        start = stream[0]
        miss = _draw_own(game)
        if miss < least:
            best, least = start, miss
        if miss == 0.0:
            break
    onwards, stream[0] = stream[0], best
    _draw_own(game)
    stream[0] = onwards
    for number in range(1, reach(game)):
        index = within_reach(game, number)
        for column in range(structure.first_draw, structure.end_draw):
            table[column, index] = table[column, own]
            if source_of(game, column)[1] == EACH_SEAT:
                table[column, index] = drawn(seated(imagined(game), index + 1, REFEREE), column)


@large_kernel
def _draw_own(game: Game) -> float:
    """Draw what is hidden. Returns how far off the shown draws that follow it would be."""
    own, miss, follows = game.seat - 1, 0.0, False
    for column in range(game.structure.first_draw, game.structure.end_draw):
        if is_hidden(game, column, own):
            game.space.imagined[column, own], follows = drawn(imagined(game), column), True
        elif follows:
            gap = drawn(imagined(game), column) - known(game, column, own)
            miss += abs(gap) / spread_of(game, column)
    return miss


@kernel
def as_played(game: Game, point: float) -> float:
    """The action for which a point of [0, 1] is paid in a learner's thoughts."""
    return from_unit(game, point) if interpolates(game) else nearest_action(game, point)


@large_kernel
def fill_hidden(game: Game, level: float) -> None:
    """Let the hidden answers that are still blank lie at `level`, a point of [0, 1], on average.

    Of listed answers, some take the answer below that point and some the one above.
    """
    table, seats, question = game.space.imagined, reach(game), at_step(game, 0)
    for column in range(len(table)):
        owed = 0.0
        for number in range(seats if is_a_stage(game, column) else 0):
            index = within_reach(game, seats - 1 - number)  # the seat's own comes last
            step = step_of(game, column, index)
            if step >= 0 and is_hidden(game, column, index) and math.isnan(table[column, index]):
                question = question if step == question.step else at_step(game, step)
                answer = nearest_action(question, min(max(level + owed, 0.0), 1.0))
                table[column, index], owed = answer, owed + level - to_unit(question, answer)


@kernel
def drop_unasked(game: Game) -> None:
    """Blank the hidden answers of seats whose `when` does not hold in the imagined round."""
    structure = game.structure
    for step in range(structure.end if has_conditions(game) else 0):
        entry = structure.step_at[step]
        if entry.condition < 0 or (entry.kind != ACTS and entry.kind != ANSWERS):
            continue
        for listed in range(entry.first_asked, entry.end_asked):
            index = structure.seats[listed]
            theirs = seated(at_step(imagined(game), step), index + 1, REFEREE)
            if (
                is_hidden(game, entry.column, index)
                and not abs(condition(theirs, entry.condition)) > 0
            ):
                game.space.imagined[entry.column, index] = np.nan


@kernel
def complete(game: Game, level: float) -> None:
    fill_hidden(game, level)
    drop_unasked(game)


@large_kernel
def explain_results(game: Game) -> float:
    """Imagine the round that best explains the points and results shown, and return its level.

    The hidden answers are taken to be as equal as can be. Among equally good levels, one is drawn.
    """
    structure, stream = game.structure, game.space.stream
    others, own = max(reach(game) - 1, 1), own_action(game)
    # A result is often one of the others' answers, or the group's sum, or the others'.
    for column in range(PAYOFFS + 1, structure.first_draw):
        shown = known(game, column, game.seat - 1)
        for mean in (shown, (shown - own) / others, shown / others):
            level = to_unit(game, mean)
            if 0.0 <= level <= 1.0 and _misfit(game, level) <= TIE:
                return level
    steps = min(_hidden_answers(game) * (cell_count(game) - 1), _MOST_LEVELS)
    if has_draws(game):
        steps = max(steps, 1) * -(-_TRIES_AT_DRAWS // max(steps, 1))  # each try has its own draws
    best, best_start, least, tied = 0.5, stream[0], np.inf, 0
    for step in range(steps + 1 if steps else 0):
        start = stream[0]
        misfit = _misfit(game, step / steps)
        tied = 1 if misfit < least - TIE else tied + int(misfit <= least + TIE)
        if misfit <= least + TIE and integer(stream, tied) == 0:
            best, best_start, least = step / steps, start, misfit
    onwards, stream[0] = stream[0], best_start
    _misfit(game, best)
    stream[0] = onwards
    return best


@kernel
def _hidden_answers(game: Game) -> int:
    most = 0
    for column in range(len(game.space.imagined)):
        count = 0
        for number in range(reach(game) if is_a_stage(game, column) else 0):
            index = within_reach(game, number)
            count += int(step_of(game, column, index) >= 0 and is_hidden(game, column, index))
        most = max(most, count)
    return most


@large_kernel
def _misfit(game: Game, level: float) -> float:
    """How far the points and results of a round at this level are from those that were shown."""
    imagine(game)
    complete(game, level)
    own, (worst, best) = as_seat(imagined(game), game.seat, REFEREE), payoff_scale(game)
    gather(own, game.space.spare)
    gap = earned(own, own_action(own), game.space.spare) - known(game, PAYOFFS, game.seat - 1)
    misfit = abs(gap) / (best - worst if best > worst else 1.0)
    for column in range(PAYOFFS + 1, game.structure.first_draw):
        shown = known(game, column, game.seat - 1)
        misfit += abs(result(own, column) - shown) / (1.0 + abs(shown))
    return 1e9 if math.isnan(misfit) else misfit
