"""People in the minimum effort game.

Efforts are points of [0, 1], and payoffs enter only as the cost ratio: cost over benefit. A seat's
first effort depends on that ratio and on its own boldness. Later efforts move towards the minimum
that it expects. In early rounds it also tries other efforts, and sometimes plays the highest effort
to teach the group. docs/humanlike.md has the equations.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agents.cells import (
    any_action,
    cell_count,
    cell_of,
    nearest_action,
    to_unit,
)
from agents.earlier_forms import EFFORT, draw_traits, form_for, logistic, probability_at_random
from agents.games import Game, Sizes
from agents.kernels import Floats, Record, kernel, record
from agents.learner import Learner, Steps, parameter
from agents.randomness import Stream, normal, uniform

BOLDNESS = 0

_LEAST_SCATTER = 1e-3


class Mind(NamedTuple):
    state: Record
    traits: Floats


@dataclass(frozen=True, kw_only=True)
class HumanlikeEffort(Learner):
    """Starts lower where effort is risky, then follows the minimum or tries to raise it."""

    name = EFFORT
    inner_state = ("prediction", "doubt")

    opening: float = parameter(0.874, 0, 1.5, "Mean first effort when effort is free")
    cost_caution: float = parameter(0.711, 0, 1.5, "Fall of first efforts as cost nears benefit")
    size_caution: float = parameter(0.037, 0, 0.3, "Fall of first efforts with group size")
    spread: float = parameter(0.217, 0, 1, "Standard deviation of boldness between seats")
    precedent: float = parameter(
        0.043, 0, 1.5, "Weight of the last block's outcome in a first effort"
    )
    resolve: float = parameter(0.665, 0, 2, "Further distance from the middle in later blocks")
    learning: float = parameter(0.772, 0, 1, "Weight of the latest minimum in the expected one")
    inertia: float = parameter(0.534, 0, 1, "Weight of one's own last effort in the next")
    thrift: float = parameter(0.558, 0, 1.5, "Shift towards the efforts that would pay more")
    daring: float = parameter(0.125, -0.3, 0.5, "Upward shift in a group that stays together")
    teaching: float = parameter(0.881, 0, 3, "Scale of the probability of teaching the top effort")
    restart: float = parameter(0.281, 0, 1, "Least patience at the start of a block")
    noise: float = parameter(0.482, 0.02, 1, "Standard deviation of an effort in full doubt")
    settling: float = parameter(0.175, 0, 0.5, "Share of doubt and patience lost each round")
    lapse: float = parameter(0.013, 0, 0.5, "Probability of an effort at random")
    boasting: float = parameter(0.593, 0, 1, "Probability of naming the top effort")
    trust: float = parameter(0.739, 0, 1, "Probability of choosing the lowest message")

    @classmethod
    def cannot_play(cls, game: Game) -> str | None:
        if form_for(game) == EFFORT:
            return None
        return "plays only minimum effort, with a benefit and no penalty"

    def blank_mind(self, sizes: Sizes) -> Mind:
        state = record(
            boldness=float, doubt=float, patience=float, outlook=float, prediction=float,
            effort=float, minimum=float, ratio=float, caution=float,
            rounds=int, blocks=int,
        )  # fmt: skip
        return Mind(state, np.zeros(1))

    def steps(self) -> Steps:
        return Steps(
            choose, learn, begin, draw_traits, adapt,
            speak=speak, reply=reply, expect=expect,
            choice_probability=choice_probability, reply_probability=reply_probability,
        )  # fmt: skip


@kernel
def cost_ratio(game: Game) -> float:
    return min(game.cost / game.payoffs.benefit, 1.0)


@kernel
def risk(game: Game) -> float:
    """How likely each of the others must be to follow, for a higher effort to pay."""
    return math.pow(cost_ratio(game), 1.0 / (game.structure.players - 1))


@kernel
def decisiveness(learner: HumanlikeEffort, mind: Mind) -> float:
    return 1.0 + learner.resolve if mind.state.blocks > 1 else 1.0


@kernel
def caution(learner: HumanlikeEffort, game: Game) -> float:
    """How much lower a first effort is. People react little to cost until it nears the benefit."""
    ratio = min(game.cost / game.payoffs.benefit, 2.0)
    fall = learner.cost_caution * math.pow(ratio, 4.0)
    fall += learner.size_caution * ratio * math.log(game.structure.players - 1.0)
    return fall + learner.daring if game.terms.rematched else fall


@kernel
def first_aim(learner: HumanlikeEffort, game: Game, mind: Mind) -> float:
    aim = learner.opening - caution(learner, game) + mind.state.boldness + mind.state.outlook
    return 0.5 + decisiveness(learner, mind) * (aim - 0.5)


@kernel
def intention(learner: HumanlikeEffort, game: Game, mind: Mind) -> tuple[float, float, float]:
    """The mean and standard deviation of a normal draw, and the floor that it is raised to."""
    state = mind.state
    if state.rounds == 0:
        # Boldness already spreads the first efforts, so they get half the noise.
        return first_aim(learner, game, mind), learner.noise / 2, 0.0
    # Seats experiment less among strangers, where one round says little about the next.
    doubt = state.doubt / 2 if game.terms.rematched else state.doubt
    scatter = learner.noise * doubt + _LEAST_SCATTER
    aim = state.prediction + learner.inertia * (state.effort - state.prediction)
    aim += doubt * learner.thrift * (0.5 - risk(game))
    if game.terms.rematched:
        return aim, scatter, 0.0
    aim += doubt * learner.daring
    # The floor keeps noise from taking an effort below the group's last minimum.
    return aim, scatter, max(min(aim, state.minimum), 0.0)


@kernel
def probability_of_teaching(learner: HumanlikeEffort, game: Game, mind: Mind) -> float:
    """Teaching is likelier if effort is cheap and the group small. Strangers do not teach."""
    if game.terms.rematched or mind.state.rounds == 0:
        return 0.0
    promise = (1.0 - cost_ratio(game)) / math.sqrt(game.structure.players - 1.0)
    zeal = 2.0 * logistic(4.0 * mind.state.boldness)
    return min(learner.teaching * promise * zeal * mind.state.patience, 1.0)


@kernel
def begin(learner: HumanlikeEffort, game: Game, mind: Mind, stream: Stream) -> None:
    state = mind.state
    if state.blocks == 0:
        state.boldness, state.doubt = learner.spread * mind.traits[BOLDNESS], 1.0
    else:
        # Compare how the last block ended with what was to be expected at its cost.
        state.outlook = learner.precedent * (state.prediction - (1.0 - state.ratio))
    state.patience, state.rounds = max(state.doubt, learner.restart), 0
    state.blocks += 1


@kernel
def adapt(learner: HumanlikeEffort, game: Game, mind: Mind, stream: Stream) -> None:
    """Shift the expectation as a first effort would shift. A large shift brings doubt back."""
    state = mind.state
    shift = state.caution - caution(learner, game) if state.rounds else 0.0
    state.prediction = min(max(state.prediction + shift, 0.0), 1.0)
    state.effort = min(max(state.effort + shift, 0.0), 1.0)
    revived = min(abs(state.ratio - cost_ratio(game)) + abs(shift), 1.0) if state.rounds else 0.0
    state.doubt, state.patience = max(state.doubt, revived), max(state.patience, revived)
    state.caution, state.ratio = caution(learner, game), cost_ratio(game)


@kernel
def expected_minimum(learner: HumanlikeEffort, game: Game, mind: Mind) -> float:
    """Before it has seen any, a seat expects the effort that it aims at itself."""
    if mind.state.rounds:
        return mind.state.prediction
    return min(max(first_aim(learner, game, mind), 0.0), 1.0)


@kernel
def choose(learner: HumanlikeEffort, game: Game, mind: Mind, stream: Stream) -> float:
    if uniform(stream) < learner.lapse:
        return any_action(game, stream)
    if uniform(stream) < probability_of_teaching(learner, game, mind):
        return game.options.highest
    # Round at random, in favour of the nearer level: plain rounding would lose small changes.
    dither = (uniform(stream) - 0.5) / (game.options.levels - 1) if game.options.levels else 0.0
    aim, scatter, floor = intention(learner, game, mind)
    effort = max(aim + scatter * normal(stream), floor) + dither
    return nearest_action(game, min(max(effort, 0.0), 1.0))


@kernel
def speak(learner: HumanlikeEffort, game: Game, mind: Mind, stream: Stream) -> float:
    """Announce the intended effort, or sometimes the highest if all would gain by it."""
    effort = choose(learner, game, mind, stream)
    return (
        game.options.highest
        if uniform(stream) < learner.boasting and cost_ratio(game) < 1.0
        else effort
    )


@kernel
def reply(
    learner: HumanlikeEffort, game: Game, mind: Mind, stream: Stream, announced: Floats
) -> float:
    """Choose the intended effort, or sometimes the lowest that another seat has announced."""
    effort = choose(learner, game, mind, stream)
    uniform(stream)  # skip the draw that `speak` used
    return announced[0] if uniform(stream) < learner.trust else effort


@kernel
def expect(learner: HumanlikeEffort, game: Game, mind: Mind, stream: Stream) -> float:
    return nearest_action(game, expected_minimum(learner, game, mind))


@kernel
def choice_probability(learner: HumanlikeEffort, game: Game, mind: Mind, cell: int) -> float:
    aim, scatter, floor = intention(learner, game, mind)
    meant = _probability_from(game, cell, aim, scatter, floor)
    meant = max(meant - _probability_from(game, cell + 1, aim, scatter, floor), 0.0)
    teaches = probability_of_teaching(learner, game, mind)
    meant += teaches * ((1.0 if cell == cell_count(game) - 1 else 0.0) - meant)
    return meant + learner.lapse * (probability_at_random(game, cell) - meant)


@kernel
def reply_probability(
    learner: HumanlikeEffort, game: Game, mind: Mind, cell: int, announced: Floats
) -> float:
    unswayed = choice_probability(learner, game, mind, cell)
    named = 1.0 if cell == cell_of(game, announced[0]) else 0.0
    return unswayed + learner.trust * (named - unswayed)


@kernel
def _probability_from(game: Game, cell: int, aim: float, scatter: float, floor: float) -> float:
    """The probability that an intention ends in `cell` or above it."""
    if not 0 < cell < cell_count(game):
        return 1.0 if cell == 0 else 0.0
    step = 1.0 / (cell_count(game) - 1)
    if game.options.levels:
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
    learner: HumanlikeEffort, game: Game, mind: Mind, stream: Stream, own: float, situation: Floats
) -> None:
    state = mind.state
    effort, seen = to_unit(game, own), to_unit(game, situation[0])
    if state.rounds == 0:
        adopt_opening(learner, game, mind, effort)
    state.effort, state.minimum, state.ratio = effort, min(effort, seen), cost_ratio(game)
    state.caution = caution(learner, game)
    if not game.structure.place_at[game.seat - 1].watched and effort <= seen:
        seen = min(seen + headroom(learner, game, mind), 1.0)
    surprise = seen - state.prediction
    state.prediction += learner.learning * surprise
    state.doubt *= 1.0 - learner.settling
    # A fall of the minimum restores patience. Otherwise one slip would lower a group for good.
    state.patience = max(state.patience * (1.0 - learner.settling), -surprise)
    state.rounds += 1


@kernel
def headroom(learner: HumanlikeEffort, game: Game, mind: Mind) -> float:
    """How far above its effort a seat guesses the others were, when it saw only its own."""
    others = game.structure.players - 1.0
    return learner.noise * mind.state.doubt / (others * others)


@kernel
def adopt_opening(learner: HumanlikeEffort, game: Game, mind: Mind, effort: float) -> None:
    """Infer boldness from the first effort played, so that a takeover resembles its person."""
    aim = first_aim(learner, game, mind)
    if effort != min(max(aim, 0.0), 1.0):
        mind.state.boldness += (effort - aim) / decisiveness(learner, mind)
    mind.state.prediction = effort
