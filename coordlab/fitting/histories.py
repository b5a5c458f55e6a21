"""Lays out one design's decisions as the arrays that a replay reads.

A *turn* is one person's round. A *move* is one answer in a turn, to one of the game's own stages:
messages and beliefs are shown to a learner, but they are not predicted. A *cell* is an answer's
place among the possible answers. A continuous range is cut into cells.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agents.cells import cell_of
from agents.definitions import BELIEF, MESSAGE
from agents.games import Game, Options, Sizes, at_step
from agents.kernels import Floats, Ints
from agents.recorded import asked_in, settle_rounds
from agents.rounds import RoundError, raise_failure
from coordlab.design import Design
from coordlab.errors import InputError

NO_MOVE = -1
ORDER_OF_PLAY = ["person", "position", "block", "round"]

Flags = NDArray[np.bool_]


class Histories(NamedTuple):
    """The rounds that were played, and where each turn lies in them."""

    table: Floats  # [column, row]: whole groups, with the columns that their block's game has
    move_at: Ints  # [column, turn]: the number of the move, or `NO_MOVE`
    # By turn.
    first_row: Ints  # of the group
    seat: Ints
    round: Ints
    cost: Floats


class Stretch(NamedTuple):
    """Some people's turns in one block. A round that a person lost is skipped."""

    game: Game
    lists: Flags  # [step, seat index]: whether the seat is one of the step's own
    first: bool  # whether it is the first block of theirs
    people: Ints
    first_turns: Ints
    lengths: Ints


class Question(NamedTuple):
    """The moves that answer one stage, with the same possible answers."""

    stage: str
    options: Options
    moves: Ints


@dataclass(frozen=True)
class Condition:
    """The moves made under one design and group size, one person after another."""

    design: Design
    table: pd.DataFrame  # all of its rows, sampled or not, with the column `counts`
    histories: Histories
    stretches: list[Stretch]  # in the order of play
    questions: list[Question]
    # By move.
    rows: pd.DataFrame  # its row of `table`
    cells: Ints
    counts: Flags  # whether it is one to predict, or only history
    spells: Ints  # a number shared by a person's moves until a learner would start again

    @cached_property
    def people(self) -> int:
        return max(int(each.people.max()) for each in self.stretches) + 1

    @cached_property
    def widths(self) -> Ints:
        """By move: the number of possible cells."""
        widths = np.zeros(len(self.cells), np.int64)
        for question in self.questions:
            widths[question.moves] = len(question.options.cells)
        return widths

    @cached_property
    def first_moves(self) -> Ints:
        """By move: the first move of the same person."""
        _, firsts, person = np.unique(self.rows["person"], return_index=True, return_inverse=True)
        return firsts[person]

    @cached_property
    def has_talk(self) -> bool:
        return any(each.game.structure.message >= 0 or each.game.beliefs for each in self.stretches)

    @cached_property
    def sizes(self) -> Sizes:
        """The most that a learner meets. Another lab's blocks may outlast their design."""
        longest = int(self.table["person"].value_counts().max())
        games = [block.game for block in self.design.each_block]
        games += [stretch.game for stretch in self.stretches]
        return Sizes.of(games, max(self.design.sizes.rounds, longest))


def game_of(design: Design, block: int) -> Game:
    return design.each_block[min(block, len(design.each_block)) - 1].game._replace(block=block)


def own_stages(game: Game) -> list[str]:
    return list(dict.fromkeys(stage.name for stage in game.structure.definition.stages))


def counts_column(stage: str) -> str:
    """The column that says whether a row's answer to a stage is one to predict."""
    return f"counts {stage}"


def condition_of(design: Design, table: pd.DataFrame, sampled: pd.Series) -> Condition:
    """In `table`, each group's round lies together in order of seat. `sampled` marks people."""
    blocks = table["block"].to_numpy()
    kept = sampled.groupby((table["place"] == 0).cumsum()).transform("any").to_numpy()
    whole, blocks = table[kept], blocks[kept]
    turns = whole.assign(row=np.arange(len(whole)))[sampled[kept]].sort_values(ORDER_OF_PLAY)
    turns["turn"] = np.arange(len(turns))
    sizes: dict[int, int] = dict(zip(blocks.tolist(), whole["size"].tolist(), strict=True))
    games = {block: _sized(game_of(design, block), size) for block, size in sizes.items()}
    columns = max(len(game.structure.columns) for game in games.values())
    rounds, asked = np.full((columns, len(whole)), np.nan), np.zeros((columns, len(whole)), bool)
    for block, game in games.items():
        own = np.ix_(np.arange(len(game.structure.columns)), np.flatnonzero(blocks == block))
        rounds[own], asked[own] = _played(game, whole[blocks == block])

    found = [each for game in games.values() for each in _moves(game, turns, rounds, asked)]
    moves = pd.concat(found).sort_values(["turn", "step"], ignore_index=True)
    move_at = np.full((columns, len(turns)), NO_MOVE)
    move_at[moves["column"], moves["turn"]] = moves.index
    histories = Histories(
        rounds,
        move_at,
        first_row=np.array(turns["row"] - turns["place"], np.int64),
        seat=np.array(turns["place"] + 1, np.int64),
        round=np.array(turns["round"], np.int64),
        cost=_costs(turns),
    )
    stretches = list(_stretches(turns, games))
    starts_again = np.zeros(len(turns), bool)
    for stretch in stretches:
        starts_again[stretch.first_turns] = stretch.game.afresh
    return Condition(
        design,
        table,
        histories,
        stretches,
        list(_questions(moves, games)),
        turns.iloc[moves["turn"].to_numpy()],
        np.array(moves["cell"], np.int64),
        np.array(moves["counts"], bool),
        starts_again.cumsum()[moves["turn"]],
    )


def _sized(game: Game, players: int) -> Game:
    return game if game.players == players else game.resized(players)


def _numbers(rows: pd.DataFrame, name: str) -> Floats:
    return rows.reindex(columns=[name])[name].to_numpy(float, na_value=np.nan)


def _costs(rows: pd.DataFrame) -> Floats:
    return np.nan_to_num(_numbers(rows, "cost"))


def _played(game: Game, rows: pd.DataFrame) -> tuple[Floats, Flags]:
    """A block's rounds with their payoffs and results, and which of the answers were asked for."""
    structure = game.structure
    table = np.full((len(structure.columns), len(rows)), np.nan)
    for name in (*(draw.name for draw in structure.draws), *own_stages(game), MESSAGE, BELIEF):
        if name in structure.columns:
            table[structure.column(name)] = _numbers(rows, name)
    for draw in structure.draws:
        if draw.shown != "never" and np.isnan(table[structure.column(draw.name)]).any():
            raise InputError(
                f"Some rows of block {game.block} have no {draw.name}. People were shown it, so a "
                f"learner must see it too. Give the data a full column named {draw.name}."
            )
    groups = rows.iloc[:: game.players]
    numbers = groups["round"].to_numpy(np.int64)
    for group in np.flatnonzero(~settle_rounds(game, table, numbers, _costs(groups)))[:1]:
        own = table[:, group * game.players : (group + 1) * game.players]
        try:
            raise_failure(game._replace(round=int(numbers[group])), own)
        except RoundError as error:
            session = groups["session"].iloc[group]
            raise InputError(f"Session {session} cannot be replayed. {error}") from error
    has_conditions = any(step.condition >= 0 for step in structure.steps)
    answered = ~np.isnan(table)
    return table, answered & asked_in(game, table, numbers) if has_conditions else answered


def _moves(game: Game, turns: pd.DataFrame, rounds: Floats, asked: Flags) -> Iterator[pd.DataFrame]:
    """The moves of one block, step by step."""
    structure, turns = game.structure, turns[turns["block"] == game.block]
    for index, step in enumerate(structure.steps):
        if (name := step.stage.name) not in own_stages(game):
            continue
        column, question = structure.column(name), at_step(game, index)
        own = turns[(turns["place"] + 1).isin(step.seats) & asked[column, turns["row"]]]
        answers, which = np.unique(rounds[column, own["row"]], return_inverse=True)
        within = answers.clip(question.lowest, question.highest)
        cells = np.array([cell_of(question, answer) for answer in within], np.int64)
        yield pd.DataFrame(
            {"turn": own["turn"], "block": game.block, "step": index, "column": column}
            | {"cell": cells[which], "counts": own[counts_column(name)]}
        )


def _questions(moves: pd.DataFrame, games: dict[int, Game]) -> Iterator[Question]:
    alike: dict[object, list[Question]] = {}
    for (block, step), numbers in moves.groupby(["block", "step"]).indices.items():  # type: ignore[misc]
        game = at_step(games[block], step)  # type: ignore[has-type]
        question = Question(game.stage, game.options, np.asarray(numbers))
        alike.setdefault((game.stage, game.question), []).append(question)
    for same in alike.values():
        yield same[0]._replace(moves=np.sort(np.concatenate([each.moves for each in same])))


def _stretches(turns: pd.DataFrame, games: dict[int, Game]) -> Iterator[Stretch]:
    numbered = turns.assign(person=pd.factorize(turns["person"])[0])
    spans = numbered.groupby(ORDER_OF_PLAY[:-1])["turn"].agg(["min", "size"]).reset_index()
    spans["first"] = ~spans["person"].duplicated()
    for (_, block, first), some in spans.groupby(["position", "block", "first"]):
        game = games[block].with_terms(afresh=games[block].afresh or bool(first))  # type: ignore[index]
        seats = np.arange(1, game.players + 1)
        lists = np.array([np.isin(seats, step.seats) for step in game.structure.steps])
        columns = (np.array(some[name], np.int64) for name in ("person", "min", "size"))
        yield Stretch(game, lists, bool(first), *columns)
