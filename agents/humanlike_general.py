"""People in the built-in games: a logit choice that knows a game only by its payoffs.

Payoffs are measured in units of `payoff_scale`. An action is more likely if its best payoff is
high, if it pays well when all choose it, and if it suits whose turn it is. It is less likely if its
expected regret is high, or if it is far from the last action. docs/humanlike.md has the equations.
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
from agents.earlier_forms import GENERAL, draw_traits, form_for
from agents.ewa import draw_action, slot
from agents.forms.one_figure import censoring, payoff, payoff_of_other
from agents.games import Game, Sizes, role
from agents.kernels import Floats, Record, kernel, record
from agents.learner import Learner, Steps, parameter
from agents.payoffs import (
    payoff_scale,
)
from agents.randomness import Stream

BOLDNESS, TEAM_SPIRIT = range(2)
AT_BEST, IN_UNISON, ADVANTAGE = range(3)


class Mind(NamedTuple):
    state: Record
    traits: Floats
    beliefs: Floats  # [role, slot]: the probability that this is the others' decisive action
    distances: Floats  # [role, slot]: from the seat's last action
    # Working space, which holds nothing that a seat has learnt.
    read_at: Floats  # [role]: the cost for which `regrets` and `prospects` hold, or NaN
    regrets: Floats  # [role, own slot, the others' slot]
    prospects: Floats  # [role, which, slot]
    probabilities: Floats  # [slot]


@dataclass(frozen=True, kw_only=True)
class HumanlikeGeneral(Learner):
    """Responds to what it expects, hopes or fears, teaches a lasting group, and takes turns."""

    name = GENERAL

    response: float = parameter(5.064, 0, 20, "Log odds for the whole range of expected payoff")
    sharpening: float = parameter(2.824, 0, 4, "Growth of the response with experience")
    learning: float = parameter(0.25, 0, 1, "Weight of the latest round in beliefs")
    curvature: float = parameter(
        0.13, 0.05, 1, "Exponent of regret; below 1, small regrets count more"
    )
    envy: float = parameter(0.95, 0, 2, "Loss from each point by which the other earns more")
    opening: float = parameter(3.629, 0, 10, "A beginner's log odds for what pays if all choose it")
    hope: float = parameter(5.312, 0, 16, "Log odds for an action's best case")
    spread: float = parameter(5.2, 0, 16, "Standard deviation of hope between seats")
    teaching: float = parameter(23.859, 0, 40, "Log odds for what an action pays if all copy it")
    teaching_spread: float = parameter(7.225, 0, 40, "Standard deviation of teaching between seats")
    fairness: float = parameter(20.156, 0, 60, "Log odds for the advantage, after a round behind")
    fairness_spread: float = parameter(
        35.092, 0, 60, "Standard deviation of fairness between seats"
    )
    dilution: float = parameter(1.365, 0, 2, "How fast teaching falls with the size of the group")
    settling: float = parameter(0.277, 0, 0.4, "Share of inexperience lost each round")
    inertia: float = parameter(0.046, 0, 10, "Log odds against the action furthest from its last")
    boasting: float = parameter(4.156, 0, 10, "Further log odds for the best case, in a message")
    trust: float = parameter(0.475, 0, 1, "Weight of the others' messages in beliefs")
    lapse: float = parameter(0.098, 0, 0.1, "Probability of a move at random")

    @classmethod
    def cannot_play(cls, game: Game) -> str | None:
        if not form_for(game):
            return "cannot play this game: it needs a built-in game with the same actions for all"
        return None

    def blank_mind(self, sizes: Sizes) -> Mind:
        roles, cells = sizes.roles, sizes.cells
        beliefs, distances = np.zeros((2, roles, cells))
        tables = np.zeros(roles), np.zeros((roles, cells, cells)), np.zeros((roles, 3, cells))
        return Mind(
            record(experience=float, grievance=float),
            np.zeros(2),
            beliefs,
            distances,
            *tables,
            np.zeros(cells),
        )

    def steps(self) -> Steps:
        return Steps(
            choose, learn, begin, draw_traits, adapt,
            speak=speak, reply=reply, expect=expect,
            choice_probability=choice_probability, reply_probability=reply_probability,
        )  # fmt: skip


@kernel
def begin(learner: HumanlikeGeneral, game: Game, mind: Mind, stream: Stream) -> None:
    for side in range(game.terms.roles):
        for cell in range(cell_count(game)):
            mind.beliefs[side, cell], mind.distances[side, cell] = 1.0 / cell_count(game), 0.0
    mind.state.grievance = 0.0
    adapt(learner, game, mind, stream)


@kernel
def both_payoffs(game: Game, own: float, other: float) -> tuple[float, float]:
    """The seat's own payoff, and the payoff of the seat that chose `other`."""
    return payoff(game, game.seat, own, other), payoff_of_other(game, own, other)


@kernel
def utility(learner: HumanlikeGeneral, game: Game, own: float, other: float) -> float:
    earned, theirs = both_payoffs(game, own, other)
    return earned - learner.envy * max(theirs - earned, 0.0)


@kernel
def adapt(learner: HumanlikeGeneral, game: Game, mind: Mind, stream: Stream) -> None:
    """A group that stays together keeps its beliefs, and reads the new payoffs."""
    for side in range(game.terms.roles):
        mind.read_at[side] = np.nan


@kernel
def read_regrets(learner: HumanlikeGeneral, game: Game, unit: float, regrets: Floats) -> None:
    for cell in range(cell_count(game)):
        other, best = action_in(game, cell), -np.inf
        for own in range(cell_count(game)):
            best = max(best, utility(learner, game, action_in(game, own), other))
        for own in range(cell_count(game)):
            forgone = best - utility(learner, game, action_in(game, own), other)
            regrets[slot(game, own), slot(game, cell)] = math.pow(unit * forgone, learner.curvature)


@kernel
def read_prospects(game: Game, unit: float, prospects: Floats) -> None:
    """Fill in each action's best payoff, its payoff if all choose it, and its advantage.

    The advantage is positive if the action earns more than the other seat does by replying best.
    Its size is what the worse-off seat would gain by taking turns, which in many games is 0.
    """
    by_turns, without = -np.inf, -np.inf
    for cell in range(cell_count(game)):
        own, place = action_in(game, cell), slot(game, cell)
        at_best, their_best = -np.inf, -np.inf
        for second in range(cell_count(game)):
            other = action_in(game, second)
            earned, theirs = both_payoffs(game, own, other)
            if theirs > their_best:
                their_best, prospects[ADVANTAGE, place] = theirs, np.sign(earned - theirs)
            by_turns = max(by_turns, (earned + theirs) / 2)
            at_best, without = max(at_best, earned), max(without, min(earned, theirs))
        prospects[AT_BEST, place] = unit * at_best
        earned, theirs = both_payoffs(game, own, own)
        prospects[IN_UNISON, place] = unit * (earned + theirs) / 2
    for place in range(cell_count(game)):
        prospects[ADVANTAGE, place] *= unit * (by_turns - without)


@kernel
def weigh(learner: HumanlikeGeneral, game: Game, mind: Mind, boast: float, told: int) -> None:
    """Fill `mind.probabilities`. `told` is the slot of the others' decisive message, or -1."""
    cells, side, odds = cell_count(game), role(game), mind.probabilities
    if mind.read_at[side] != game.cost:
        worst, best = payoff_scale(game)
        unit = 1.0 / (best - worst) if best > worst else 0.0
        read_regrets(learner, game, unit, mind.regrets[side])
        read_prospects(game, unit, mind.prospects[side])
        mind.read_at[side] = game.cost
    regrets, prospects, experience = mind.regrets[side], mind.prospects[side], mind.state.experience
    response = learner.response * (1.0 + learner.sharpening * experience)
    boldness = learner.spread * mind.traits[BOLDNESS]
    unison = learner.teaching_spread * mind.traits[TEAM_SPIRIT]
    if not game.terms.rematched:
        unison += learner.teaching
    unison += learner.opening * (1.0 - experience)
    unison /= math.pow(game.structure.players - 1.0, learner.dilution)
    fairness = learner.fairness + learner.fairness_spread * mind.traits[TEAM_SPIRIT]
    strongest = -np.inf
    for place in range(cells):
        regret = 0.0
        for other in range(cells):
            regret += mind.beliefs[side, other] * regrets[place, other]
        if told >= 0:
            regret += learner.trust * (regrets[place, told] - regret)
        odds[place] = (
            (learner.hope + boldness + boast) * prospects[AT_BEST, place]
            + unison * prospects[IN_UNISON, place]
            + fairness * mind.state.grievance * prospects[ADVANTAGE, place]
            - response * regret
            - learner.inertia * mind.distances[side, place]
        )
        strongest = max(strongest, odds[place])
    total = 0.0
    for place in range(cells):
        odds[place] = math.exp(odds[place] - strongest)
        total += odds[place]
    for place in range(cells):
        odds[place] = (1.0 - learner.lapse) * odds[place] / total + learner.lapse / cells


@kernel
def decisive_message(game: Game, announced: Floats) -> int:
    return slot(game, cell_of(game, announced[0]))


@kernel
def choose(learner: HumanlikeGeneral, game: Game, mind: Mind, stream: Stream) -> float:
    weigh(learner, game, mind, 0.0, -1)
    return draw_action(game, mind.probabilities, stream)


@kernel
def speak(learner: HumanlikeGeneral, game: Game, mind: Mind, stream: Stream) -> float:
    weigh(learner, game, mind, learner.boasting, -1)
    return draw_action(game, mind.probabilities, stream)


@kernel
def reply(
    learner: HumanlikeGeneral, game: Game, mind: Mind, stream: Stream, announced: Floats
) -> float:
    weigh(learner, game, mind, 0.0, decisive_message(game, announced))
    return draw_action(game, mind.probabilities, stream)


@kernel
def expect(learner: HumanlikeGeneral, game: Game, mind: Mind, stream: Stream) -> float:
    """The action that it thinks likeliest."""
    beliefs, likeliest = mind.beliefs[role(game)], 0
    for cell in range(cell_count(game)):
        if beliefs[slot(game, cell)] > beliefs[slot(game, likeliest)]:
            likeliest = cell
    return action_in(game, likeliest)


@kernel
def choice_probability(learner: HumanlikeGeneral, game: Game, mind: Mind, cell: int) -> float:
    weigh(learner, game, mind, 0.0, -1)
    return mind.probabilities[slot(game, cell)]


@kernel
def reply_probability(
    learner: HumanlikeGeneral, game: Game, mind: Mind, cell: int, announced: Floats
) -> float:
    weigh(learner, game, mind, 0.0, decisive_message(game, announced))
    return mind.probabilities[slot(game, cell)]


@kernel
def possible_cells(game: Game, own: float, situation: Floats) -> tuple[int, int]:
    """The first and last cell in which the others' statistic may have been.

    A seat that is shown its own action as the minimum knows only that the others were no lower.
    """
    low, high = situation[0], situation[1]
    seen = cell_of(game, min(max(own, low), high))
    if censoring(game) and low == own and not game.structure.place_at[game.seat - 1].watched:
        return (seen, cell_count(game) - 1) if censoring(game) > 0 else (0, seen)
    return seen, seen


@kernel
def learn(
    learner: HumanlikeGeneral, game: Game, mind: Mind, stream: Stream, own: float, situation: Floats
) -> None:
    state, beliefs, distances = mind.state, mind.beliefs[role(game)], mind.distances[role(game)]
    cells, played = cell_count(game), cell_of(game, own)
    first, last = possible_cells(game, own, situation)
    for cell in range(cells):
        place = slot(game, cell)
        evidence = 1.0 / (last - first + 1) if first <= cell <= last else 0.0
        beliefs[place] += learner.learning * (evidence - beliefs[place])
        steps = abs(cell - played)
        distances[place] = steps / (cells - 1) if game.options.ordered else min(steps, 1.0)
    earned, theirs = both_payoffs(game, own, action_in(game, first))
    if earned != theirs and not game.terms.rematched:
        state.grievance = np.sign(theirs - earned)
    state.experience += learner.settling * (1.0 - state.experience)
