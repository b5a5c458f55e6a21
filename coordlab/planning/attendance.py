"""Simulated sessions in which some people stay away or leave, seated as a live session is."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agents import Learner, LearnerError
from agents.kernels import Ints
from agents.sessions import Sessions, Team
from coordlab.columns import AGENT, HUMAN, TAKEOVER
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.matching import draw_seating
from coordlab.simulation import Simulation

MAX_RATE = 0.9


@dataclass(frozen=True)
class Attendance:
    no_shows: float = 0.0  # the chance that someone who was booked does not come
    dropouts: float = 0.0  # the chance that someone who came leaves for good, in any round alike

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

    def draw(self, design: Design, runs: int, generator: np.random.Generator) -> tuple[Ints, Ints]:
        """How many come to each run, and for how many periods each participant would stay."""
        present = generator.binomial(
            design.participants - design.agent_seats, 1 - self.no_shows, runs
        )
        shape = (runs, design.participants)
        leaves = generator.random(shape) < self.dropouts
        stays = np.where(leaves, generator.integers(design.periods, size=shape), design.periods)
        return present, stays


@dataclass(frozen=True, kw_only=True)
class Attended(Simulation):
    """Sessions whose first `present` participants stand for people. The rest are agents."""

    present: int
    stand_in: Learner  # takes over from those who leave

    def sessions(self, runs: Ints) -> Sessions:
        agents = range(self.present, self.design.participants)
        seating = draw_seating(self.design, self.seed, runs, agents)
        return super().sessions(runs)._replace(seating=seating)

    def export(self, runs: Ints, stays: Ints) -> pd.DataFrame:
        """The decisions with their sources. `stays` is in periods, at each [run, participant]."""
        design, sessions = self.design, self.sessions(runs)
        who = sessions.seating.repeat(design.periods // sessions.seating.shape[1], axis=1)
        stay = stays[np.arange(len(runs))[:, None, None], who]
        gone, agent = np.arange(design.periods)[:, None] >= stay, who >= self.present
        # A learner that takes over from itself would only go on as before.
        if gone.any() and self.stand_in != self.learners[0]:
            self._play_with_takeovers(sessions, gone | agent)
            table = self.table(runs, sessions, {})
        else:
            table = self.decisions(runs)
        codes = np.where(agent, 2, gone).reshape(-1)
        sources = pd.Categorical.from_codes(codes, pd.Index([HUMAN, TAKEOVER, AGENT]))
        return table.assign(source=sources)

    def _play_with_takeovers(self, sessions: Sessions, empty: NDArray[np.bool_]) -> None:
        """The stand-in follows every seat's history, and its choice counts where nobody sits."""
        runs, periods, places = empty.shape
        person = np.arange(places) < self.present
        people = Team(self.learners[0], self.design.rules, runs, person)
        stand_ins = Team(self.stand_in, self.design.rules, runs, np.ones(places, bool))
        proposed = sessions._replace(choices=np.empty_like(sessions.actions))
        try:
            for step in range(2 * periods):
                stand_ins.advance(proposed, step, step + 1)
                people.advance(sessions, step, step + 1)
                now = np.s_[:, step // 2]
                np.copyto(sessions.actions[now], proposed.choices[now], where=empty[now])
        except LearnerError as error:
            raise InputError(f"agent: {error}") from error
