"""People in the minimum effort game.

Efforts are points of [0, 1], and payoffs enter only as the cost ratio: cost over benefit. A seat
opens by that ratio and its own boldness, then moves part of the way to the minimum that it expects.
While it is still in doubt it also leans where the payoffs point, tries higher efforts, and teaches.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agents.cells import cell_count
from agents.chance import Stream, normal, uniform
from agents.games import MIN_EFFORT, Game, lowest_of, nearest_action, to_unit
from agents.humanlike import Humanlike, chance_at_random, draw_traits, logistic
from agents.kernels import Floats, Record, kernel, record
from agents.learner import Steps, parameter
from agents.scripted import any_action

BOLDNESS = 0

_LEAST_SCATTER = 1e-3


class Mind(NamedTuple):
    state: Record
    traits: Floats


@dataclass(frozen=True, kw_only=True)
class HumanlikeEffort(Humanlike):
    """Opens by the risk, then follows the minimum, leans above it or teaches."""

    plays = MIN_EFFORT
    inner_state = ("prediction", "doubt")

    opening: float = parameter(0.874, 0, 1.5, "Mean first effort when effort is free")
    cost_caution: float = parameter(0.711, 0, 1.5, "Fall of first efforts as cost nears benefit")
    size_caution: float = parameter(0.037, 0, 0.3, "Fall of first efforts with group size")
    spread: float = parameter(0.217, 0, 1, "How far seats differ in boldness")
    precedent: float = parameter(0.043, 0, 1.5, "Pull of how the last block ended")
    resolve: float = parameter(0.665, 0, 2, "How much further from the middle a veteran opens")
    learning: float = parameter(0.772, 0, 1, "Weight of the latest minimum in the expected one")
    inertia: float = parameter(0.534, 0, 1, "Weight of one's own last effort in the next")
    thrift: float = parameter(0.558, 0, 1.5, "Lean towards the efforts that would pay more")
    daring: float = parameter(0.125, -0.3, 0.5, "Upward lean among partners who stay")
    teaching: float = parameter(0.881, 0, 3, "Urge to show the others the top effort")
    restart: float = parameter(0.281, 0, 1, "Share of the urge to teach that a block revives")
    noise: float = parameter(0.482, 0.02, 1, "Standard deviation of an effort in full doubt")
    settling: float = parameter(0.175, 0, 0.5, "Share of doubt and patience lost each round")
    lapse: float = parameter(0.013, 0, 0.5, "Chance of an effort at random")

    def blank_mind(self, game: Game) -> Mind:
        state = record(
            boldness=float, doubt=float, patience=float, outlook=float, prediction=float,
            effort=float, minimum=float, ratio=float, rounds=int, blocks=int,
        )  # fmt: skip
        return Mind(state, np.zeros(1))

    def steps(self) -> Steps:
        return Steps(choose, learn, begin, draw_traits)


@kernel
def cost_ratio(game: Game) -> float:
    return min(game.cost / game.benefit, 1.0)


@kernel
def risk(game: Game) -> float:
    """How likely each of the others must be to follow, for a higher effort to pay."""
    return math.pow(cost_ratio(game), 1.0 / (game.players - 1))


@kernel
def decisiveness(learner: HumanlikeEffort, mind: Mind) -> float:
    return 1.0 + learner.resolve if mind.state.blocks > 1 else 1.0


@kernel
def first_aim(learner: HumanlikeEffort, game: Game, mind: Mind) -> float:
    """People hardly heed the cost until it nears the benefit, hence the fourth power."""
    ratio = min(game.cost / game.benefit, 2.0)
    caution = learner.cost_caution * math.pow(ratio, 4.0)
    caution += learner.size_caution * ratio * math.log(game.players - 1.0)
    if game.rematched:
        caution += learner.daring
    aim = learner.opening - caution + mind.state.boldness + mind.state.outlook
    return 0.5 + decisiveness(learner, mind) * (aim - 0.5)


@kernel
def intention(learner: HumanlikeEffort, game: Game, mind: Mind) -> tuple[float, float, float]:
    """The mean and standard deviation of a normal draw, and the floor that it is raised to."""
    state = mind.state
    if state.rounds == 0:
        # Boldness makes most of the difference between first efforts, so noise makes less.
        return first_aim(learner, game, mind), learner.noise / 2, 0.0
    # A new partner every round makes each trial tell less, and so seats try less.
    doubt = state.doubt / 2 if game.rematched else state.doubt
    scatter = learner.noise * doubt + _LEAST_SCATTER
    aim = state.prediction + learner.inertia * (state.effort - state.prediction)
    aim += doubt * learner.thrift * (0.5 - risk(game))
    if game.rematched:
        return aim, scatter, 0.0
    aim += doubt * learner.daring
    # Nobody undercuts their own group's minimum by accident.
    return aim, scatter, max(min(aim, state.minimum), 0.0)


@kernel
def chance_to_teach(learner: HumanlikeEffort, game: Game, mind: Mind) -> float:
    """Teaching is cheap when effort is, and works best on few partners, who must stay."""
    if game.rematched or mind.state.rounds == 0:
        return 0.0
    promise = (1.0 - cost_ratio(game)) / math.sqrt(game.players - 1.0)
    zeal = 2.0 * logistic(4.0 * mind.state.boldness)
    return min(learner.teaching * promise * zeal * mind.state.patience, 1.0)


@kernel
def begin(learner: HumanlikeEffort, game: Game, mind: Mind, stream: Stream) -> None:
    state = mind.state
    if state.blocks == 0:
        state.boldness, state.doubt = learner.spread * mind.traits[BOLDNESS], 1.0
    else:
        # A low end is no news at a high cost.
        state.outlook = learner.precedent * (state.prediction - (1.0 - state.ratio))
    state.patience, state.rounds = max(state.doubt, learner.restart), 0
    state.blocks += 1


@kernel
def choose(learner: HumanlikeEffort, game: Game, mind: Mind, stream: Stream) -> float:
    if uniform(stream) < learner.lapse:
        return any_action(game, stream)
    if uniform(stream) < chance_to_teach(learner, game, mind):
        return game.highest
    # Between two levels, the nearer is the likelier. Plain rounding would swallow small steps.
    dither = (uniform(stream) - 0.5) / (game.levels - 1) if game.levels else 0.0
    aim, scatter, floor = intention(learner, game, mind)
    effort = max(aim + scatter * normal(stream), floor) + dither
    return nearest_action(game, min(max(effort, 0.0), 1.0))


@kernel
def chance(learner: HumanlikeEffort, game: Game, mind: Mind, cell: int) -> float:
    """The chance that `choose` picks an action in `cell`."""
    aim, scatter, floor = intention(learner, game, mind)
    meant = _chance_from(game, cell, aim, scatter, floor)
    meant = max(meant - _chance_from(game, cell + 1, aim, scatter, floor), 0.0)
    teaches = chance_to_teach(learner, game, mind)
    meant += teaches * ((1.0 if cell == cell_count(game) - 1 else 0.0) - meant)
    return meant + learner.lapse * (chance_at_random(game, cell) - meant)


@kernel
def _chance_from(game: Game, cell: int, aim: float, scatter: float, floor: float) -> float:
    """The chance that an intention ends in `cell` or above it."""
    if not 0 < cell < cell_count(game):
        return 1.0 if cell == 0 else 0.0
    step = 1.0 / (cell_count(game) - 1)
    if game.levels:
        below = _excess((cell - 1) * step, aim, scatter, floor)
        return (below - _excess(cell * step, aim, scatter, floor)) / step
    edge = (cell - 0.5) * step
    return 1.0 if floor >= edge else _upper_tail((edge - aim) / scatter)


@kernel
def _excess(point: float, aim: float, scatter: float, floor: float) -> float:
    """By how much an intention exceeds `point` on average, counting a shortfall as 0."""
    z = (max(point, floor) - aim) / scatter
    density = math.exp(-z * z / 2) / math.sqrt(2 * math.pi)
    return scatter * (density - z * _upper_tail(z)) + max(floor - point, 0.0)


@kernel
def _upper_tail(z: float) -> float:
    return math.erfc(z / math.sqrt(2.0)) / 2


@kernel
def learn(
    learner: HumanlikeEffort, game: Game, mind: Mind, stream: Stream, own: float, others: Floats
) -> None:
    state = mind.state
    effort, seen = to_unit(game, own), to_unit(game, lowest_of(others))
    if state.rounds == 0:
        adopt_opening(learner, game, mind, effort)
    state.effort, state.minimum, state.ratio = effort, min(effort, seen), cost_ratio(game)
    if game.minimum_only and effort <= seen:
        seen = min(seen + headroom(learner, game, mind), 1.0)
    surprise = seen - state.prediction
    state.prediction += learner.learning * surprise
    state.doubt *= 1.0 - learner.settling
    # A fall of the minimum revives the urge to teach, or one slip would lower a group for good.
    state.patience = max(state.patience * (1.0 - learner.settling), -surprise)
    state.rounds += 1


@kernel
def headroom(learner: HumanlikeEffort, game: Game, mind: Mind) -> float:
    """How far above its effort a seat guesses the others were, when it saw only its own."""
    others = game.players - 1.0
    return learner.noise * mind.state.doubt / (others * others)


@kernel
def adopt_opening(learner: HumanlikeEffort, game: Game, mind: Mind, effort: float) -> None:
    """Become as bold as the opening that was played. So a takeover takes after its person."""
    aim = first_aim(learner, game, mind)
    if effort != min(max(aim, 0.0), 1.0):
        mind.state.boldness += (effort - aim) / decisiveness(learner, mind)
    mind.state.prediction = effort
