"""Plays a pilot's sessions, with a learner in place of each person, and works out their pay."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from agents import Learner
from agents.kernels import Floats, Ints
from agents.randomness import DRAWS, derive
from agents.sessions import Sessions, Takeover, play
from coordlab.analysis.moves import Mask
from coordlab.design import Design
from coordlab.loading.learners import dealt_to, kinds_in, resolve_learner
from coordlab.planning.attendance import Turnout
from coordlab.play import money
from coordlab.play.columns import AGENT, HUMAN, TAKEOVER
from coordlab.simulation import Simulation
from coordlab.simulation.runs import learner_errors_explained
from coordlab.simulation.seating import seat_keys

_SOURCES = pd.Index([HUMAN, TAKEOVER, AGENT])
_HUMAN, _TAKEOVER, _AGENT = range(len(_SOURCES))
SEVERAL_ROLES = "(several)"


class Played(NamedTuple):
    decisions: pd.DataFrame  # the rows that a live session would export
    people: pd.DataFrame  # session, finished, amount, role: a row for each person who came


def play_with_everyone(simulation: Simulation, runs: Ints) -> Played:
    """Sessions to which everyone comes, and which nobody leaves."""
    design, table = simulation.design, simulation.decisions(runs)
    people = design.participants - design.agent_seats
    who = table["participant"].to_numpy() - 1
    table["source"] = pd.Categorical.from_codes(np.where(who < people, _HUMAN, _AGENT), _SOURCES)
    seat = np.searchsorted(runs, table["session"]) * design.participants + who
    earned = np.bincount(seat, _points(table) * np.asarray(table.get("paid", 1)))
    points = earned.reshape(len(runs), -1)[:, :people].astype(float).reshape(-1)
    roles = _roles(table, seat, (len(runs), design.participants))[:, :people].reshape(-1)
    return Played(table, _payments(design, runs.repeat(people), points, True).assign(role=roles))


def play_turnouts(simulation: Simulation, runs: Ints, turnouts: Sequence[Turnout]) -> Played:
    """Sessions with no-shows and leavers. Each run has a turnout, and runs may share one."""
    design, seed = simulation.design, simulation.seed
    # A run takes its lengths, costs and order of blocks from its turnout. Its choices and the
    # game's draws come from its own number.
    scheduled = np.array([each.run for each in turnouts])
    keys, draw_keys = seat_keys(design, seed, runs), derive(seed, runs, DRAWS)
    sessions = simulation.sessions(scheduled)._replace(keys=keys, draw_keys=draw_keys)
    unplayed = np.concatenate([each.unplayed.reshape(-1) for each in turnouts])
    sessions = _seated(sessions, turnouts, unplayed)
    stays = np.zeros(sessions.keys.shape, np.int64)  # an agent moves for a no-show from the start
    for row, each in zip(stays, turnouts, strict=True):
        row[: len(each.stays)] = each.stays
    takeover = None
    if design.absent == "agent" and (agents := _agents(design)) != simulation.learners:
        takeover = Takeover(agents, stays)
    with learner_errors_explained():
        play(sessions, simulation.learners, takeover=takeover)
    sessions.table[:, unplayed] = 0  # a column of whole numbers cannot hold an empty cell

    table, lengths = simulation.table(scheduled, sessions), simulation.rows(scheduled)
    run, who = np.arange(len(runs)).repeat(lengths), table["participant"].to_numpy() - 1
    period = (np.arange(len(table)) - (lengths.cumsum() - lengths)[run]) // design.participants
    came = np.array([len(each.stays) for each in turnouts])
    present: Mask = np.zeros((*stays.shape, period.max() + 1), bool)
    for own, each in zip(present, turnouts, strict=True):
        own[: len(each.stays), : len(each.seating)] = each.present
    source = np.select([who >= came[run], present[run, who, period]], [_AGENT, _HUMAN], _TAKEOVER)
    table = table.assign(session=runs[run], source=pd.Categorical.from_codes(source, _SOURCES))

    by_round: Floats = np.zeros(present.shape)
    by_round[run, who, period] = _points(table)
    points = [
        each.compensation + (own[: len(each.stays), : len(each.seating)] * each.paid).sum(axis=1)
        for each, own in zip(turnouts, by_round, strict=True)
    ]
    finished = np.concatenate([each.finished for each in turnouts])
    people = _payments(design, runs.repeat(came), np.concatenate(points), finished)
    table = table[~unplayed].drop(columns="paid", errors="ignore")
    roles = _roles(table, (run * design.participants + who)[~unplayed], stays.shape)
    return Played(table, people.assign(role=roles[np.arange(design.participants) < came[:, None]]))


def sent_home(design: Design, sessions: Ints, waits: list[float]) -> pd.DataFrame:
    """The rows of `Played.people` for those who waited for a group in vain."""
    amount = float(money.amount(design, 0)) + waiting_pay(design, waits)
    return pd.DataFrame({"session": sessions, "finished": False, "amount": amount, "role": ""})


def waiting_pay(design: Design, waits: list[float]) -> Floats:
    return np.array(list(map(_pay_for_seconds(design), map(round, waits))), float)


@lru_cache(maxsize=16)
def _pay_for_seconds(design: Design) -> Callable[[int], float]:
    return cache(lambda seconds: float(money.for_waiting(design, seconds)))


def _agents(design: Design) -> tuple[Learner, ...]:
    """The learner that moves for each participant if their seat is empty."""
    kinds = {kind: resolve_learner(kind, design) for kind in kinds_in(design.agent)}
    return tuple(kinds[dealt_to(n, design.agent)] for n in range(1, design.participants + 1))


def _seated(sessions: Sessions, turnouts: Sequence[Turnout], unplayed: Mask) -> Sessions:
    """Give each run the groups of its turnout."""
    starts, blocks = np.zeros(len(turnouts), np.int64), []
    for block in sessions.blocks:
        seating = block.seating.copy()
        for run, each in enumerate(turnouts):
            draws = block.lengths[run] if block.game.rematched else 1
            seating[run, :draws] = each.seating[starts[run] : starts[run] + draws]
        blocks.append(block._replace(seating=seating, unplayed=unplayed))
        starts += block.lengths
    return sessions._replace(blocks=blocks)


def _roles(table: pd.DataFrame, person: Ints, shape: tuple[int, ...]) -> np.ndarray:
    """At [run, participant]: their role, `SEVERAL_ROLES`, or "" if they had none.

    `person` says for each row whose it is, counting through the runs.
    """
    roles = np.full(np.prod(shape), "", object)
    if "role" in table:
        for role in table["role"].cat.categories:
            had_it = np.bincount(person, table["role"] == role, len(roles)) > 0
            roles[had_it] = np.where(roles[had_it] == "", role, SEVERAL_ROLES)
    return roles.reshape(shape)


def _points(table: pd.DataFrame) -> Floats:
    prizes = table["belief_payoff"].fillna(0) if "belief_payoff" in table else 0
    return (table["payoff"] + prizes).to_numpy()


def _payments(
    design: Design, sessions: Ints, points: Floats, finished: Mask | bool
) -> pd.DataFrame:
    distinct, codes = np.unique(points.round(6), return_inverse=True)
    amounts = np.array(_amounts(_amount_for(design), distinct.tolist()))
    return pd.DataFrame({"session": sessions, "finished": finished, "amount": amounts[codes]})


@lru_cache(maxsize=16)
def _amount_for(design: Design) -> Callable[[float], float]:
    """The live rule is exact and therefore slow, so its answers are kept."""
    return lru_cache(maxsize=100_000)(lambda points: float(money.amount(design, points)))


def _amounts(amount_for: Callable[[float], float], points: list[float]) -> list[float]:
    """`points` are sorted. More points never pay less, so a run with equal ends needs no more."""
    if len(points) <= 2:
        return list(map(amount_for, points))
    if (first := amount_for(points[0])) == amount_for(points[-1]):
        return [first] * len(points)
    half = len(points) // 2
    return _amounts(amount_for, points[:half]) + _amounts(amount_for, points[half:])
