"""Whether a game's feedback tells each seat all that its payoff depends on."""

from collections.abc import Mapping

import numpy as np

from agents.definitions import Definition
from agents.formulas.terms import Aggregate, Formula
from agents.formulas.writing import Program, Summary
from agents.stages import NEVER, REFEREE, columns_of, steps_of
from agents.visibility import first_shown, pairs_of


def figures_told(
    game: Definition, players: int, payoffs: Program, results: Mapping[int, Formula]
) -> dict[int, Aggregate] | None:
    """By column, the results that tell a figure whose answers are hidden. None if one is untold."""
    (feedback,), columns = game.feedbacks.values(), columns_of(game)
    steps = tuple(steps_of(game, players, "none", False))
    shown_at = first_shown(game, feedback, steps, columns, players)
    # At [column, viewer's index, seat's index]: a number that may exist, and is never shown.
    hidden = (shown_at[:, REFEREE + 1 :] == NEVER) & (shown_at[:, REFEREE, None] != NEVER)
    for scalar in payoffs.scalars:
        of_column = hidden[columns.index(str(scalar.value))]
        if (of_column.diagonal() if scalar.seat is None else of_column[:, scalar.seat - 1]).any():
            return None
    told = {}
    for summary in payoffs.summaries:
        if (hidden[columns.index(summary.column)] & _members(game, summary.set, players)).any():
            telling = (n for n, result in results.items() if _tells(game, result, summary, payoffs))
            if (column := next(telling, None)) is None:
                return None
            told[column] = results[column].root
    return told  # type: ignore[return-value]


def _members(game: Definition, members: str, players: int) -> np.ndarray:
    if members in ("team", "rivals"):
        return pairs_of(game, "team", players) == (members == "team")
    if members == "neighbours":
        return pairs_of(game, "neighbours", players)
    return np.array(game.seats) == members if members in game.seats else np.array(True)


def _tells(game: Definition, result: Formula, summary: Summary, payoffs: Program) -> bool:
    root = result.root
    if not (isinstance(root, Aggregate) and root.is_figure and Summary.behind(root) == summary):
        return False
    if root.function == "count":
        return False
    # Where a `when` decides who answers, a seat cannot tell how many did.
    functions = {
        each.function for each in (root, *payoffs.aggregates) if Summary.behind(each) == summary
    }
    by_chance = any(stage.when for stage in game.stages if stage.name == summary.column)
    return not (by_chance and functions & {"mean", "count", "median"})
