"""Games in which a payoff is a function of one's own action and one decisive action of the others.

Such a game need only supply `payoff`, and `decisive` if it has more than two seats.
"""

import numpy as np

from agents.cells import action_in, cell_count, from_unit
from agents.games import Game, seated
from agents.kernels import Floats, by_game, kernel, lowest_of, trait
from agents.payoffs import Rules, payoff_scale
from agents.situations import level_of_figure, partner_of
from agents.stages import ACTIONS

# 1 if a seat that is shown its own action as the figure knows only that the others' figure was no
# lower. It is -1 for "no higher", and otherwise 0.
censoring = trait("censoring")


@by_game
def payoff(game: Game, seat: int, own: float, other: float) -> float:
    """What `seat` earns with `own`, when `other` is the decisive action.

    A learner may ask about a point between two actions.
    """
    raise NotImplementedError


@by_game
def decisive(game: Game, actions: Floats, without: int) -> tuple[float, float]:
    """The bounds of the figure of `actions`, leaving out the one at index `without`, if any."""
    lowest = lowest_of(actions, without)
    return lowest, lowest


@by_game
def payoff_between(game: Game, own: float, low: float, high: float) -> float:
    """What this seat earns with `own`, given the bounds of the others' figure."""
    return payoff(game, game.seat, own, low)


@by_game
def payoff_of_other(game: Game, own: float, other: float) -> float:
    """What the seat earns that chose the decisive action."""
    return payoff(game, 3 - game.seat, other, own)


@kernel
def _gather(game: Game, situation: Floats) -> None:
    actions = game.table[ACTIONS, game.first : game.first + game.structure.players]
    situation[0], situation[1] = decisive(game, actions, game.seat - 1)


@kernel
def _value_split(game: Game, upper: int, own: Floats, theirs: Floats) -> None:
    """`value_level` in a group with two actions, where `upper` of the others take the higher."""
    actions, others = game.space.row, game.structure.players - 1
    for index in range(1, others + 1):
        actions[index] = action_in(game, int(index <= upper))
    for cell in range(2):
        actions[0], theirs[cell] = action_in(game, cell), 0.0
        for index, seats in ((0, 0), (1, upper), (others, others - upper)):
            low, high = decisive(game, actions, index)
            points = payoff_between(game, actions[index], low, high)
            own[cell] = points if index == 0 else own[cell]
            theirs[cell] += points * seats / others


class OneFigure(Rules):
    censoring, is_steady = 0, True
    gather = observe = staticmethod(_gather)
    level_of_others = staticmethod(level_of_figure)

    @staticmethod
    def earned(game: Game, own: float, situation: Floats) -> float:
        return payoff_between(game, own, situation[0], situation[1])

    @staticmethod
    def payoff_scale(game: Game) -> tuple[float, float]:
        """The lowest and highest payoff when each seat chooses one end of the range."""
        worst, best = np.inf, -np.inf
        for own in (game.options.lowest, game.options.highest):
            for other in (game.options.lowest, game.options.highest):
                points = payoff(game, game.seat, own, other)
                worst, best = min(worst, points), max(best, points)
        return worst, best

    @staticmethod
    def as_announced(game: Game, heard: int, situation: Floats) -> None:
        situation[0], situation[1] = decisive(game, game.space.row[:heard], -1)

    @staticmethod
    def all_choose(game: Game, cell: int, situation: Floats) -> None:
        situation[0] = situation[1] = action_in(partner_of(game), cell)

    @staticmethod
    def value_level(game: Game, level: float, own: Floats, theirs: Floats) -> None:
        partner, others = partner_of(game), game.structure.players - 1
        if others > 1 and cell_count(partner) == 2:
            _value_split(game, int(level * others + 0.5), own, theirs)
            return
        other = action_in(partner, int(level * (cell_count(partner) - 1) + 0.5))
        for cell in range(cell_count(game)):
            own[cell] = payoff_between(game, action_in(game, cell), other, other)
            theirs[cell] = payoff_of_other(game, action_in(game, cell), other)

    @staticmethod
    def situation_among(game: Game, profile: Floats, situation: Floats) -> None:
        low, high = decisive(game, profile, 0)
        situation[0], situation[1] = from_unit(game, low), from_unit(game, high)

    @staticmethod
    def earned_among(game: Game, profile: Floats, player: int) -> float:
        # Only pairs tell seats apart, and there the other player has the other seat.
        theirs = seated(game, game.seat if player == 0 else 3 - game.seat, game.viewer)
        low, high = decisive(game, profile, player)
        own = from_unit(game, profile[player])
        return payoff_between(theirs, own, from_unit(game, low), from_unit(game, high))

    def against(self, game: Game, own: float, others: Floats) -> float:
        return payoff_between(game, own, *decisive(game, others, -1))

    def range_of(self, game: Game) -> tuple[float, float]:
        worst, best = payoff_scale(game)
        return float(worst), float(best)

    def joint_range(self, game: Game) -> tuple[float, float]:
        """For a pair. Between two continuous actions, its payoffs lie between those at the ends."""
        seats = game.for_seat(1), game.for_seat(2)
        firsts, seconds = (seat.actions or (seat.lowest, seat.highest) for seat in seats)
        means = [
            float(payoff(game, 1, one, other) + payoff(game, 2, other, one)) / 2
            for one in firsts
            for other in seconds
        ]
        return min(means), max(means)

    def security_of(self, game: Game) -> float:
        def worst_case(own: float) -> float:
            others = partner_of(game).options.cells if game.levels else (game.lowest, game.highest)
            return min(float(payoff(game, game.seat, own, other)) for other in others)

        if game.levels:
            return max(map(worst_case, game.actions))
        # The worst case is concave in a continuous action, so a ternary search finds its peak.
        left, right = game.lowest, game.highest
        for _ in range(100):
            first, second = (2 * left + right) / 3, (left + 2 * right) / 3
            left, right = (
                (first, right) if worst_case(first) < worst_case(second) else (left, second)
            )
        return worst_case(left)
