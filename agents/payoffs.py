"""What the rest of the code may ask of a game. A game's own file answers, and nothing else does.

A game's numbers are a named tuple. Its class derives from `Rules`, and replaces the kernels below
by static methods of the same names.

A *situation* is an array that holds all that a seat's payoff depends on, besides its own action.
If that is one figure of the others, the array's first two entries are the figure's bounds. They
differ only for a median that lies between two actions.
"""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from agents.definitions import ACTION, Definition, GameError
from agents.games import Game, own_action, seated
from agents.kernels import Floats, by_game, kernel, trait, unsigned
from agents.stages import PAYOFFS, REFEREE

# Payoffs are kept to this many decimals, which hides the binary noise in 0.6 + 0.2 - 0.1.
PAYOFF_DECIMALS = 9
LARGEST_NUMBER = 1e15  # a formula that gives more has failed
_SCALE = 10.0**PAYOFF_DECIMALS


class Rules:
    app: ClassVar[str]  # the oTree app that plays it
    measures: ClassVar[tuple[str, ...]]  # what a report gives for it; the first is the main one
    swept: ClassVar[tuple[str, ...]]  # what a sweep gives for its late rounds
    late_rounds: ClassVar[int]  # the usual window of those measures
    settings: ClassVar[tuple[str, ...]] = ()  # the names of its numbers
    # Its own columns in the decisions table, besides draws and stages; and which are its results.
    columns: ClassVar[tuple[str, ...]] = ()
    exported: ClassVar[Mapping[str, str]] = {}
    players: ClassVar[int | None] = None  # if it is for groups of one size only

    has_favourites: ClassVar[bool] = False  # whether each seat prefers one of two meeting points
    seats_differ: ClassVar[bool] = False  # whether a payoff may depend on the seat's number
    varies: ClassVar[bool] = False  # whether it depends on the round, or on a draw
    varies_by_block: ClassVar[bool] = False  # whether blocks with the same settings differ
    interpolates: ClassVar[bool] = True  # whether it is defined between two actions
    has_kinks: ClassVar[bool] = False  # whether it bends where one's action equals the figure
    # Whether each round of a block is the same game, with no draws, in which all act at once.
    is_steady: ClassVar[bool] = False
    has_draws: ClassVar[bool] = False
    has_conditions: ClassVar[bool] = False  # whether some stage has a `when`
    is_local: ClassVar[bool] = False  # whether only the neighbours matter to a seat

    @property
    def situation_size(self) -> int:
        return 2

    @property
    def situation_layout(self) -> object:
        """A remembered situation keeps its meaning in a game that has the same layout."""
        return None

    @property
    def symmetric(self) -> bool:
        """Whether all seats have one payoff table."""
        return True

    @property
    def reads(self) -> frozenset[str]:
        """What payoffs and `when` depend on: stages and draws by name, `round` and `block`."""
        return frozenset({ACTION})

    @property
    def reads_only_extremes(self) -> bool:
        """Whether, of any set of the others' actions, only the lowest and the highest matter."""
        return False

    @property
    def roles_are_learnt_apart(self) -> bool:
        return False

    @property
    def parameters(self) -> Mapping[str, object]:
        return {name: getattr(self, name) for name in self.settings}

    def check_size(self, players: int, participants: int) -> None:
        """Raise `GameError` if it cannot be played in groups of this size."""
        if self.players not in (None, players):
            raise GameError(
                f"group_size = {players}, but this game is for pairs. Try group_size = 2."
            )

    def against(self, game: Game, own: float, others: Floats) -> float:
        """See `Game.payoff`."""
        raise NotImplementedError

    def range_of(self, game: Game) -> tuple[float, float] | None:
        return None

    def joint_range(self, game: Game) -> tuple[float, float] | None:
        """The lowest and the highest mean payoff of the whole group, if they can be found."""
        return None

    def security_of(self, game: Game) -> float | None:
        return None

    def with_guesses(self, definition: Definition, players: int) -> Definition:
        """The definition with its `guesses`, for a game that works them out only when asked."""
        return definition

    def try_cases(self, game: Game, rounds: int, blocks: Sequence[int]) -> None:
        """Raise `GameError` if play is found to fail in these blocks, of so many rounds."""

    def why_failed(self, game: Game, key: str) -> str:
        """Why the formula under `key` has no value for this seat and round."""
        raise NotImplementedError

    def _comparable(self) -> object:
        numbers = self.__getnewargs__()  # type: ignore[attr-defined]
        return type(self), *(np.asarray(number).tobytes() for number in numbers)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rules) and self._comparable() == other._comparable()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self._comparable())


seats_differ, varies = trait("seats_differ"), trait("varies")
interpolates, has_kinks = trait("interpolates"), trait("has_kinks")
has_draws, has_conditions = trait("has_draws"), trait("has_conditions")


def payoff_range(game: Game) -> tuple[float, float] | None:
    """The lowest and the highest payoff that this seat can get in a round, if they can be found."""
    return game.payoffs.range_of(game)


def security_level(game: Game) -> float | None:
    """The best payoff that this seat can make sure of, if it can be found."""
    return game.payoffs.security_of(game)


# What every game supplies.


@by_game
def gather(game: Game, situation: Floats) -> None:
    """Fill in the seat's situation from a round that the viewer sees in full."""
    raise NotImplementedError


@by_game
def earned(game: Game, own: float, situation: Floats) -> float:
    """What the seat earns with `own`. It is NaN if the game's formula fails."""
    raise NotImplementedError


@by_game
def payoff_scale(game: Game) -> tuple[float, float]:
    """A low and a high payoff, which learners rescale to 0 and 1."""
    raise NotImplementedError


@by_game
def tie_margin(game: Game) -> float:
    """Payoffs closer than this count as equal, whatever the game's unit."""
    raise NotImplementedError


# What a game may supply.


@by_game
def would_earn(game: Game, own: float, situation: Floats) -> float:
    """Like `earned`, for a learner's thoughts. It always gives a number."""
    return earned(game, own, situation)


@by_game
def condition(game: Game, stage: int) -> float:
    """The value of a declared stage's `when` for this seat."""
    return 1.0


@by_game
def drawn(game: Game, column: int) -> float:
    """A value for one of the seat's draws, from the stream in the game's space."""
    return np.nan


@by_game
def source_of(game: Game, column: int) -> tuple[int, int, bool]:
    """A number that stands for the draw's name; who shares the draw; whether it lasts a block."""
    return 0, 0, False


@by_game
def spread_of(game: Game, column: int) -> float:
    """The distance between a draw's usual lowest and highest value."""
    return 1.0


@by_game
def advice_column(game: Game) -> int:
    """The draw that names an action and changes no payoff, as a recommendation does; or -1."""
    return -1


@by_game
def result(game: Game, column: int) -> float:
    """One of the seat's results."""
    return np.nan


@by_game
def is_linear(game: Game) -> bool:
    """Whether a best response lies at an end of the range, or else at a kink."""
    return False


@by_game
def is_mirrored(game: Game) -> bool:
    """Whether this seat's lowest action is to it what the highest is to its partner."""
    return False


@by_game
def pay(game: Game) -> bool:
    """Fill in every seat's payoff and results. Returns False if a formula failed."""
    sound = True
    for index in range(game.structure.players):
        own = seated(game, index + 1, REFEREE)
        gather(own, game.space.spare)
        sound &= enter(own, PAYOFFS, as_points(earned(own, own_action(own), game.space.spare)))
    return sound


@kernel
def enter(game: Game, column: int, number: float) -> bool:
    """Write the seat's payoff or result. Returns False if it is that of a formula that failed."""
    game.table[unsigned(column), unsigned(game.first + game.seat - 1)] = number
    return abs(number) <= LARGEST_NUMBER


@kernel
def as_points(number: float) -> float:
    return np.rint(number * _SCALE) / _SCALE
