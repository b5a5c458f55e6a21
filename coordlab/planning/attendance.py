"""Simulated sessions in which some people stay away or leave, seated as a live session is."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from agents.kernels import Ints
from agents.sessions import Sessions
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
            return "everyone comes and stays"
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

    def sessions(self, runs: Ints) -> Sessions:
        agents = range(self.present, self.design.participants)
        seating = draw_seating(self.design, self.seed, runs, agents)
        return super().sessions(runs)._replace(seating=seating)

    def export(self, runs: Ints, stays: Ints) -> pd.DataFrame:
        """The decisions with their sources. After a dropout, the same learner plays on."""
        table = self.decisions(runs)
        who = table["participant"].to_numpy().reshape(len(runs), self.design.periods, -1) - 1
        stay = stays[np.arange(len(runs))[:, None, None], who]
        gone = np.arange(self.design.periods)[:, None] >= stay
        codes = np.where(who >= self.present, 2, gone).reshape(-1)
        sources = pd.Categorical.from_codes(codes, pd.Index([HUMAN, TAKEOVER, AGENT]))
        return table.assign(source=sources)
