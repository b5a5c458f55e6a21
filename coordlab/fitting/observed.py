"""Turns a decisions table into the histories that learners replay, and the units to hold out.

A cell is an action's place among the possible actions. A continuous range is cut into cells.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agents.cells import cell_count, cell_of
from agents.games import INTENT, LEADER, Game, placed
from agents.kernels import Floats, Ints
from agents.rounds import feedback, heard
from coordlab.analysis.samples import GROUP
from coordlab.analysis.units import unit_of_rows
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.fitting.estimators import Chosen
from coordlab.loading.designs import from_signature, load_design, signature
from coordlab.play.columns import AGENT, HUMAN

_ENOUGH_UNITS = 4
INDEPENDENT = "independent groups"


class Histories(NamedTuple):
    """What each person did and saw, one person after another."""

    starts: Ints  # each person's first move, and then the number of moves
    seat: Ints
    cost: Floats
    own: Floats
    others: Floats  # [move, feedback]
    heard: Floats  # [move, message]
    heard_counts: Ints


class Stretch(NamedTuple):
    """Some people's moves in one block. A round that a person lost is skipped."""

    game: Game
    first: bool  # whether it is the first block of theirs
    people: Ints
    first_moves: Ints
    lengths: Ints


@dataclass(frozen=True)
class Condition:
    """The moves made under one design, group size and range of actions."""

    design: Design
    table: pd.DataFrame  # all of its rows, sampled or not, with the column `counts`
    histories: Histories
    stretches: list[Stretch]  # in the order of play
    cells: Ints  # of the moves
    counts: NDArray[np.bool_]  # whether a move is one to predict, or only history

    @property
    def people(self) -> int:
        return len(self.histories.starts) - 1

    @property
    def cell_count(self) -> int:
        return cell_count(self.stretches[0].game)

    @cached_property
    def largest_game(self) -> Game:
        """The largest game that a learner meets. Another lab's blocks may outlast their design."""
        longest = int(np.diff(self.histories.starts).max())
        game, players = self.design.largest_game, max(each.game.players for each in self.stretches)
        return game._replace(rounds=max(game.rounds, longest), players=max(game.players, players))

    @property
    def afresh(self) -> Ints:
        """The moves before which a learner remembers nothing."""
        return np.concatenate([each.first_moves for each in self.stretches if each.game.afresh])


@dataclass(frozen=True)
class Observed:
    conditions: list[Condition]
    units: Ints  # for each move that counts, through all conditions: what it is held out with
    unit_name: str
    treatments: pd.Series  # of the same moves
    moves: pd.DataFrame  # every whole round, with `counts` marking the moves that may be predicted
    simulated: bool  # no move is a person's

    @property
    def unit_count(self) -> int:
        return int(self.units.max()) + 1

    @cached_property
    def games(self) -> set[Game]:
        """Of every block, at each of its costs."""
        blocks = [block for each in self.conditions for block in each.design.each_block]
        return {block.game._replace(cost=cost) for block in blocks for cost in block.costs}

    def by_unit(self, values: Floats) -> Floats:
        return np.bincount(self.units, values).astype(float)

    @cached_property
    def comparable_treatments(self) -> dict[str, Chosen]:
        """Each treatment's own units, where two treatments or more have at least two."""
        own = {
            name: self.by_unit((self.treatments != name).to_numpy(float)) == 0
            for name in self.moves["treatment"].unique()
        }
        enough = {name: units for name, units in own.items() if units.sum() >= 2}
        return enough if len(enough) >= 2 else {}


def observe(decisions: pd.DataFrame, most_moves: int, rng: np.random.Generator) -> Observed:
    """If there are more than about `most_moves`, a random sample of whole units is kept."""
    # No learner reacts to money or clocks, and a fitted learner is simulated in every seat.
    rules = {
        text: signature(from_signature(str(text)), session_settings=False)
        for text in decisions["design"].unique()
    }
    decisions = decisions.assign(design=decisions["design"].map(rules))
    designs = {text: from_signature(text) for text in rules.values()}
    if len(games := {design.game for design in designs.values()}) > 1:
        raise InputError(
            f"These decisions are of several games ({', '.join(sorted(games))}). Fit each game's "
            "files on their own."
        )
    simulated = not (decisions["source"] == HUMAN).any()
    unpaid = [
        (text, block.number)
        for text, one in designs.items()
        for block in one.each_block
        if not block.paid
    ]
    practice = pd.MultiIndex.from_frame(decisions[["design", "block"]]).isin(unpaid)
    treatments = decisions.get("treatment", pd.Series("", decisions.index))
    moves = decisions.assign(
        counts=(decisions["source"] == (AGENT if simulated else HUMAN)) & ~practice,
        treatment=treatments.astype(object).fillna(""),
        # Categories keep the order that `read_decisions` gave them.
        order=pd.factorize(treatments, sort=treatments.dtype == "category")[0],
    )
    meeting = ["order", "session", "design", "block", "group", "round"]
    moves = moves.sort_values([*meeting, "seat"], ignore_index=True)
    meetings = moves.groupby(meeting, observed=True)
    moves = moves.assign(
        person=_number(moves, ["session", "participant"]),
        size=meetings["seat"].transform("size"),
        place=meetings.cumcount(),
    )
    moves["unit"] = unit_of_rows(moves)
    sampled = moves["person"].isin(_sample(moves, most_moves, rng))
    conditions, counted = [], []
    for design, table in _by_condition(moves, designs):
        rows = table[sampled[table.index]].sort_values(["person", "block", "round"])
        if rows["counts"].any():
            conditions.append(_condition(design, table, rows))
            counted.append(rows[rows["counts"]].assign(rematched=design.rules.rematched))
    fitted = pd.concat(counted)
    return Observed(conditions, *_units(fitted), fitted["treatment"], moves, simulated)


def _number(moves: pd.DataFrame, keys: list[str]) -> pd.Series:
    return moves.groupby(keys, observed=True).ngroup()


def _sample(moves: pd.DataFrame, most_moves: int, rng: np.random.Generator) -> pd.Index:
    people = moves.groupby("person").agg(unit=("unit", "first"), moves=("counts", "sum"))
    people = people[people["moves"] > 0]
    if len(people) < 2:
        raise InputError(
            "A fit needs the moves of two people or more, so that one can be predicted from "
            "another. Agents' and takeover moves do not count as people's."
        )
    turn = rng.permutation(moves["unit"].max() + 1)[people["unit"]]
    queue = people["moves"].iloc[np.argsort(turn, kind="stable")]
    return queue.index[: max(2, int((queue.cumsum() - queue < most_moves).sum()))]


def _game_of(design: Design, block: int) -> Game:
    return design.each_block[min(block, len(design.each_block)) - 1].game._replace(block=block)


def _by_condition(
    moves: pd.DataFrame, designs: dict[str, Design]
) -> Iterator[tuple[Design, pd.DataFrame]]:
    rows: dict[tuple[str, int, float, float], list[pd.DataFrame]] = {}
    keys = ["design", "block", "size"]
    for _, table in moves.groupby(keys, observed=True):
        text, block, size = table[keys].iloc[0]
        game = _game_of(designs[text], int(block))
        unplanned_size = 0 if size == game.players else int(size)
        rows.setdefault((text, unplanned_size, game.lowest, game.highest), []).append(table)
    for (text, size, *_), tables in rows.items():
        design = designs[text]
        if size:  # another lab's groups may differ in size
            seats = size * min(design.groups, 1000 // size)
            design = load_design(design, group_size=size, participants=seats, matching_group=None)
        yield design, pd.concat(tables)


def _condition(design: Design, table: pd.DataFrame, rows: pd.DataFrame) -> Condition:
    """`rows` are some of `table`, in which each group's round lies together in order of seat."""
    sizes = dict(zip(rows["block"].tolist(), rows["size"].tolist(), strict=True))
    games = {block: _game_of(design, block)._replace(players=sizes[block]) for block in sizes}
    actions = table["action"].to_numpy(float)
    messages = table.reindex(columns=["message"])["message"].to_numpy(float, na_value=np.nan)
    places, seats = table.index.get_indexer(rows.index), np.array(rows["place"] + 1, np.int64)
    others, inbox = np.zeros((2, len(rows), rows["size"].max()))
    cells, heard_counts = np.zeros((2, len(rows)), np.int64)
    for move, (block, place, seat) in enumerate(zip(rows["block"], places, seats, strict=True)):
        game = placed(games[block], 0.0, seat, block, 1)
        group = slice(place - seat + 1, place - seat + 1 + game.players)
        shown = feedback(game, actions[group].tolist())
        said = heard(game, messages[group].tolist()) if game.messages in (INTENT, LEADER) else []
        others[move, : len(shown)], inbox[move, : len(said)] = shown, said
        cells[move], heard_counts[move] = cell_of(game, actions[place]), len(said)
    histories = Histories(
        np.append(0, rows.groupby("person").size().cumsum()),
        seats,
        np.array(rows.reindex(columns=["cost"])["cost"].fillna(0), float),
        actions[places],
        others,
        inbox,
        heard_counts,
    )
    stretches = list(_stretches(rows, games))
    return Condition(design, table, histories, stretches, cells, rows["counts"].to_numpy(bool))


def _stretches(rows: pd.DataFrame, games: dict[int, Game]) -> Iterator[Stretch]:
    moves = rows.assign(person=pd.factorize(rows["person"])[0], move=np.arange(len(rows)))
    spans = moves.groupby(["person", "block"])["move"].agg(["min", "size"]).reset_index()
    for (_, first), some in spans.groupby(["block", ~spans["person"].duplicated()]):
        game = games[some["block"].iloc[0]]
        game = game._replace(afresh=game.afresh or bool(first))
        columns = (np.array(some[name], np.int64) for name in ("person", "min", "size"))
        yield Stretch(game, bool(first), *columns)


def _units(counted: pd.DataFrame) -> tuple[Ints, str]:
    """What is held out together: independent units, or if they are too few, groups or people."""
    if counted["unit"].nunique() >= _ENOUGH_UNITS:
        return pd.factorize(counted["unit"])[0], INDEPENDENT
    groups = _number(counted, GROUP)
    if not counted["rematched"].any() and groups.nunique() >= _ENOUGH_UNITS:
        return groups.to_numpy(), "groups that share people"
    return pd.factorize(counted["person"])[0], "people"
