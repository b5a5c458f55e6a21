"""People in any game of the family: a logit choice that knows a game by its payoffs alone.

Payoffs are rescaled so that the game's worst is 0 and its best 1. An action attracts a seat by
what it is expected to pay, by its best and worst case, by what it would pay if all chose it, and
by its nearness to the seat's habit. Every number in these rules is a parameter.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agents.cells import action_in, cell_count, cell_of
from agents.ewa import draw_action, slot
from agents.games import (
    MATRIX,
    MAXIMUM,
    MEDIAN,
    MINIMUM,
    ORDER_STATISTIC,
    SHOW_STATISTIC,
    Game,
    decisive,
    payoff,
    payoff_range,
    role,
)
from agents.humanlike import draw_traits, has_own_form
from agents.kernels import Floats, Record, kernel, record
from agents.learner import Learner, Steps, parameter
from agents.randomness import Stream

BOLDNESS, TEAM_SPIRIT = range(2)
AT_BEST, IN_UNISON = range(2)


class Mind(NamedTuple):
    state: Record
    traits: Floats
    beliefs: Floats  # [role, slot]: the probability that this is the others' decisive action
    habits: Floats  # [role, slot]: its mean distance from the seat's own recent actions
    # Working space, which holds nothing that a seat has learnt.
    read_at: Floats  # [role]: the cost at which the next two were filled, or NaN
    regrets: Floats  # [role, own slot, the others' slot]
    prospects: Floats  # [role, which, slot]: what it pays at best, and if all choose it
    probabilities: Floats  # [slot]


@dataclass(frozen=True, kw_only=True)
class HumanlikeGeneral(Learner):
    """Responds to what it expects, hopes or fears, teaches a lasting group, and forms habits."""

    name = "humanlike_general"

    response: float = parameter(2.058, 0, 20, "Log odds for the whole range of expected payoff")
    sharpening: float = parameter(3.019, 0, 4, "Growth of the response with experience")
    learning: float = parameter(0.408, 0, 1, "Weight of the latest round in beliefs")
    crowd: float = parameter(0.119, 0, 1, "How fully first beliefs heed the size of the group")
    curvature: float = parameter(0.518, 0.1, 1, "Power of a regret: below 1, small ones loom large")
    envy: float = parameter(0.585, 0, 2, "Loss from each point by which the other earns more")
    opening: float = parameter(1.364, 0, 10, "A beginner's log odds for what pays if all choose it")
    hope: float = parameter(3.585, 0, 16, "Log odds for an action's best case")
    spread: float = parameter(3.197, 0, 16, "How far seats differ in hope")
    teaching: float = parameter(6.398, 0, 20, "Log odds for what an action pays if all copy it")
    teaching_spread: float = parameter(10.0, 0, 20, "How far seats differ in teaching")
    dilution: float = parameter(1.938, 0, 2, "How fast teaching falls with the size of the group")
    settling: float = parameter(0.388, 0, 0.4, "Share of inexperience lost each round")
    inertia: float = parameter(0.057, 0, 10, "Log odds against the action furthest from a habit")
    habit: float = parameter(0.58, 0, 1, "Weight of the latest round in habits")
    boasting: float = parameter(5.806, 0, 10, "Further log odds for the best case, in a message")
    trust: float = parameter(0.758, 0, 1, "Weight of the others' messages in beliefs")
    lapse: float = parameter(0.093, 0, 0.1, "Probability of a move at random")

    def blank_mind(self, game: Game) -> Mind:
        roles, cells = game.roles, cell_count(game)
        beliefs, habits = np.zeros((2, roles, cells))
        tables = np.zeros(roles), np.zeros((roles, cells, cells)), np.zeros((roles, 2, cells))
        return Mind(
            record(experience=float), np.zeros(2), beliefs, habits, *tables, np.zeros(cells)
        )

    def steps(self) -> Steps:
        return Steps(
            choose, learn, begin, draw_traits, adapt,
            speak=speak, reply=reply, expect=expect,
            choice_probability=choice_probability, reply_probability=reply_probability,
        )  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class HumanlikeElsewhere(HumanlikeGeneral):
    """What the plain name means in a game that has no form of its own."""

    name = "humanlike"

    @classmethod
    def cannot_play(cls, game: Game) -> str | None:
        return "was given another game's parameters" if has_own_form(game) else None


@kernel
def begin(learner: HumanlikeGeneral, game: Game, mind: Mind, stream: Stream) -> None:
    """At first a seat expects the others to play at random, and counts too few of them."""
    cells, others = cell_count(game), math.pow(game.players - 1.0, learner.crowd)
    for side in range(game.roles):
        for cell in range(cells):
            below = share_below(game, cell / cells, others)
            mind.beliefs[side, cell] = share_below(game, (cell + 1) / cells, others) - below
            mind.habits[side, cell] = 0.0
    adapt(learner, game, mind, stream)


@kernel
def share_below(game: Game, point: float, others: float) -> float:
    """The probability that the statistic of so many uniform draws lies below `point`."""
    if game.statistic == MEDIAN:
        return point
    if game.statistic == MAXIMUM:
        return math.pow(point, others)
    return 1.0 - math.pow(1.0 - point, others)


@kernel
def utility(learner: HumanlikeGeneral, game: Game, own: float, other: float) -> float:
    """The payoff, less envy of the seat that chose the decisive action `other`."""
    earned = payoff(game, game.seat, own, other)
    theirs = payoff(game, 3 - game.seat, other, other if game.statistic == MEDIAN else own)
    return earned - learner.envy * max(theirs - earned, 0.0)


@kernel
def adapt(learner: HumanlikeGeneral, game: Game, mind: Mind, stream: Stream) -> None:
    """In a group that carries on, beliefs and habits stay, and only the payoffs are read anew."""
    for side in range(game.roles):
        mind.read_at[side] = np.nan


@kernel
def read_payoffs(learner: HumanlikeGeneral, game: Game, mind: Mind) -> None:
    cells, regrets, prospects = (
        cell_count(game),
        mind.regrets[role(game)],
        mind.prospects[role(game)],
    )
    worst, best = payoff_range(game)
    unit = 1.0 / (best - worst) if best > worst else 0.0
    for cell in range(cells):
        action, place = action_in(game, cell), slot(game, cell)
        at_best, best_reply = -np.inf, -np.inf
        for second in range(cells):
            earned = payoff(game, game.seat, action, action_in(game, second))
            at_best = max(at_best, earned)
            best_reply = max(best_reply, utility(learner, game, action_in(game, second), action))
        prospects[AT_BEST, place] = unit * at_best
        prospects[IN_UNISON, place] = unit * payoff(game, game.seat, action, action)
        for own in range(cells):
            forgone = best_reply - utility(learner, game, action_in(game, own), action)
            regrets[slot(game, own), place] = math.pow(unit * forgone, learner.curvature)


@kernel
def weigh(learner: HumanlikeGeneral, game: Game, mind: Mind, boast: float, told: int) -> None:
    """Fill `mind.probabilities`. `told` is the slot of the others' decisive message, or -1."""
    cells, side, odds = cell_count(game), role(game), mind.probabilities
    if mind.read_at[side] != game.cost:
        read_payoffs(learner, game, mind)
        mind.read_at[side] = game.cost
    regrets, prospects, experience = mind.regrets[side], mind.prospects[side], mind.state.experience
    response = learner.response * (1.0 + learner.sharpening * experience)
    boldness = learner.spread * mind.traits[BOLDNESS]
    unison = learner.teaching_spread * mind.traits[TEAM_SPIRIT]
    if not game.rematched:
        unison += learner.teaching
    unison /= math.pow(game.players - 1.0, learner.dilution)
    unison += learner.opening * (1.0 - experience)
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
            - response * regret
            - learner.inertia * mind.habits[side, place]
        )
        strongest = max(strongest, odds[place])
    total = 0.0
    for place in range(cells):
        odds[place] = math.exp(odds[place] - strongest)
        total += odds[place]
    for place in range(cells):
        odds[place] = (1.0 - learner.lapse) * odds[place] / total + learner.lapse / cells


@kernel
def decisive_message(game: Game, heard: Floats) -> int:
    return slot(game, cell_of(game, decisive(game, heard)[0]))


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
    learner: HumanlikeGeneral, game: Game, mind: Mind, stream: Stream, heard: Floats
) -> float:
    weigh(learner, game, mind, 0.0, decisive_message(game, heard))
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
    learner: HumanlikeGeneral, game: Game, mind: Mind, cell: int, heard: Floats
) -> float:
    weigh(learner, game, mind, 0.0, decisive_message(game, heard))
    return mind.probabilities[slot(game, cell)]


@kernel
def possible_cells(game: Game, own: float, others: Floats) -> tuple[int, int]:
    """Where the others' decisive action lay. A statistic that is the seat's own only bounds it."""
    low, high = decisive(game, others)
    seen = cell_of(game, min(max(own, low), high))
    if game.form == ORDER_STATISTIC and game.feedback == SHOW_STATISTIC and low == own:
        if game.statistic == MINIMUM:
            return seen, cell_count(game) - 1
        if game.statistic == MAXIMUM:
            return 0, seen
    return seen, seen


@kernel
def learn(
    learner: HumanlikeGeneral, game: Game, mind: Mind, stream: Stream, own: float, others: Floats
) -> None:
    beliefs, habits = mind.beliefs[role(game)], mind.habits[role(game)]
    cells, played = cell_count(game), cell_of(game, own)
    first, last = possible_cells(game, own, others)
    for cell in range(cells):
        place = slot(game, cell)
        evidence = 1.0 / (last - first + 1) if first <= cell <= last else 0.0
        beliefs[place] += learner.learning * (evidence - beliefs[place])
        # A matrix's actions have no order.
        steps = abs(cell - played)
        distance = min(steps, 1.0) if game.form == MATRIX else steps / (cells - 1)
        habits[place] += learner.habit * (distance - habits[place])
    mind.state.experience += learner.settling * (1.0 - mind.state.experience)
