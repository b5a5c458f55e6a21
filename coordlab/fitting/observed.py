"""A decisions table as the histories that learners replay, and the groups that are held out."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from agents.cells import cell_of
from agents.games import Game, feedback_size
from agents.kernels import Floats, Ints
from coordlab.analysis.samples import GROUP
from coordlab.columns import AGENT, HUMAN
from coordlab.design import Design
from coordlab.design_files import from_signature, load_design
from coordlab.errors import InputError

_GROUP_ROUND = [*GROUP, "round"]
_ENOUGH_UNITS = 4
INDEPENDENT = "independent groups"


class Histories(NamedTuple):
    """What each person did and saw, one person after another."""

    starts: Ints  # each person's first move, and then the number of moves
    block: Ints
    round: Ints  # counts the person's rounds in the block, so a lost round leaves no gap
    seat: Ints
    cost: Floats
    own: Floats
    others: Floats  # [move, feedback]


@dataclass(frozen=True)
class Part:
    """The moves made under one design and group size."""

    design: Design
    table: pd.DataFrame  # all of its rows, sampled or not, with the column `counts`
    histories: Histories
    cells: Ints  # of the moves
    counts: NDArray[np.bool_]  # whether a move is one to predict, or only history

    @property
    def game(self) -> Game:
        return self.design.rules


@dataclass(frozen=True)
class Observed:
    parts: list[Part]
    units: Ints  # for each move that counts, through all parts: what it is held out with, from 0
    unit_name: str
    moves: pd.DataFrame  # every whole round, with `counts` marking the moves that may be predicted
    simulated: bool  # no move is a person's

    @property
    def unit_count(self) -> int:
        return int(self.units.max()) + 1

    def by_unit(self, values: Floats) -> Floats:
        return np.bincount(self.units, values).astype(float)


def observe(decisions: pd.DataFrame, most_moves: int, rng: np.random.Generator) -> Observed:
    """Beyond about `most_moves`, a random sample is kept: whole sets of people who met."""
    designs = {text: from_signature(str(text)) for text in decisions["design"].unique()}
    if len({design.game for design in designs.values()}) > 1:
        raise InputError("These decisions are of both games. Fit each game's files on their own.")
    moves = decisions.sort_values([*_GROUP_ROUND, "seat"], ignore_index=True)
    simulated = not (moves["source"] == HUMAN).any()
    rematched = [text for text, design in designs.items() if design.matching == "round"]
    moves = moves.assign(
        counts=moves["source"] == (AGENT if simulated else HUMAN),
        person=_number(moves, ["session", "participant"]),
        meeting=_number(moves, _GROUP_ROUND),
        rematched=moves["design"].isin(rematched),
    )
    moves["size"] = moves.groupby("meeting")["seat"].transform("size")
    moves["place"] = moves.groupby("meeting").cumcount()
    moves["circle"] = _circles(moves)
    sample = moves[moves["person"].isin(_sample(moves, most_moves, rng))]
    sample = sample.sort_values(["person", "block", "round"])
    parts, counted = [], []
    for _, rows in sample.groupby(["design", "size"], observed=True):
        if not rows["counts"].any():
            continue
        text, size = rows["design"].iloc[0], int(rows["size"].iloc[0])
        design = designs[text]
        seats = {"group_size": size, "participants": size * min(design.groups, 1000 // size)}
        table = moves[(moves["design"] == text) & (moves["size"] == size)]
        parts.append(_part(load_design(design, **seats), table, rows))
        counted.append(rows[rows["counts"]])
    return Observed(parts, *_units(pd.concat(counted)), moves, simulated)


def _number(moves: pd.DataFrame, keys: list[str]) -> pd.Series:
    return moves.groupby(keys, observed=True).ngroup()


def _circles(moves: pd.DataFrame) -> Ints:
    """A number for each set of people who met, directly or through others."""
    person = moves["person"].to_numpy()
    first = moves.groupby("meeting")["person"].transform("first").to_numpy()
    met = coo_array((np.ones(len(person)), (person, first)), shape=(person.max() + 1,) * 2)
    return connected_components(met, directed=False)[1][person].astype(np.int64)


def _sample(moves: pd.DataFrame, most_moves: int, rng: np.random.Generator) -> pd.Index:
    people = moves.groupby("person").agg(circle=("circle", "first"), moves=("counts", "sum"))
    people = people[people["moves"] > 0]
    if len(people) < 2:
        raise InputError(
            "A fit needs the moves of two people or more, so that one can be predicted from "
            "another. Agents' and takeover moves do not count as people's."
        )
    turn = rng.permutation(moves["circle"].max() + 1)[people["circle"]]
    queue = people["moves"].iloc[np.argsort(turn, kind="stable")]
    return queue.index[: max(2, int((queue.cumsum() - queue < most_moves).sum()))]


def _part(design: Design, table: pd.DataFrame, rows: pd.DataFrame) -> Part:
    """`rows` are some of `table`, in which each group's round lies together in order of seat."""
    game, actions = design.rules, table["action"].to_numpy(float)
    places = table.index.get_indexer(rows.index)
    first = places - rows["place"].to_numpy()
    if game.minimum_only:
        others = rows["minimum"].to_numpy(float)[:, None]
    else:
        ranks = np.arange(feedback_size(game))
        others = actions[first[:, None] + ranks + (ranks >= (places - first)[:, None])]
    histories = Histories(
        np.append(0, rows.groupby("person").size().cumsum()),
        np.array(rows["block"], np.int64),
        np.array(rows.groupby(["person", "block"]).cumcount() + 1, np.int64),
        np.array(rows["place"] + 1, np.int64),
        np.array(rows["cost"] if design.game == "min_effort" else np.zeros(len(rows)), float),
        actions[places],
        np.array(others, float, order="C"),
    )
    cells = np.array([cell_of(game, action) for action in histories.own.tolist()])
    return Part(design, table, histories, cells, rows["counts"].to_numpy(bool))


def _units(counted: pd.DataFrame) -> tuple[Ints, str]:
    """The largest sets of moves, of which there are enough, that can be held out together."""
    if counted["circle"].nunique() >= _ENOUGH_UNITS:
        return pd.factorize(counted["circle"])[0], INDEPENDENT
    groups = _number(counted, GROUP)
    if not counted["rematched"].any() and groups.nunique() >= _ENOUGH_UNITS:
        return groups.to_numpy(), "groups that share people"
    return pd.factorize(counted["person"])[0], "people"
