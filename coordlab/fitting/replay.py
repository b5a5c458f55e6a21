"""Puts a learner in each person's seat. It predicts every move, and then sees what happened."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from agents import Learner
from agents.cells import cell_of
from agents.compiler import as_record, compiled, mind_at, minds_side_by_side
from agents.custom import Custom
from agents.games import Game, placed
from agents.kernels import Floats, Ints, Record, kernel
from agents.learner import Steps
from agents.protocol import protocol
from agents.randomness import SEATS, Stream, derive, new_stream
from agents.rounds import feedback_size, speaks
from coordlab.fitting.observed import Condition, Histories, Stretch


def has_formula(learner: Learner) -> bool:
    return learner.steps().choice_probability is not None


def trait_count(learner: Learner, condition: Condition) -> int:
    return len(getattr(learner.blank_mind(condition.largest_game), "traits", ()))


def probabilities(learner: Learner, condition: Condition, cells: Ints, types: Floats) -> Floats:
    """The probability of each move's entry in `cells`, as [type, move], for each type of traits."""
    found, people = np.empty((len(types), len(cells))), condition.people
    minds = minds_side_by_side(learner.blank_mind(condition.largest_game), len(types) * people)
    if types.size:
        minds.traits[:] = types.repeat(people, axis=0)
    keys = np.zeros(people, np.uint64)
    _run(_loop(learner.steps(), by_formula=True), learner, minds, condition, keys, cells, found)
    return found


def choices(learner: Learner, condition: Condition, seed: int, replays: int) -> Ints:
    """The cell that the learner itself would have chosen, as [replay, move]."""
    loop, people = _loop(learner.steps(), by_formula=False), condition.people
    chosen = np.empty((replays, 1, len(condition.cells)))
    for replay, answers in enumerate(chosen, 1):
        if isinstance(learner, Custom):
            minds = ([learner.blank_mind(condition.largest_game) for _ in range(people)],)
        else:
            minds = minds_side_by_side(learner.blank_mind(condition.largest_game), people)
        keys = derive(seed, replay, SEATS, np.arange(1, people + 1))
        _run(loop, learner, minds, condition, keys, condition.cells, answers)
    return chosen[:, 0].astype(np.int64)


def _run(
    loop: Callable[..., None], learner: Learner, minds: Record, condition: Condition,
    keys: NDArray[np.uint64], cells: Ints, answers: Floats,
) -> None:  # fmt: skip
    own = learner if isinstance(learner, Custom) else as_record(learner)
    with np.errstate(over="ignore"):  # the random generator's integers are meant to overflow
        for stretch in condition.stretches:
            given = own, minds, stretch, condition.histories, keys, new_stream(), cells, answers
            (loop if isinstance(learner, Custom) else compiled(loop, *given))(*given)


def _probability(steps: Steps) -> Callable[..., float]:
    unswayed, swayed = steps.choice_probability, steps.reply_probability
    replies = swayed is not None

    @kernel
    def probability(learner: Record, game: Game, mind: Record, cell: int, heard: Floats) -> float:
        if replies and len(heard):
            return swayed(learner, game, mind, cell, heard)  # type: ignore[misc]
        return unswayed(learner, game, mind, cell)  # type: ignore[misc]

    return probability


@cache
def _loop(steps: Steps, by_formula: bool) -> Callable[..., None]:
    """The loop that gives each move's probability or chosen cell, for each copy of the minds."""
    draw_traits, start_block, speak, hear, guess, choose, learn = protocol(steps)
    probability, autonomous = _probability(steps) if by_formula else None, steps.autonomous

    def replay(
        learner: Record, minds: Record, stretch: Stretch, past: Histories,
        keys: NDArray[np.uint64], stream: Stream, cells: Ints, answers: Floats,
    ) -> None:  # fmt: skip
        game, shown = stretch.game, feedback_size(stretch.game)
        for copy in range(len(answers)):
            for place, person in enumerate(stretch.people):
                mind, key = mind_at(minds, copy * len(keys) + person), keys[person]
                for round in range(stretch.lengths[place]):
                    move = stretch.first_moves[place] + round
                    here = placed(game, past.cost[move], past.seat[move], game.block, round + 1)
                    heard = past.heard[move, : past.heard_counts[move]]
                    if round == 0:
                        if stretch.first and not by_formula:
                            draw_traits(learner, here, mind, stream, key)
                        start_block(learner, here, mind, stream, key)
                    if autonomous and speaks(here):
                        speak(learner, here, mind, stream, key)
                    hear(learner, here, mind, stream, key, heard)
                    if autonomous and game.beliefs:
                        guess(learner, here, mind, stream, key, heard)
                    if by_formula:
                        answer = probability(learner, here, mind, cells[move], heard)  # type: ignore[misc]
                    else:
                        answer = cell_of(here, choose(learner, here, mind, stream, key, heard))
                    answers[copy, move] = answer
                    others = past.others[move, :shown]
                    learn(learner, here, mind, stream, key, past.own[move], others)

    return replay
