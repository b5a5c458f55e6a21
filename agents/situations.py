"""The situations that a learner thinks about in a game of one stage.

These kernels serve any game, by way of an imagined round. A game may replace them by quicker ones.
"""

import math

from agents.cells import cell_count, nearest_action, to_unit
from agents.games import Game, as_seat, known, own_action, seated
from agents.imagining import (
    as_played,
    complete,
    drop_unasked,
    explain_results,
    imagine,
    imagined,
    is_hidden,
    reach,
    step_of,
    within_reach,
)
from agents.kernels import Floats, by_game, kernel
from agents.payoffs import gather, has_draws, interpolates, would_earn
from agents.stages import ACTIONS, NEVER, REFEREE


@by_game
def observe(game: Game, situation: Floats) -> None:
    """The situation of a round that is over, as far as the seat can tell from what it is shown."""
    explain_results(game)
    gather(imagined(game), situation)


@kernel
def count_heard(game: Game) -> int:
    """Put the others' messages at the start of the working row, in seat order, and count them."""
    count, column = 0, game.structure.message
    for index in range(game.structure.players if column >= 0 else 0):
        message = known(game, column, index)
        if index != game.seat - 1 and not math.isnan(message):
            game.space.row[count] = message
            count += 1
    return count


@by_game
def as_announced(game: Game, heard: int, situation: Floats) -> None:
    """The situation if all keep their word, and the silent do as the others have said."""
    own, level = as_seat(game, game.seat, game.viewer), 0.0
    imagine(game)
    for index in range(game.structure.players):
        message = known(game, game.structure.message, index)
        if index != game.seat - 1 and not math.isnan(message):
            level += to_unit(as_seat(own, index + 1, REFEREE), message) / heard
            if is_hidden(game, ACTIONS, index):
                game.space.imagined[ACTIONS, index] = message
    complete(game, min(level, 1.0))
    gather(imagined(game), situation)


@kernel
def partner_of(game: Game) -> Game:
    """The game of the next seat, whose actions stand for those of all the others."""
    return as_seat(game, game.seat % game.structure.players + 1, game.viewer)


@by_game
def all_choose(game: Game, cell: int, situation: Floats) -> None:
    """The situation if each of the others chooses this cell of the actions of `partner_of`."""
    point = cell / (cell_count(partner_of(game)) - 1)
    imagine(game)
    for number in range(reach(game)):
        index = within_reach(game, number)
        if step_of(game, ACTIONS, index) >= 0:
            theirs = as_seat(game, index + 1, REFEREE)
            game.space.imagined[ACTIONS, index] = nearest_action(theirs, point)
    drop_unasked(game)
    gather(imagined(game), situation)


# A profile is a round as points of [0, 1]: the seat's own action, and then the actions that it is
# shown. If it is shown none, one point stands for the level of all the others.


@kernel
def is_watched(game: Game, index: int) -> bool:
    return index != game.seat - 1 and game.structure.shown_at[ACTIONS, game.seat, index] != NEVER


@by_game
def level_of_others(game: Game, situation: Floats) -> float:
    """When the round is over, for a seat that is shown none of their actions."""
    return explain_results(game)


@kernel
def level_of_figure(game: Game, situation: Floats) -> float:
    """The same, in a game whose one figure is on the scale of the actions."""
    return to_unit(game, situation[0])


@kernel
def fill_profile(game: Game, situation: Floats, profile: Floats) -> None:
    """The profile of a round that is over. A seat that did not play counts as the mean."""
    profile[0], count = to_unit(game, own_action(game)), 1
    for index in range(
        game.structure.players if game.structure.place_at[game.seat - 1].watched else 0
    ):
        if is_watched(game, index) and count < len(profile):
            profile[count] = to_unit(game, known(game, ACTIONS, index))
            count += 1
    if count == 1:
        profile[1], count = level_of_others(game, situation), 2
    total, played = 0.0, 0
    for place in range(count):
        if not math.isnan(profile[place]):
            total, played = total + profile[place], played + 1
    for place in range(len(profile)):
        if place >= count or math.isnan(profile[place]):
            profile[place] = total / played if played else 0.5


@kernel
def _imagine_profile(game: Game, profile: Floats, player: int) -> int:
    """Returns the seat of the profile's entry `player`."""
    actions, players = game.space.imagined[ACTIONS], game.structure.players
    if has_draws(game):
        imagine(game)
    count, total, found = 1, 0.0, game.seat if player == 0 else game.seat % players + 1
    for index in range(players if game.structure.most_watched else 0):
        if is_watched(game, index) and count < len(profile):
            actions[index], total = as_played(game, profile[count]), total + profile[count]
            found = index + 1 if count == player else found
            count += 1
    level, owed = total / (count - 1) if count > 1 else profile[1], 0.0
    for index in range(players if count < players else 0):
        if step_of(game, ACTIONS, index) < 0:
            actions[index] = math.nan
        elif not is_watched(game, index):  # it makes up for the rounding of the seats before it
            actions[index] = as_played(game, min(max(level + owed, 0.0), 1.0))
            if not interpolates(game) and index != game.seat - 1:
                owed += level - to_unit(game, actions[index])
    actions[game.seat - 1] = as_played(game, profile[0])
    return found


@by_game
def situation_among(game: Game, profile: Floats, situation: Floats) -> None:
    _imagine_profile(game, profile, 0)
    gather(imagined(game), situation)


@by_game
def earned_among(game: Game, profile: Floats, player: int) -> float:
    """What the player at this place of a profile earns by it."""
    theirs = seated(imagined(game), _imagine_profile(game, profile, player), REFEREE)
    gather(theirs, game.space.spare)
    return would_earn(theirs, own_action(theirs), game.space.spare)
