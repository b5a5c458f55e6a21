"""What Andalman and Kemp's four learners share: a short memory and two decision rules."""

from dataclasses import dataclass
from typing import Any

from agents.chance import Stream, uniform
from agents.games import BATTLE_OF_SEXES, Game, favourite, payoff
from agents.kernels import Floats, kernel
from agents.learner import Learner

# Bayesian predictions are ratios of small whole numbers, so some ties are exact.
_TIE = 1e-12


@dataclass(frozen=True, kw_only=True)
class HiddenMarkov(Learner):
    """A mind of this family holds `moves`: the opponent's, 0 for move 1 and 1 for move 2."""

    inner_state = ("prediction",)

    @classmethod
    def cannot_play(cls, game: Game) -> str | None:
        if game.kind == BATTLE_OF_SEXES and game.levels:
            return None
        return "cannot play this game: it needs the battle of the sexes with two actions"


@kernel
def remember(
    learner: Any, game: Game, mind: Any, stream: Stream, own: float, others: Floats
) -> None:
    mind.moves[game.round - 1] = int(others[0] - game.lowest)


@kernel
def window(learner: Any, game: Game) -> slice:
    """The latest rounds, as many as memory holds."""
    seen = game.round - 1
    return slice(max(0, seen - learner.memory), seen)


@kernel
def expected_payoff(game: Game, own: float, chance_of_1: float) -> float:
    against_1 = payoff(game, game.seat, own, game.lowest)
    return chance_of_1 * against_1 + (1.0 - chance_of_1) * payoff(
        game, game.seat, own, game.highest
    )


@kernel
def maximise(game: Game, chance_of_1: float) -> float:
    """The move with the higher expected payoff. A tie goes to the seat's favourite."""
    liked = favourite(game, game.seat)
    other = game.lowest + game.highest - liked
    gain = expected_payoff(game, other, chance_of_1) - expected_payoff(game, liked, chance_of_1)
    return other if gain > _TIE * (game.high - game.miss) else liked


@kernel
def match(game: Game, chance_of_1: float, stream: Stream) -> float:
    """Each move in proportion to its expected payoff, shifted up if a miss pays less than 0."""
    shift = max(0.0, -game.miss)
    first = expected_payoff(game, game.lowest, chance_of_1) + shift
    second = expected_payoff(game, game.highest, chance_of_1) + shift
    return game.lowest if uniform(stream) * (first + second) < first else game.highest
