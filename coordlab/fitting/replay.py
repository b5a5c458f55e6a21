"""A learner in each person's seat: it is asked about every move, then told what really happened."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from agents import Learner
from agents.cells import cell_count, cell_of
from agents.compiler import as_record, compiled, mind_at, minds_side_by_side
from agents.custom import Custom
from agents.games import Game, placed
from agents.kernels import Floats, Ints, kernel
from agents.learner import Steps
from agents.randomness import BEGIN, CHOOSE, LEARN, SEATS, Stream, derive, new_stream, open_stream
from coordlab.fitting.observed import Histories, Part

Kernel = Callable[..., float]


def chances(learner: Learner, chance: Kernel, part: Part, cells: Ints, types: Floats) -> Floats:
    """The chance of each move's entry of `cells`, as [type, move], for seats with given traits."""
    found = np.empty((len(types), len(cells)))
    people = len(part.histories.starts) - 1
    parameters, blank = as_record(learner), learner.blank_mind(part.game)
    keys, run = np.zeros(people, np.uint64), None
    for traits, row in zip(types, found, strict=True):
        minds = minds_side_by_side(blank, people)
        if len(traits):
            minds.traits[:] = traits
        arguments = parameters, part.game, minds, part.histories, keys, new_stream(), cells, row
        run = run or compiled(_replay(learner.steps(), chance), *arguments)
        run(*arguments)
    return found


def frequencies(learner: Learner, part: Part, seed: int, replays: int) -> Floats:
    """How often the learner itself would have chosen each cell, as [move, cell]."""
    game, moves, people = part.game, len(part.cells), len(part.histories.starts) - 1
    tally, chosen = np.zeros((moves, cell_count(game))), np.empty(moves)
    run = _replay(learner.steps(), None)
    for replay in range(1, replays + 1):
        keys = derive(seed, replay, SEATS, np.arange(1, people + 1))
        rest = part.histories, keys, new_stream(), part.cells, chosen
        if isinstance(learner, Custom):
            with np.errstate(over="ignore"):
                run(learner, game, ([learner.blank_mind(game) for _ in range(people)],), *rest)
        else:
            own = as_record(learner), game, minds_side_by_side(learner.blank_mind(game), people)
            compiled(run, *own, *rest)(*own, *rest)
        tally[np.arange(moves), chosen.astype(np.int64)] += 1
    return tally / replays


@cache
def _replay(steps: Steps, chance: Kernel | None) -> Callable[..., None]:
    """The loop that answers with each cell's `chance` or, without that, with the cell chosen."""
    choose, learn, begin, _ = steps

    @kernel
    def cell_chosen(learner: Any, game: Game, mind: Any, stream: Stream, cell: int) -> float:
        return float(cell_of(game, choose(learner, game, mind, stream)))

    @kernel
    def cell_chance(learner: Any, game: Game, mind: Any, stream: Stream, cell: int) -> float:
        return chance(learner, game, mind, cell)  # type: ignore[misc]

    ask = cell_chance if chance else cell_chosen

    def replay(
        learner: Any, game: Game, minds: Any, past: Histories,
        keys: Any, stream: Stream, cells: Ints, answers: Floats,
    ) -> None:  # fmt: skip
        for person in range(len(keys)):
            mind, key = mind_at(minds, person), keys[person]
            for move in range(past.starts[person], past.starts[person + 1]):
                block, round = past.block[move], past.round[move]
                here = placed(game, past.cost[move], past.seat[move], block, round)
                if round == 1:
                    open_stream(stream, key, block, round, BEGIN)
                    begin(learner, here, mind, stream)
                open_stream(stream, key, block, round, CHOOSE)
                answers[move] = ask(learner, here, mind, stream, cells[move])
                open_stream(stream, key, block, round, LEARN)
                learn(learner, here, mind, stream, past.own[move], past.others[move])

    return replay
