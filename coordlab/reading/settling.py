"""Works out what whole groups' rounds should have paid, with the code that settles a live round."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from agents.games import Game, placed
from agents.kernels import Floats, Ints
from agents.recorded import asked_in, settle_rounds
from agents.rounds import RoundError, raise_failure
from coordlab.reading.cells import refuse
from coordlab.reading.game_columns import given_in, held_as
from coordlab.reading.payoffs import GROUP_ROUND

_RESULTS = ("payoff", "belief_payoff")


class _Cases(NamedTuple):
    """The distinct rounds that the groups of one size played."""

    game: Game
    table: Floats  # at [column, row], with each case once
    rounds: Ints
    costs: Floats
    rows: Ints  # at [group's round, seat], the places in the table of moves
    case: Ints  # of each group's round

    def spread(self, by_case: np.ndarray, by_move: np.ndarray) -> None:
        by_move[self.rows] = by_case.reshape(-1, self.game.players)[self.case]


def settled(moves: pd.DataFrame, game: Game) -> pd.DataFrame:
    """Each move's payoff and, in a game with beliefs, its prize. Groups must be whole."""
    names = [name for name in _RESULTS if name in game.structure.columns]
    found = {name: np.empty(len(moves)) for name in names}
    for cases in _cases(moves, game):
        given = cases.table.copy()
        settle_rounds(cases.game, cases.table, cases.rounds, cases.costs)
        for name in names:
            cases.spread(cases.table[game.structure.column(name)], found[name])
        if not (sound := np.isfinite(found["payoff"][cases.rows]).all(axis=1)).all():
            _refuse_failure(moves, cases._replace(table=given), int(sound.argmin()))
    return pd.DataFrame(found, moves.index)


def seats_asked(moves: pd.DataFrame, game: Game) -> dict[str, pd.Series]:
    """For each stage's name, whether each row's seat was to be asked."""
    stages = game.structure.stages
    found = {stage.name: np.zeros(len(moves), bool) for stage in stages}
    if any(step.condition >= 0 for step in game.structure.steps):
        for cases in _cases(moves, game):
            asked = asked_in(cases.game, cases.table, cases.rounds)
            for name, by_move in found.items():
                cases.spread(asked[game.structure.column(name)], by_move)
    else:
        for stage in stages:
            # The groups of another laboratory may be larger than the design's.
            is_for_all = len(stage.who or ()) in (0, game.players)
            found[stage.name] |= is_for_all or moves["seat"].isin(stage.who or ()).to_numpy()
    return {name: pd.Series(asked, moves.index) for name, asked in found.items()}


def _cases(moves: pd.DataFrame, game: Game) -> Iterator[_Cases]:
    structure = game.structure
    names = given_in(game)
    given = {name: moves[held_as(name)].to_numpy(float) for name in names if held_as(name) in moves}
    order = np.lexsort([moves[key].to_numpy() for key in ("seat", *GROUP_ROUND)])
    sizes = moves["size"].to_numpy()[order]
    all_rounds = moves["round"].to_numpy() if "round" in game.payoffs.reads else None
    all_costs = moves["cost"].fillna(game.cost).to_numpy() if "cost" in moves else None
    for size in np.unique(sizes).tolist():
        rows = order[sizes == size].reshape(-1, size)
        rounds = np.ones(len(rows), np.int64) if all_rounds is None else all_rounds[rows[:, 0]]
        costs = np.full(len(rows), game.cost) if all_costs is None else all_costs[rows[:, 0]]
        facts = np.column_stack([rounds, costs, *(values[rows] for values in given.values())])
        as_bytes = np.ascontiguousarray(facts, float).view(f"V{8 * facts.shape[1]}").ravel()
        _, first, case = np.unique(as_bytes, return_index=True, return_inverse=True)
        table = np.full((len(structure.columns), len(first) * size), np.nan)
        for name, values in given.items():
            table[structure.column(name)] = values[rows[first]].ravel()
        own = game if size == game.players else game.resized(size)
        yield _Cases(own, table, rounds[first], costs[first], rows, case)


def _refuse_failure(moves: pd.DataFrame, cases: _Cases, group: int) -> None:
    row, start = moves.iloc[cases.rows[group, 0]], cases.case[group] * cases.game.players
    table = cases.table[:, start : start + cases.game.players]
    game = placed(cases.game, table, 0, cases.game.cost, int(row["round"]))
    try:
        raise_failure(game._replace(block=int(row["block"])), table)
    except RoundError as error:
        refuse(moves, row["row"], f"the design has no payoff for this round. {error}")
