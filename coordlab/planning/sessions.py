"""Plays a pilot's sessions, with a learner in place of each person, and works out their pay."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agents import Learner
from agents.kernels import Floats, Ints
from agents.sessions import Sessions, Takeover, play
from coordlab.design import Design
from coordlab.loading.learners import dealt_to, kinds_in, resolve_learner
from coordlab.planning.attendance import Turnout
from coordlab.play import money
from coordlab.play.board import Board
from coordlab.play.columns import AGENT, HUMAN, TAKEOVER
from coordlab.simulation import prepare
from coordlab.simulation.runs import learner_errors_explained
from coordlab.simulation.seating import seat_keys

_SOURCES = pd.Index([HUMAN, TAKEOVER, AGENT])


class Played(NamedTuple):
    decisions: pd.DataFrame  # the rows that a live session would export
    people: pd.DataFrame  # session, finished, amount: a row for each person who came


def play_with_everyone(design: Design, person: Learner, seed: int, runs: Ints) -> Played:
    """Sessions to which everyone comes, and which nobody leaves."""
    people = design.participants - design.agent_seats
    table = prepare(design, person, seed).decisions(runs)
    who = table["participant"].to_numpy() - 1
    table["source"] = pd.Categorical.from_codes(2 * (who >= people), _SOURCES)
    seat = np.searchsorted(runs, table["session"]) * design.participants + who
    earned = np.bincount(seat, _points(table) * np.asarray(table.get("paid", 1)))
    points = earned.reshape(len(runs), -1)[:, :people].astype(float).reshape(-1)
    return Played(table, _payments(design, runs.repeat(people), points, True))


def play_turnouts(
    design: Design, person: Learner, seed: int, runs: Ints, turnouts: Sequence[Turnout]
) -> Played:
    """Sessions with no-shows and leavers. Each run has a turnout, and runs may share one."""
    simulation = prepare(design, person, seed)
    # A run takes its lengths and costs from its turnout's board, and its choices from its number.
    scheduled = np.array([each.board.run for each in turnouts])
    sessions = simulation.sessions(scheduled)._replace(keys=seat_keys(design, seed, runs))
    sessions, unplayed = _seated(sessions, [each.board for each in turnouts])
    stays = np.zeros(sessions.keys.shape, np.int64)
    for row, each in zip(stays, turnouts, strict=True):
        row[: len(each.stays)] = list(each.stays.values())
    takeover = None
    if design.absent == "agent" and (agents := _agents(design)) != simulation.learners:
        takeover = Takeover(agents, stays)
    with learner_errors_explained():
        play(sessions, simulation.learners, takeover=takeover)

    table, lengths = simulation.table(scheduled, sessions), simulation.rows(scheduled)
    run, who = np.arange(len(runs)).repeat(lengths), table["participant"].to_numpy() - 1
    period = (np.arange(len(table)) - (lengths.cumsum() - lengths)[run]) // design.participants
    came = np.array([len(each.stays) for each in turnouts])
    source = np.where(who >= came[run], 2, period >= stays[run, who])
    table = table.assign(session=runs[run], source=pd.Categorical.from_codes(source, _SOURCES))

    by_round = np.zeros((*stays.shape, period.max() + 1))
    by_round[run, who, period] = _points(table)
    points = [
        _paid_points(each.board, number, own[number - 1].tolist())
        for each, own in zip(turnouts, by_round, strict=True)
        for number in each.stays
    ]
    finished = np.array([each.finishes(n) for each in turnouts for n in each.stays], bool)
    people = _payments(design, runs.repeat(came), np.array(points), finished)
    return Played(table[~unplayed].drop(columns="paid", errors="ignore"), people)


def _agents(design: Design) -> tuple[Learner, ...]:
    """The learner that moves for each participant if their seat is empty."""
    kinds = {kind: resolve_learner(kind, design) for kind in kinds_in(design.agent)}
    return tuple(kinds[dealt_to(n, design.agent)] for n in range(1, design.participants + 1))


def _seated(sessions: Sessions, boards: Sequence[Board]) -> tuple[Sessions, NDArray[np.bool_]]:
    """Give each run its board's groups. Also returns which rows are not played."""
    places = {board: _places(board) for board in set(boards)}
    unplayed = np.concatenate([places[board][1].reshape(-1) for board in boards])
    starts, blocks = np.zeros(len(boards), np.int64), []
    for block in sessions.blocks:
        seating = block.seating.copy()
        for run, board in enumerate(boards):
            draws = block.lengths[run] if block.game.rematched else 1
            seating[run, :draws] = places[board][0][starts[run] : starts[run] + draws]
        blocks.append(block._replace(seating=seating, unplayed=unplayed))
        starts += block.lengths
    sessions.moves.actions[:] = sessions.largest_game.lowest  # unplayed rows need a legal action
    return sessions._replace(blocks=blocks), unplayed


def _places(board: Board) -> tuple[Ints, NDArray[np.bool_]]:
    """At each [period, place]: the participant, counted from 0, and whether they do not play.

    The simulator needs a place for everyone, so those without a group fill the empty places.
    """
    everyone = range(board.design.participants)
    seating, unplayed = [], []
    for period in board.periods:
        row, idle = [-1] * len(everyone), [True] * len(everyone)
        for group in board.groups(period.index):
            size = len(group.members)
            own = slice((group.number - 1) * size, group.number * size)
            row[own] = [number - 1 for number in group.members]
            idle[own] = [not board.moves[group.members[0]][period.index].played] * size
        others = iter(sorted(set(everyone) - set(row)))
        seating.append([next(others) if who < 0 else who for who in row])
        unplayed.append(idle)
    return np.array(seating), np.array(unplayed)


def _paid_points(board: Board, person: int, points: list[float]) -> float:
    """Enter a person's points in the rounds that were played, and let the board add them up."""
    if person not in board.moves:  # they were sent home with the fee
        return 0.0
    for move, earned in zip(board.moves[person], points, strict=False):
        if move.played:
            move.points = earned
    return board.paid_points(person)


def _points(table: pd.DataFrame) -> Floats:
    prizes = table["belief_payoff"].fillna(0) if "belief_payoff" in table else 0
    return (table["payoff"] + prizes).to_numpy()


def _payments(
    design: Design, sessions: Ints, points: Floats, finished: NDArray[np.bool_] | bool
) -> pd.DataFrame:
    distinct, codes = np.unique(points.round(6), return_inverse=True)
    amounts = np.array([float(money.amount(design, each)) for each in distinct.tolist()])
    return pd.DataFrame({"session": sessions, "finished": finished, "amount": amounts[codes]})
