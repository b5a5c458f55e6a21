"""A stand-in for people in any game, with any draws and stages. It is not calibrated on people.

To answer a question, a seat thinks of some cases: whole rounds that agree with what it is shown.
Some come from its memory, and count for more if they were recent and were like the present round.
The others are imagined, from everyone at the lowest answer to everyone at the highest. It then
makes a logit choice by its mean payoff over those cases. docs/humanlike.md has the equations.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agents.cases import (
    Memory,
    blank_memory,
    difference,
    keep_word,
    own_payoff,
    recall,
    remember,
    reply_in_turn,
)
from agents.cells import action_in, cell_count, cell_of, to_unit
from agents.games import Game, Sizes
from agents.humanlike import ANY_GAME, draw_traits, variant_for
from agents.imagining import explain_results, fill_hidden, imagine, imagined
from agents.kernels import Floats, Ints, Record, kernel, large_kernel, record
from agents.learner import Learner, Steps, parameter
from agents.payoffs import gather, would_earn
from agents.randomness import CHOOSE, Stream, open_stream, uniform
from agents.stages import ACTIONS, SPEAKS

REMEMBERED, IMAGINED = 8, 8  # cases
BOLDNESS = 0

_SAME_FOR_ALL = np.uint64(1)  # the key of the cases' draws, so that probabilities are exact


class Mind(NamedTuple):
    state: Record
    traits: Floats
    rounds: Floats  # these two are its `Memory`
    sides: Ints
    # Working space, by cell.
    totals: Floats
    weights: Floats
    payoffs: Floats  # in one case
    best_cases: Floats
    habits: Floats
    probabilities: Floats


@dataclass(frozen=True, kw_only=True)
class HumanlikeAny(Learner):
    """Weighs each answer by what it would pay in rounds that it remembers or imagines."""

    name = "humanlike_any"
    plain_microseconds, remembers = 3000, REMEMBERED

    response: float = parameter(14.0, 0, 60, "Log odds for the most that is at stake in a choice")
    recency: float = parameter(0.65, 0, 1, "Weight of a remembered round against the next one")
    openness: float = parameter(
        0.15, 0.001, 5, "Weight of the imagined cases against the last round"
    )
    likeness: float = parameter(
        0.2, 0.02, 2, "Difference, as a share of a range, that still counts as alike"
    )
    hope: float = parameter(1.5, -10, 10, "Log odds for an answer's best case")
    spread: float = parameter(1.5, 0, 10, "Standard deviation of hope between seats")
    inertia: float = parameter(1.0, 0, 10, "Log odds for what it answered in like rounds")
    trust: float = parameter(0.7, 0, 1, "Share of cases in which others follow a message or advice")
    lapse: float = parameter(0.02, 0, 0.5, "Probability of an answer at random")

    def blank_mind(self, sizes: Sizes) -> Mind:
        memory = blank_memory(sizes, REMEMBERED)
        return Mind(
            record(count=int, unit=float, all_weight=float),
            np.zeros(1),
            *memory,
            *np.zeros((6, sizes.cells)),
        )

    def steps(self) -> Steps:
        return Steps(
            choose, learn, begin, draw_traits, adapt,
            expect=expect, choice_probability=choice_probability,
            probability_again=probability_again, reads_the_round=True,
        )  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class HumanlikeByDefault(HumanlikeAny):
    """What the name `humanlike` means in a game that no calibrated variant can play."""

    name = "humanlike"

    @classmethod
    def cannot_play(cls, game: Game) -> str | None:
        return None if variant_for(game) == ANY_GAME else "was given another game's parameters"


@kernel
def begin(learner: HumanlikeAny, game: Game, mind: Mind, stream: Stream) -> None:
    mind.state.count = 0


@kernel
def adapt(learner: HumanlikeAny, game: Game, mind: Mind, stream: Stream) -> None:
    """It keeps its memory, and values it by the new payoffs."""


@kernel
def learn(
    learner: HumanlikeAny, game: Game, mind: Mind, stream: Stream, own: float, situation: Floats
) -> None:
    explain_results(game)
    remember(game, Memory(mind.rounds, mind.sides), mind.state.count % REMEMBERED)
    mind.state.count += 1


@large_kernel
def start_case(learner: HumanlikeAny, game: Game, mind: Mind, case: int) -> tuple[int, float]:
    """Put a case on the imagined table. Returns its slot in memory, or -1, and its weight."""
    slot, weight = -1, learner.openness / IMAGINED
    if case >= IMAGINED:
        age = case - IMAGINED
        slot, weight = (mind.state.count - 1 - age) % REMEMBERED, learner.recency ** float(age)
        weight *= resemblance(learner, difference(game, Memory(mind.rounds, mind.sides), slot))
    imagine(game)
    if uniform(game.space.stream) < learner.trust:
        keep_word(game)
    if slot >= 0:
        recall(game, Memory(mind.rounds, mind.sides), slot)
    fill_hidden(game, case / (IMAGINED - 1) if slot < 0 else 0.5)
    return slot, weight


@kernel
def resemblance(learner: HumanlikeAny, gap: float) -> float:
    return math.exp(-0.5 * (gap / learner.likeness) * (gap / learner.likeness))


@kernel
def case_count(mind: Mind) -> int:
    return IMAGINED + min(mind.state.count, REMEMBERED)


@kernel
def value_case(
    learner: HumanlikeAny, game: Game, mind: Mind, column: int, case: int, is_last: bool
) -> tuple[int, float]:
    """Fill in what each answer pays in one case. If later moves follow, each has its own round."""
    stream, own = game.space.stream, game.seat - 1
    start, slot, weight = stream[0], -1, 0.0
    for cell in range(cell_count(game)):
        if cell == 0 or not is_last:
            stream[0] = start
            slot, weight = start_case(learner, game, mind, case)
            game.space.imagined[column, own] = action_in(game, cell)
            reply_in_turn(game, column, slot < 0)
            mind.payoffs[cell] = own_payoff(game)
        else:
            mind.payoffs[cell] = would_earn(imagined(game), action_in(game, cell), game.space.spare)
    return slot, weight


@large_kernel
def weigh(learner: HumanlikeAny, game: Game, mind: Mind) -> None:
    """Fill `mind.probabilities`. A message is weighed as the action that it names."""
    structure, stream, cells = game.structure, game.space.stream, cell_count(game)
    kind, column = structure.step_at[game.step].kind, structure.step_at[game.step].column
    step = structure.place_at[game.seat - 1].home if kind == SPEAKS else game.step
    column = ACTIONS if kind == SPEAKS else column
    is_last = column == ACTIONS and not structure.step_at[step].is_followed
    for cell in range(cells):
        mind.totals[cell] = mind.weights[cell] = mind.habits[cell] = 0.0
        mind.best_cases[cell] = -np.inf
    own_draws, stakes, all_weight = stream[0], 0.0, 0.0
    open_stream(stream, _SAME_FOR_ALL, game.block, game.round, CHOOSE)
    for case in range(case_count(mind)):
        slot, weight = value_case(learner, game, mind, column, case, is_last)
        answered = mind.rounds[slot, column, 0] if slot >= 0 else np.nan
        worst, best = np.inf, -np.inf
        for cell in range(cells):
            share, points = weight, mind.payoffs[cell]
            if not is_last and not math.isnan(answered):  # the others replied to another answer
                share *= resemblance(
                    learner, to_unit(game, action_in(game, cell)) - to_unit(game, answered)
                )
            mind.totals[cell] += share * points
            mind.weights[cell] += share
            mind.best_cases[cell] = max(mind.best_cases[cell], points)
            worst, best = min(worst, points), max(best, points)
        stakes, all_weight = max(stakes, best - worst), all_weight + weight
        if game.options.lowest <= answered <= game.options.highest:
            mind.habits[cell_of(game, answered)] += weight
    stream[0] = own_draws
    mind.state.unit, mind.state.all_weight = 1.0 / stakes if stakes > 0.0 else 0.0, all_weight
    choose_by_logit(learner, game, mind)


@kernel
def choose_by_logit(learner: HumanlikeAny, game: Game, mind: Mind) -> None:
    unit, all_weight = mind.state.unit, mind.state.all_weight
    cells, odds, strongest, total = cell_count(game), mind.probabilities, -np.inf, 0.0
    hope = learner.hope + learner.spread * mind.traits[BOLDNESS]
    for cell in range(cells):
        value = (
            learner.response * mind.totals[cell] / mind.weights[cell] + hope * mind.best_cases[cell]
        )
        odds[cell] = unit * value + learner.inertia * mind.habits[cell] / all_weight
        strongest = max(strongest, odds[cell])
    for cell in range(cells):
        odds[cell] = math.exp(odds[cell] - strongest)
        total += odds[cell]
    for cell in range(cells):
        odds[cell] = (1.0 - learner.lapse) * odds[cell] / total + learner.lapse / cells


@kernel
def choose(learner: HumanlikeAny, game: Game, mind: Mind, stream: Stream) -> float:
    weigh(learner, game, mind)
    left = uniform(stream)
    for cell in range(cell_count(game) - 1):
        left -= mind.probabilities[cell]
        if left < 0.0:
            return action_in(game, cell)
    return game.options.highest


@kernel
def choice_probability(learner: HumanlikeAny, game: Game, mind: Mind, cell: int) -> float:
    weigh(learner, game, mind)
    return mind.probabilities[cell]


@kernel
def probability_again(learner: HumanlikeAny, game: Game, mind: Mind, cell: int) -> float:
    choose_by_logit(learner, game, mind)
    return mind.probabilities[cell]


@kernel
def expect(learner: HumanlikeAny, game: Game, mind: Mind, stream: Stream) -> float:
    """The others' figure in the case that has most weight. Of imagined cases, it takes any."""
    figure, most = np.nan, 0.0
    for case in range(case_count(mind)):
        slot, weight = start_case(learner, game, mind, case)
        weight *= uniform(stream) if slot < 0 else 1.0
        if weight > most:
            gather(imagined(game), game.space.spare)
            figure, most = game.space.spare[0], weight
    return figure
