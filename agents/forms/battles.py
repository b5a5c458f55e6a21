"""The battle of the sexes, with two actions or with any number between them."""

from typing import NamedTuple

from agents.definitions import ACTION, Actions, Definition, Feedback, GameError, Stage
from agents.forms.one_figure import OneFigure
from agents.games import Game
from agents.kernels import TIE, kernel


class _Numbers(NamedTuple):
    high: float  # for meeting at one's own favourite
    low: float  # for meeting at the partner's
    miss: float


@kernel
def favourite(game: Game, seat: int) -> float:
    """The meeting point that pays `seat` most.

    The papers differ: seat 1 prefers the upper action in Andalman and Kemp's discrete game and the
    lower one in Myung and Romero's continuous game.
    """
    options = game.options
    return options.highest if (seat == 1) == (options.levels > 0) else options.lowest


class Battle(OneFigure, _Numbers):
    app, late_rounds = "battle_of_sexes", 15  # as in Andalman and Kemp
    measures = ("meeting", "efficiency", "alternation", "fairness", "payoff")
    swept = ("meeting", "alternation", "seat_payoffs", "efficiency")
    settings = ("high", "low", "miss")
    players, seats_differ, has_favourites = 2, True, True

    @staticmethod
    def payoff(game: Game, seat: int, own: float, other: float) -> float:
        """It is bilinear between its corners, which is also how the continuous game is defined."""
        numbers, liked = game.payoffs, favourite(game, seat)
        own_away, other_away = abs(own - liked), abs(other - liked)
        mine, theirs = (1.0 - own_away) * (1.0 - other_away), own_away * other_away
        return numbers.high * mine + numbers.low * theirs + numbers.miss * (1.0 - mine - theirs)

    @staticmethod
    def tie_margin(game: Game) -> float:
        return TIE * (abs(game.payoffs.high) + abs(game.payoffs.low) + abs(game.payoffs.miss))

    @staticmethod
    def is_linear(game: Game) -> bool:
        return True

    @staticmethod
    def is_mirrored(game: Game) -> bool:
        return favourite(game, game.seat) == game.options.lowest

    @property
    def symmetric(self) -> bool:
        return self.high == self.low


def battle(*, high: float, low: float, miss: float, continuous: bool = False) -> Definition:
    """Pays `high` for meeting at one's own favourite, `low` at the partner's, and else `miss`."""
    # In Myung and Romero's continuous game with b = 1, giving way pays the same as missing.
    if not (high >= low > miss or (continuous and high > low == miss)):
        cure = f"miss = {low - 1:g}" if low <= miss else f"high = {low:g} or more"
        raise GameError(
            f"high = {high:g}, low = {low:g} and miss = {miss:g} are not a battle of the sexes, "
            f"which needs high >= low > miss. Try {cure}."
        )
    actions = Actions(0.0, 1.0) if continuous else Actions.among((1, 2))
    return Definition(
        payoffs=Battle(float(high), float(low), float(miss)),
        stages=(Stage(ACTION, actions),),
        # One's own points give the partner's move away, so "minimum" shows it too.
        feedbacks={
            "all": Feedback(),
            "minimum": Feedback(),
            "none": Feedback("none", points=False),
        },
        guesses=actions,
    )
