"""Experience-weighted attraction (Camerer and Ho 1999).

With delta=0, rho=0 and experience=1 it is cumulative reinforcement. With delta=1 and rho=phi it is
belief learning: Cournot's best reply at 0, fictitious play at 1. Payoffs are rescaled by
`payoff_scale`, so the same parameters serve for any unit of points.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agents.cells import (
    action_in,
    cell_count,
    cell_of,
)
from agents.games import Game, Sizes, as_seat, role
from agents.kernels import Floats, Record, kernel, record
from agents.learner import OneStageLearner, Steps, parameter
from agents.payoffs import (
    is_mirrored,
    payoff_scale,
    would_earn,
)
from agents.randomness import Stream, uniform
from agents.scripted import expect_a_repeat
from agents.situations import all_choose, partner_of


class EwaMind(NamedTuple):
    state: Record
    attractions: Floats  # [role, slot]
    probabilities: Floats  # [role, slot]
    experience: Floats  # [role]
    last_seen: Floats  # [role]
    swayed: Floats  # working space: the attractions after messages, and then their probabilities


@dataclass(frozen=True, kw_only=True)
class Ewa(OneStageLearner):
    """Is drawn to actions by what they earned, and by what they would have earned."""

    name = "ewa"

    delta: float = parameter(0.6, 0, 1, "Weight of forgone payoffs")
    phi: float = parameter(0.8, 0, 1, "Share of an attraction that lasts a round")
    rho: float = parameter(0.5, 0, 1, "Share of the experience weight that lasts a round")
    experience: float = parameter(1.0, 0, 100, "Rounds that the first attractions count as (N0)")
    sensitivity: float = parameter(8.0, 0, 1000, "Precision of the logit choice (lambda)")
    optimism: float = parameter(
        0.0, -1, 1, "Tilt of the first attractions to the top effort or one's favourite"
    )

    def blank_mind(self, sizes: Sizes) -> EwaMind:
        attractions, probabilities = np.zeros((2, sizes.roles, sizes.cells))
        experience, last_seen = np.zeros((2, sizes.roles))
        swayed = np.zeros_like(attractions[0])
        return EwaMind(
            record(unused=int), attractions, probabilities, experience, last_seen, swayed
        )

    def steps(self) -> Steps:
        return Steps(
            choose, learn, begin,
            reply=reply, expect=expect_a_repeat, choice_probability=choice_probability,
            reply_probability=reply_probability,
        )  # fmt: skip


@kernel
def slot(game: Game, cell: int) -> int:
    """Where a cell's attraction is kept. One's favourite has the same slot in either seat."""
    return cell_count(game) - 1 - cell if is_mirrored(game) else cell


@kernel
def scaled_payoff(game: Game, cell: int, situation: Floats, extremes: tuple[float, float]) -> float:
    worst, best = extremes
    earned = would_earn(game, action_in(game, cell), situation)
    return (earned - worst) / (best - worst) if best > worst else 0.0


@kernel
def begin(learner: Ewa, game: Game, mind: EwaMind, stream: Stream) -> None:
    if game.terms.roles == 1:
        begin_role(learner, game, mind)
        return
    begun = 0
    for index in range(game.structure.players):
        if game.structure.place_at[index].side == begun:
            begin_role(learner, as_seat(game, index + 1, index + 1), mind)
            begun += 1


@kernel
def begin_role(learner: Ewa, game: Game, mind: EwaMind) -> None:
    """First attractions are the payoffs if all others make one random choice, plus the tilt."""
    cells, side, extremes = cell_count(game), role(game), payoff_scale(game)
    mind.experience[side], mind.last_seen[side] = learner.experience, np.nan
    totals = mind.probabilities[side]  # used as working space until `logit` fills it
    for cell in range(cells):
        totals[cell] = 0.0
    cases = cell_count(partner_of(game))
    for other in range(cases):
        all_choose(game, other, game.space.situation)
        for cell in range(cells):
            totals[cell] += scaled_payoff(game, cell, game.space.situation, extremes)
    for cell in range(cells):
        place = slot(game, cell)
        tilt = learner.optimism * place / (cells - 1)
        mind.attractions[side, place] = totals[cell] / cases + tilt
    logit(learner, mind.attractions[side], mind.probabilities[side], cells)


@kernel
def logit(learner: Ewa, attractions: Floats, probabilities: Floats, cells: int) -> None:
    strongest, total = -np.inf, 0.0
    for place in range(cells):
        strongest = max(strongest, attractions[place])
    for place in range(cells):
        probabilities[place] = math.exp(learner.sensitivity * (attractions[place] - strongest))
        total += probabilities[place]
    for place in range(cells):
        probabilities[place] /= total


@kernel
def choice_probability(learner: Ewa, game: Game, mind: EwaMind, cell: int) -> float:
    return mind.probabilities[role(game), slot(game, cell)]


@kernel
def draw_action(game: Game, probabilities: Floats, stream: Stream) -> float:
    left = uniform(stream)
    for cell in range(cell_count(game) - 1):
        left -= probabilities[slot(game, cell)]
        if left < 0.0:
            return action_in(game, cell)
    return game.options.highest


@kernel
def choose(learner: Ewa, game: Game, mind: EwaMind, stream: Stream) -> float:
    return draw_action(game, mind.probabilities[role(game)], stream)


@kernel
def update_attractions(
    learner: Ewa,
    game: Game,
    mind: EwaMind,
    played: int,
    situation: Floats,
    updated: Floats,
) -> None:
    """Write to `updated` the attractions that follow a round in which cell `played` was chosen."""
    before, attractions = mind.experience[role(game)], mind.attractions[role(game)]
    after, extremes = learner.rho * before + 1.0, payoff_scale(game)
    for cell in range(cell_count(game)):
        weight = 1.0 if cell == played else learner.delta
        earned = weight * scaled_payoff(game, cell, situation, extremes)
        kept = learner.phi * before * attractions[slot(game, cell)]
        updated[slot(game, cell)] = (kept + earned) / after


@kernel
def sway(learner: Ewa, game: Game, mind: EwaMind, announced: Floats) -> None:
    """For this choice alone, the messages count as a round in which every payoff was forgone."""
    update_attractions(learner, game, mind, -1, announced, mind.swayed)
    logit(learner, mind.swayed, mind.swayed, cell_count(game))


@kernel
def reply(learner: Ewa, game: Game, mind: EwaMind, stream: Stream, announced: Floats) -> float:
    sway(learner, game, mind, announced)
    return draw_action(game, mind.swayed, stream)


@kernel
def reply_probability(
    learner: Ewa, game: Game, mind: EwaMind, cell: int, announced: Floats
) -> float:
    sway(learner, game, mind, announced)
    return mind.swayed[slot(game, cell)]


@kernel
def learn(
    learner: Ewa, game: Game, mind: EwaMind, stream: Stream, own: float, situation: Floats
) -> None:
    side, played = role(game), -1 if math.isnan(own) else cell_of(game, own)
    update_attractions(learner, game, mind, played, situation, mind.attractions[side])
    mind.experience[side] = learner.rho * mind.experience[side] + 1.0
    mind.last_seen[side] = situation[0]
    logit(learner, mind.attractions[side], mind.probabilities[side], cell_count(game))
