"""Rounds that have been played already, many at once: their payoffs, and who was to be asked."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from agents.engines import compiled, is_worth_compiling
from agents.games import Game, at_step, new_space, placed, seated
from agents.kernels import Floats, Ints
from agents.referee import ASKED, asks, settle
from agents.stages import REFEREE

_PLAIN_SECONDS_FOR_A_ROW = 15e-6  # roughly, in a small group


def settle_rounds(game: Game, table: Floats, rounds: Ints, costs: Floats) -> NDArray[np.bool_]:
    """Fill in the payoffs and results of a table of whole groups, at [column, row].

    `rounds` and `costs` have an entry for each group. Returns for each group whether its formulas
    had a value. `agents.rounds.raise_failure` explains one that did not.
    """
    sound = np.empty(len(rounds), bool)
    _run(_settle_all, game, table, np.array(rounds, np.int64), np.array(costs, float), sound)
    return sound


def asked_in(game: Game, table: Floats, rounds: Ints) -> NDArray[np.bool_]:
    """For each number of such a table, whether the game asks the seat for it."""
    asked = np.zeros(table.shape, bool)
    _run(_mark_asked, game, table, np.array(rounds, np.int64), asked)
    return asked


def _run(loop: Callable[..., None], game: Game, table: Floats, rounds: Ints, *more: object) -> None:
    # Compiled code checks no index, so a table that does not fit would corrupt memory.
    fits = table.shape == (len(game.structure.columns), len(rounds) * game.players)
    if not (fits and table.dtype == float and table.flags.c_contiguous and table.flags.writeable):
        raise ValueError("The table does not fit the game.")
    arguments = game._replace(space=new_space(game.structure)), table, rounds, *more
    seconds = table.shape[1] * _PLAIN_SECONDS_FOR_A_ROW * (1 + len(game.space.row) / 10)
    if is_worth_compiling((loop, type(game.payoffs)), seconds):
        compiled(loop, *arguments)(*arguments)
    else:
        np.errstate(all="ignore")(loop)(*arguments)


def _settle_all(
    game: Game, table: Floats, rounds: Ints, costs: Floats, sound: NDArray[np.bool_]
) -> None:
    for group in range(len(rounds)):
        first = group * game.structure.players
        sound[group] = settle(placed(game, table, first, costs[group], rounds[group]), True)


def _mark_asked(game: Game, table: Floats, rounds: Ints, asked: NDArray[np.bool_]) -> None:
    structure = game.structure
    for step in range(structure.end):
        entry, question = structure.step_at[step], at_step(game, step)
        for group in range(len(rounds)):
            here = placed(question, table, group * structure.players, game.cost, rounds[group])
            for listed in range(entry.first_asked, entry.end_asked):
                index = structure.seats[listed]
                verdict = asks(seated(here, index + 1, REFEREE))
                asked[entry.column, here.first + index] = verdict == ASKED
