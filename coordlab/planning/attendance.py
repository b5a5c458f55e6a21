"""Simulated sessions in which some people stay away or leave, seated and paid as live ones are."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agents import Learner
from agents.games import placed
from agents.kernels import Floats, Ints
from agents.sessions import Takeover
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.loading.designs import load_design
from coordlab.loading.learners import dealt_to, kinds_in, resolve_learner
from coordlab.play import money
from coordlab.play.columns import AGENT, HUMAN, TAKEOVER
from coordlab.play.schedule import Schedule
from coordlab.simulation import prepare

MAX_RATE = 0.9


@dataclass(frozen=True)
class Attendance:
    no_shows: float = 0.0  # the probability that someone who was booked does not come
    dropouts: float = 0.0  # that someone who came leaves for good, in any round alike

    def __post_init__(self) -> None:
        for name, rate in {"no-shows": self.no_shows, "dropouts": self.dropouts}.items():
            if not 0 <= rate <= MAX_RATE:
                raise InputError(
                    f"The rate of {name} is {rate:g}, but it is a share from 0 to {MAX_RATE}. "
                    "For one in ten, write 0.1."
                )

    def __str__(self) -> str:
        if self == Attendance():
            return "full attendance"
        return f"{100 * self.no_shows:g}% no-shows, {100 * self.dropouts:g}% dropouts"

    def draw(
        self, design: Design, runs: int, generator: np.random.Generator
    ) -> tuple[Ints, Floats]:
        """How many come to each run, and for what share of it each participant would stay."""
        booked, shape = design.participants - design.agent_seats, (runs, design.participants)
        came = generator.binomial(booked, 1 - self.no_shows, runs)
        leaves = generator.random(shape) < self.dropouts
        return came, np.where(leaves, generator.random(shape), 1.0)


class Played(NamedTuple):
    decisions: pd.DataFrame  # as a live session would export them
    people: pd.DataFrame  # session, points, finished: a row for each person who came


@dataclass(frozen=True)
class Turnout:
    """Sessions to which the same number of people came. They are the first participants."""

    design: Design
    person: Learner
    seed: int
    came: int

    def play(self, runs: Ints, shares: Floats) -> Played:
        design, seated = self._as_started()
        points, finished = np.zeros((len(runs), self.came)), np.zeros((len(runs), self.came), bool)
        decisions = pd.DataFrame()
        if seated:
            decisions, earned, stayed = self._played(design, seated, runs, shares)
            points[:, :seated], finished[:, :seated] = earned[:, :seated], stayed[:, :seated]
        people = {"session": runs.repeat(self.came), "points": points, "finished": finished}
        return Played(decisions, pd.DataFrame({name: v.reshape(-1) for name, v in people.items()}))

    def _as_started(self) -> tuple[Design, int]:
        """The design for the seats that start, and the people among them. Spares get the fee."""
        design = self.design
        if design.absent == "agent":
            return design, self.came
        ready = range(1, self.came + design.agent_seats + 1)
        starters = Schedule(design, self.seed).starters(ready, agents=ready[self.came :])
        seated = sum(seat <= self.came for seat in starters)
        if not seated:
            return design, 0
        seats = {"participants": len(starters), "agent_seats": len(starters) - seated}
        return load_design(design, **seats), seated

    def _played(
        self, design: Design, seated: int, runs: Ints, shares: Floats
    ) -> tuple[pd.DataFrame, Floats, NDArray[np.bool_]]:
        """The decisions; and at each [run, participant], the points and whether they finished."""
        seats = design.participants
        kinds = {kind: resolve_learner(kind, design) for kind in kinds_in(design.agent)}
        agents = tuple(kinds[dealt_to(number, design.agent)] for number in range(1, seats + 1))
        learners = (self.person,) * seated + agents[seated:]
        simulation = prepare(design, learners, self.seed)
        periods = simulation.rows(runs) // seats
        stays = (shares[:, :seats] * periods[:, None]).astype(np.int64)
        stays[:, seated:] = periods[:, None]
        finished = stays == periods[:, None]
        # A learner that takes over from itself would only go on as before.
        replaced = design.absent == "agent" and agents != learners and not finished.all()
        takeover = Takeover(agents, stays) if replaced else None
        table = simulation.decisions(runs, range(seated, seats), takeover)

        run, who = np.arange(len(runs)).repeat(periods * seats), table["participant"].to_numpy() - 1
        period = np.arange(len(table)) // seats - (periods.cumsum() - periods)[run]
        gone = period >= stays[run, who]
        sources = pd.Index([HUMAN, TAKEOVER, AGENT])
        table["source"] = pd.Categorical.from_codes(np.where(who >= seated, 2, gone), sources)
        prizes = table["belief_payoff"].fillna(0) if "belief_payoff" in table else 0
        points = np.array(table["payoff"] + prizes)
        lost = np.zeros(len(table), bool)
        if design.absent != "agent" and gone.any():
            meeting = (table["seat"] == 1).to_numpy().cumsum()
            lost = np.bincount(meeting, gone)[meeting] > 0
            points[lost] = _compensation(design, table[lost])
        paid = points * ~gone * np.asarray(table.get("paid", 1))
        earned = np.bincount(run * seats + who, paid).reshape(-1, seats)
        return table[~lost] if lost.any() else table, earned.astype(float), finished


def _compensation(design: Design, lost: pd.DataFrame) -> Floats:
    """What each of these rows pays, in a group that a leaver has ended."""
    cases = pd.MultiIndex.from_frame(lost.reindex(columns=["block", "cost", "seat"]).fillna(0))
    codes, distinct = cases.factorize()
    points = [
        design.points_for_lost_round(
            placed(design.each_block[block - 1].game, cost, seat, block, 1)
        )
        for block, cost, seat in distinct
    ]
    return np.array(points)[codes]


def amounts(design: Design, points: Floats) -> Floats:
    """What each sum of points is paid, by the rule of live sessions.

    That rule is exact and so slow. But more points never pay less, so it is enough to find by
    bisection where the amount steps up.
    """
    distinct, codes = np.unique(points, return_inverse=True)
    ascending, amount = distinct.tolist(), partial(money.amount, design)
    paid, start = np.empty(len(ascending)), 0
    while start < len(ascending):
        paid[start:] = owed = amount(ascending[start])
        start = bisect_right(ascending, owed, start, key=amount)
    return paid[codes]
