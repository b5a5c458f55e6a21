"""How a seat of `humanlike` answers a question."""

import math

import numpy as np

from agents.cells import action_in, cell_count, cell_of
from agents.games import (
    Game,
    known,
)
from agents.humanlike.experience import (
    ALWAYS,
    as_regrets,
    going_along,
    standard_of,
)
from agents.humanlike.learning import payoffs_in
from agents.humanlike.mind import DEPTH, TEAM_SPIRIT, Mind
from agents.humanlike.outlook import (
    DOMINATED,
    EQUILIBRIUM,
    LEVEL_1,
    LEVEL_2,
    SAFEST,
    TEAM,
    TURN,
)
from agents.humanlike.parameters import Parameters
from agents.humanlike.recalling import heed_advice, notes_for_question
from agents.kernels import TIE, Floats, kernel
from agents.payoffs import has_draws
from agents.randomness import CHOOSE, Stream, integer, open_stream, uniform
from agents.situations import as_announced, count_heard
from agents.stages import ACTS, SPEAKS

_SAME_FOR_ALL = np.uint64(1)  # the key of imagined draws, so that probabilities are exact


@kernel
def draw_traits(learner: Parameters, game: Game, mind: Mind, stream: Stream) -> None:
    for trait in range(len(mind.traits)):
        mind.traits[trait] = integer(stream, 3) - 1.0


@kernel
def listen(game: Game, mind: Mind) -> tuple[bool, float]:
    """Whether `mind.payoffs` is now for what the others said or were told; and its own word."""
    if game.structure.step_at[game.step].kind != ACTS:
        return False, np.nan
    word = heed_advice(game, mind)
    if game.structure.message < 0:
        return not math.isnan(word), word
    said, heard = known(game, game.structure.message, game.seat - 1), count_heard(game)
    if heard:
        as_announced(game, heard, game.space.situation)
        payoffs_in(game, game.space.situation, mind.payoffs)
    return heard > 0 or not math.isnan(word), word if math.isnan(said) else said


@kernel
def future_of(learner: Parameters, game: Game) -> float:
    """From 0 to 1, how long the seat expects the block to last after this round."""
    terms = game.terms
    rounds = max(terms.rounds - game.round, 0) + terms.continuation / (1.0 - terms.continuation)
    return rounds / (rounds + learner.horizon)


@kernel
def weigh(learner: Parameters, game: Game, mind: Mind) -> None:
    """Work out the three parts of each answer's log odds."""
    stream, cells = game.space.stream, cell_count(game)
    own_draws = stream[0]
    if has_draws(game):
        open_stream(stream, _SAME_FOR_ALL, game.block, game.round, CHOOSE)
    side = notes_for_question(game, learner, mind)
    has_heard, word = listen(game, mind)
    stream[0] = own_draws
    notes, appeals = mind.notes[side], mind.appeals[side]
    goodwill, standard, credence = notes.goodwill, notes.standard, learner.credence * has_heard
    if has_heard:
        goodwill += credence * (going_along(notes, appeals, mind.payoffs, cells) - goodwill)
        as_regrets(learner, notes, mind.payoffs, cells)
        standard = standard_of(notes, appeals, mind.payoffs, cells)
    novelty = weigh_regrets(learner, mind, side, cells, credence)
    is_message = game.structure.step_at[game.step].kind == SPEAKS
    if is_message:
        weigh_message(learner, mind, appeals, cells, novelty)
    else:
        add_reasoning(learner, game, mind, appeals, novelty)
    add_inertia(learner, game, mind, side)

    future = 0.0 if game.terms.rematched else future_of(learner, game) * notes.sway
    team = novelty * learner.team_pull + learner.foresight * future * goodwill
    # Nothing is owed to strangers, unless they have been heard from.
    solidarity = learner.solidarity * (has_heard or not (game.terms.rematched or is_message))
    turns = learner.turns * future * notes.claim
    for cell in range(cells):
        mind.social[cell] = team * appeals[TEAM, cell] + turns * appeals[TURN, cell]
        mind.shared[cell] -= solidarity * (appeals[TEAM, cell] < standard - TIE)
    if game.options.lowest <= word <= game.options.highest:
        mind.shared[cell_of(game, word)] += learner.honesty


@kernel
def weigh_regrets(learner: Parameters, mind: Mind, side: int, cells: int, credence: float) -> float:
    """Start the log odds from past regrets and those it has heard of. Returns the weight left."""
    notes, regrets = mind.notes[side], mind.regrets[side]
    now, special, general = notes.occasion, learner.patterns, 1.0 - learner.patterns
    rounds = general * notes.weights[ALWAYS] + special * notes.weights[now]
    per_round = (1.0 - credence) / (rounds + notes.prior)
    for cell in range(cells):
        regret = per_round * (general * regrets[ALWAYS, cell] + special * regrets[now, cell])
        regret += credence * mind.payoffs[cell] if credence else 0.0
        mind.shared[cell] = -notes.response * regret
    return notes.prior * per_round


@kernel
def weigh_message(
    learner: Parameters, mind: Mind, appeals: Floats, cells: int, novelty: float
) -> None:
    """A message costs nothing, so neither its regrets nor its risks count."""
    worst = -TIE
    for cell in range(cells):
        worst = min(worst, appeals[TEAM, cell])
    for cell in range(cells):
        claim = novelty * learner.entitlement * np.sign(appeals[TURN, cell])
        mind.shared[cell] = claim - learner.bravado * appeals[TEAM, cell] / worst
        mind.deeper[cell] = 0.0
    mind.state.lapse = 0.0


@kernel
def add_reasoning(
    learner: Parameters, game: Game, mind: Mind, appeals: Floats, novelty: float
) -> None:
    response = learner.first_response * (1.0 - learner.exploring * future_of(learner, game))
    safety = learner.safety / math.log2(max(cell_count(game), 2))
    for cell in range(cell_count(game)):
        first = response * appeals[LEVEL_1, cell] + safety * appeals[SAFEST, cell]
        first += learner.equilibrium_pull * appeals[EQUILIBRIUM, cell]
        first += learner.entitlement * np.sign(appeals[TURN, cell])
        mind.shared[cell] += novelty * first - learner.dominance * appeals[DOMINATED, cell]
        mind.deeper[cell] = novelty * response * (appeals[LEVEL_2, cell] - appeals[LEVEL_1, cell])
    # Where rounds differ, each may be new to the seat, but it still gets used to the game.
    mind.state.lapse = novelty * learner.lapse * math.exp(-learner.fading * mind.state.count)


@kernel
def add_inertia(learner: Parameters, game: Game, mind: Mind, side: int) -> None:
    """A lasting rival would exploit an answer that it could predict."""
    notes = mind.notes[side]
    inertia = 1.0 - learner.wariness * (notes.is_contest and not game.terms.rematched)
    for cell in range(cell_count(game)):
        mind.shared[cell] += inertia * learner.habit * mind.habits[side, notes.occasion, cell]
    staying = learner.stickiness + learner.contentment * notes.is_content
    mind.shared[notes.last] += inertia * staying * notes.attachment


@kernel
def choose_by_logit(learner: Parameters, game: Game, mind: Mind) -> None:
    """Fill `mind.probabilities`. This is the only step that depends on the seat's type."""
    depth = min(learner.depth * (1.0 + mind.traits[DEPTH]), 1.0)
    spirit = max(1.0 + learner.variety * mind.traits[TEAM_SPIRIT], 0.0)
    cells, odds, strongest, total = cell_count(game), mind.probabilities, -np.inf, 0.0
    for cell in range(cells):
        odds[cell] = mind.shared[cell] + depth * mind.deeper[cell] + spirit * mind.social[cell]
        strongest = max(strongest, odds[cell])
    for cell in range(cells):
        odds[cell] = math.exp(odds[cell] - strongest)
        total += odds[cell]
    share, at_random = (1.0 - mind.state.lapse) / total, mind.state.lapse / cells
    for cell in range(cells):
        odds[cell] = share * odds[cell] + at_random


@kernel
def choose(learner: Parameters, game: Game, mind: Mind, stream: Stream) -> float:
    weigh(learner, game, mind)
    choose_by_logit(learner, game, mind)
    left = uniform(stream)
    if game.structure.step_at[game.step].kind == SPEAKS:
        left = uniform(stream)  # the first draw is for the action
    for cell in range(cell_count(game) - 1):
        left -= mind.probabilities[cell]
        if left < 0.0:
            return action_in(game, cell)
    return game.options.highest


@kernel
def choice_probability(learner: Parameters, game: Game, mind: Mind, cell: int) -> float:
    weigh(learner, game, mind)
    return probability_again(learner, game, mind, cell)


@kernel
def probability_again(learner: Parameters, game: Game, mind: Mind, cell: int) -> float:
    choose_by_logit(learner, game, mind)
    return mind.probabilities[cell]


@kernel
def expect(learner: Parameters, game: Game, mind: Mind, stream: Stream) -> float:
    """The others' figure in the last round. Before any, it is NaN, and so the guess is random."""
    return mind.situation[0] if mind.state.has_seen else np.nan
