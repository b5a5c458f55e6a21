"""People in the minimum effort game.

Efforts are points of [0, 1], and payoffs enter only as the cost ratio: cost over benefit.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agents.chance import Stream, normal, uniform
from agents.games import MIN_EFFORT, Game, lowest_of, nearest_action, to_unit
from agents.humanlike import Humanlike, draw_traits, logistic
from agents.kernels import Floats, Record, kernel, record
from agents.learner import Steps, parameter
from agents.scripted import any_action

BOLDNESS, ZEAL = range(2)


class Mind(NamedTuple):
    state: Record
    traits: Floats


@dataclass(frozen=True, kw_only=True)
class HumanlikeEffort(Humanlike):
    """Opens by the risk, then follows the minimum, leans above it, repeats itself or teaches."""

    plays = MIN_EFFORT
    inner_state = ("prediction", "doubt")

    opening: float = parameter(0.828, 0, 1.5, "Mean first effort when effort is free")
    cost_caution: float = parameter(0.302, 0, 2, "Its fall with the squared cost ratio")
    size_caution: float = parameter(
        0.0132, 0, 0.5, "Its fall with cost ratio x log(group size / 2)"
    )
    spread: float = parameter(0.207, 0, 1, "How far seats' first efforts differ")
    experience: float = parameter(0.119, 0, 1, "Pull of the last block's end on the first effort")
    learning: float = parameter(0.823, 0, 1, "Weight of the latest minimum in the expected one")
    settling: float = parameter(0.515, 0, 1, "Weight of the latest surprise in doubt")
    hope: float = parameter(1.31, 0, 4, "How far above its own minimum a seat thinks others were")
    daring: float = parameter(0.37, -2, 4, "Lead over the expected minimum when effort is free")
    thrift: float = parameter(0.58, 0, 5, "Fall of that lead with the cost ratio")
    noise: float = parameter(0.64, 0.01, 3, "Standard deviation of an effort, in doubts")
    inertia: float = parameter(0.103, 0, 1, "Chance of repeating the last effort")
    teaching: float = parameter(
        -0.0598, -10, 5, "Log odds of showing a lone partner the top effort"
    )
    zeal: float = parameter(1.36, 0, 5, "How far those log odds differ between seats")
    lapse: float = parameter(0.00888, 0, 0.5, "Chance of an effort at random")

    def blank_mind(self, game: Game) -> Mind:
        state = record(prediction=float, doubt=float, effort=float, ratio=float, rounds=int)
        return Mind(state, np.zeros(2))

    def steps(self) -> Steps:
        return Steps(choose, learn, begin, draw_traits)


@kernel
def cost_ratio(game: Game) -> float:
    return min(game.cost / game.benefit, 2.0)


@kernel
def first_aim(learner: HumanlikeEffort, game: Game, mind: Mind) -> float:
    ratio = cost_ratio(game)
    risk = learner.cost_caution * ratio + learner.size_caution * math.log(game.players / 2)
    aim = learner.opening - ratio * risk + learner.spread * mind.traits[BOLDNESS]
    if game.block > 1:
        likeness = max(1.0 - abs(ratio - mind.state.ratio), 0.0)
        aim += learner.experience * likeness * (mind.state.prediction - aim)
    return aim


@kernel
def aim(learner: HumanlikeEffort, game: Game, mind: Mind) -> float:
    state = mind.state
    if state.rounds == 0:
        return first_aim(learner, game, mind)
    lead = learner.daring - learner.thrift * cost_ratio(game) + 0.3 * mind.traits[BOLDNESS]
    return state.prediction + state.doubt * lead + 0.2 * (state.effort - state.prediction)


@kernel
def scatter(learner: HumanlikeEffort, mind: Mind) -> float:
    return learner.noise * mind.state.doubt + 0.01


@kernel
def chance_to_teach(learner: HumanlikeEffort, game: Game, mind: Mind) -> float:
    if game.rematched or mind.state.rounds == 0:
        return 0.0
    keen = learner.teaching + learner.zeal * mind.traits[ZEAL] + 0.45 * mind.traits[BOLDNESS]
    keen -= 0.8 * math.log(game.players - 1)
    return max(1.0 - cost_ratio(game), 0.0) * logistic(keen)


@kernel
def begin(learner: HumanlikeEffort, game: Game, mind: Mind, stream: Stream) -> None:
    mind.state.rounds, mind.state.doubt = 0, 0.3


@kernel
def choose(learner: HumanlikeEffort, game: Game, mind: Mind, stream: Stream) -> float:
    if uniform(stream) < learner.lapse:
        return any_action(game, stream)
    if uniform(stream) < chance_to_teach(learner, game, mind):
        return game.highest
    if mind.state.rounds > 0 and uniform(stream) < learner.inertia:
        return nearest_action(game, mind.state.effort)
    effort = aim(learner, game, mind) + scatter(learner, mind) * normal(stream)
    return nearest_action(game, min(max(effort, 0.0), 1.0))


@kernel
def learn(
    learner: HumanlikeEffort, game: Game, mind: Mind, stream: Stream, own: float, others: Floats
) -> None:
    state = mind.state
    effort, seen = to_unit(game, own), to_unit(game, lowest_of(others))
    if game.minimum_only and effort <= seen:
        seen += min(learner.hope * state.doubt * 2 / game.players, 1.0 - seen)
    if state.rounds == 0:
        state.prediction = effort
    surprise = seen - state.prediction
    state.prediction += learner.learning * surprise
    state.doubt += learner.settling * (abs(surprise) - state.doubt)
    state.effort, state.ratio = effort, cost_ratio(game)
    state.rounds += 1
