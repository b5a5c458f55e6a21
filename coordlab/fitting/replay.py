"""Puts a learner in each person's seat. It predicts every move, and then sees what happened."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents import Learner
from agents.cells import cell_of
from agents.engines import compiled, is_worth_compiling, unless_too_slow_to_compile
from agents.games import BEFORE_THE_ROUND, as_seat, asking, at_step, new_space, placed
from agents.kernels import Floats, Ints, Mind, Record, kernel, mind_at
from agents.learner import Steps
from agents.minds import laid_out
from agents.protocol import protocol
from agents.randomness import SEATS, derive
from agents.referee import ASKED, asks
from coordlab.fitting.histories import NO_MOVE, Condition, Histories, Stretch

_NO_TYPES = np.zeros((0, 0))


class _Task(NamedTuple):
    keys: NDArray[np.uint64]  # each person's source of randomness
    cells: Ints  # by move: the cell whose probability is wanted
    types: Floats  # [type, trait]
    answers: Floats  # [type, move]: to be filled with probabilities, or with chosen cells


def has_formula(learner: Learner) -> bool:
    return learner.steps().choice_probability is not None


def trait_count(learner: Learner, condition: Condition) -> int:
    return len(getattr(learner.blank_mind(condition.sizes), "traits", ()))


def probabilities(
    learner: Learner, condition: Condition, cells: Ints, types: Floats, times: int = 1
) -> Floats:
    """The probability of each move's entry in `cells`, as [type, move], for each type of traits.

    `times` is about how often the caller will ask, which decides whether compiling pays.
    """
    task = _Task(np.zeros(condition.people, np.uint64), cells, types, _blank(len(types), condition))
    copies = 1 if learner.steps().probability_again else len(types)
    _run(learner, condition, task, copies, times, by_formula=True)
    return task.answers


def choices(
    learner: Learner, condition: Condition, seed: int, replays: int, times: int = 1
) -> Ints:
    """The cell that the learner itself would have chosen, as [replay, move]."""
    chosen, people = _blank(replays, condition), np.arange(1, condition.people + 1)
    for replay in range(replays):
        keys = derive(seed, replay + 1, SEATS, people)
        task = _Task(keys, condition.cells, _NO_TYPES, chosen[replay : replay + 1])
        _run(learner, condition, task, 1, replays * times, by_formula=False)
    return chosen.astype(np.int64)


def _blank(rows: int, condition: Condition) -> Floats:
    return np.zeros((rows, len(condition.cells)))


def _run(
    learner: Learner, condition: Condition, task: _Task, copies: int, times: int, by_formula: bool
) -> None:
    """Each person gets `copies` minds: one for each type, or one that serves them all."""
    has_traits = by_formula and task.types.size > 0
    loop = _loop(learner.steps(), condition.has_talk, by_formula, has_traits)
    seconds = copies * len(condition.cells) * learner.microseconds(condition.sizes) * 1e-6
    work = loop, frozenset(type(each.game.payoffs) for each in condition.stretches)

    def play_back(is_compiled: bool) -> None:
        own = laid_out(learner, condition.sizes, copies * condition.people, is_compiled)
        for stretch in condition.stretches:
            game = stretch.game._replace(space=new_space(stretch.game.structure))
            given = *own, stretch._replace(game=game), condition.histories, task, copies
            if is_compiled:
                compiled(loop, *given, what=f"the replay of {learner.name} for this game")(*given)
            else:  # random numbers wrap around, and formulas may give NaN
                np.errstate(all="ignore")(loop)(*given)

    if learner.is_compiled and is_worth_compiling(work, seconds, times * seconds):
        with unless_too_slow_to_compile(work):
            return play_back(True)
    return play_back(False)


@cache
def _loop(steps: Steps, talk: bool, by_formula: bool, has_traits: bool) -> Callable[..., None]:
    """The loop that takes each person through a block, and notes the learner's answers."""
    start_block, answer, probability, learn = protocol(steps, talk)
    autonomous, again = steps.autonomous, steps.probability_again
    one_mind_serves_all = has_traits and again is not None

    @kernel
    def take_traits(mind: Mind, traits: Floats) -> None:
        if has_traits:
            for trait in range(len(traits)):
                mind.traits[trait] = traits[trait]

    def replay(
        learner: Record, minds: Mind, stretch: Stretch, past: Histories, task: _Task, copies: int
    ) -> None:
        structure = stretch.game.structure
        for copy in range(copies):
            for place, person in enumerate(stretch.people):
                mind, key = mind_at(minds, copy * len(task.keys) + person), task.keys[person]
                first = stretch.first_turns[place]
                for turn in range(first, first + stretch.lengths[place]):
                    row, seat = past.first_row[turn], past.seat[turn]
                    here = placed(stretch.game, past.table, row, past.cost[turn], past.round[turn])
                    own = as_seat(here, seat, seat)
                    if turn == first:
                        if has_traits:
                            take_traits(mind, task.types[copy])
                        opening = asking(own, BEFORE_THE_ROUND, own.options)
                        start_block(learner, opening, mind, key, stretch.first and not by_formula)
                    for step in range(structure.end):
                        column = structure.step_at[step].column
                        question, move = at_step(own, step), past.move_at[column, turn]
                        # A researcher's class also gets the questions that are not predicted.
                        is_wanted = move != NO_MOVE or autonomous
                        if not (is_wanted and stretch.lists[step, seat - 1]):
                            continue
                        if asks(question) != ASKED:
                            continue
                        if by_formula:
                            cell = task.cells[move]
                            task.answers[copy, move] = probability(
                                learner, question, mind, key, cell
                            )
                            if one_mind_serves_all:
                                for kind in range(len(task.types)):
                                    take_traits(mind, task.types[kind])
                                    task.answers[kind, move] = again(learner, question, mind, cell)  # type: ignore[misc]
                        else:
                            given = answer(learner, question, mind, key)
                            if move != NO_MOVE:
                                task.answers[copy, move] = cell_of(question, given)
                    learn(learner, asking(own, structure.end, own.options), mind, key)

    return replay
