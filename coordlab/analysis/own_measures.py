"""The measures that a researcher defines by formula, under [analysis.measures]."""

from functools import cache

import numpy as np

from agents.definitions import GameError
from agents.formulas.measures import is_of_group, limits, measured, read_measure
from agents.formulas.terms import Formula
from agents.games import Game
from agents.kernels import Floats
from coordlab.analysis.measure import LAST, Measure
from coordlab.analysis.rounds import Rounds, Values
from coordlab.analysis.series import SeatMean
from coordlab.design import Block


def own_measure(name: str, text: str, block: Block) -> Measure:
    """Raises `GameError` if the formula uses a name that the block's game lacks."""
    formula = read_measure(block.game, name, text)

    def of_groups(rounds: Rounds) -> Values:
        return rounds.joint(_by_row(rounds, name, text)[rounds.starts])

    words = name.replace("_", " ").strip() or name
    return Measure(
        name,
        words[0].upper() + words[1:],
        f"{words}, with the formula {text}",
        of_groups if is_of_group(formula) else SeatMean(lambda each: _by_row(each, name, text)),
        end=LAST,
        limits=lambda block: limits(formula.root, block.game),
        why_scales_differ="the rules allow different values",
    )


def _by_row(rounds: Rounds, name: str, text: str) -> Floats:
    """A group's value stands in the row of its seat 1. A game that lacks the measure has none."""
    values = np.full(len(rounds.table_rows), np.nan)
    if formula := _formula_in(rounds.game, name, text):
        # Another laboratory's groups may differ in size.
        for size in np.unique(rounds.sizes).tolist():
            rows = rounds.starts[rounds.sizes == size, None] + np.arange(size)
            columns = cache(lambda name, rows=rows: rounds.column(name)[rows])
            for seat in range(1 if is_of_group(formula) else size):
                values[rows[:, seat]] = measured(formula, rounds.game, columns, seat + 1)
    return values


def _formula_in(game: Game, name: str, text: str) -> Formula | None:
    """A figure draws a measure through all blocks, and a later block may lack one of its names."""
    try:
        return read_measure(game, name, text)
    except GameError:
        return None
