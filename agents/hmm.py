"""What Andalman and Kemp's four learners share: a short memory and two decision rules."""

from dataclasses import dataclass
from typing import Protocol

from agents.forms.battles import favourite
from agents.forms.one_figure import payoff
from agents.games import Game
from agents.kernels import Floats, Ints, Record, kernel
from agents.learner import Learner
from agents.randomness import Stream, uniform

# Bayesian predictions are ratios of small whole numbers, so some ties are exact.
_TIE = 1e-12


class HasMemory(Protocol):
    @property
    def memory(self) -> int: ...


class RemembersMoves(Protocol):
    @property
    def state(self) -> Record: ...

    @property
    def moves(self) -> Ints:
        """The opponent's moves: 0 for move 1, and 1 for move 2."""


@dataclass(frozen=True, kw_only=True)
class HiddenMarkov(Learner):
    """Predicts the opponent's next move from a hidden Markov model of their last few moves."""

    inner_state = ("prediction",)

    @classmethod
    def cannot_play(cls, game: Game) -> str | None:
        if game.payoffs.has_favourites and game.levels:
            return None
        return "cannot play this game: it needs the battle of the sexes with two actions"


@kernel
def forget(learner: HiddenMarkov, game: Game, mind: RemembersMoves, stream: Stream) -> None:
    mind.state.rounds = 0


@kernel
def remember(
    learner: HiddenMarkov,
    game: Game,
    mind: RemembersMoves,
    stream: Stream,
    own: float,
    situation: Floats,
) -> None:
    mind.moves[mind.state.rounds] = int(situation[0] - game.options.lowest)
    mind.state.rounds += 1


@kernel
def window(learner: HasMemory, mind: RemembersMoves) -> slice:
    """The latest rounds, as many as memory holds."""
    return slice(max(0, mind.state.rounds - learner.memory), mind.state.rounds)


@kernel
def likelier_move(game: Game, probability_of_1: float) -> float:
    return game.options.lowest if probability_of_1 >= 0.5 - _TIE else game.options.highest


@kernel
def expected_payoff(game: Game, own: float, probability_of_1: float) -> float:
    against_1 = payoff(game, game.seat, own, game.options.lowest)
    return probability_of_1 * against_1 + (1.0 - probability_of_1) * payoff(
        game, game.seat, own, game.options.highest
    )


@kernel
def maximise(game: Game, probability_of_1: float) -> float:
    """The move with the higher expected payoff. A tie goes to the seat's favourite."""
    liked = favourite(game, game.seat)
    other = game.options.lowest + game.options.highest - liked
    gain = expected_payoff(game, other, probability_of_1) - expected_payoff(
        game, liked, probability_of_1
    )
    return other if gain > _TIE * (game.payoffs.high - game.payoffs.miss) else liked


@kernel
def match(game: Game, probability_of_1: float, stream: Stream) -> float:
    """Each move in proportion to its expected payoff, shifted up if a miss pays less than 0."""
    shift = max(0.0, -game.payoffs.miss)
    first = expected_payoff(game, game.options.lowest, probability_of_1) + shift
    second = expected_payoff(game, game.options.highest, probability_of_1) + shift
    return (
        game.options.lowest if uniform(stream) * (first + second) < first else game.options.highest
    )
