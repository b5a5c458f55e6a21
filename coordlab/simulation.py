"""Whole sessions of agents, without oTree."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from agents import Learner, LearnerError
from agents.chance import SEATS, derive
from agents.kernels import Floats, Ints
from agents.sessions import Sessions, payoffs, play
from coordlab.columns import AGENT, PAYOFF_DECIMALS, columns_for
from coordlab.design import Design
from coordlab.design_files import load_design, signature
from coordlab.errors import InputError
from coordlab.learners import LearnerSpec, resolve_learner
from coordlab.matching import deal_costs, draw_seating, draw_seed

_ROWS_IN_A_PART = 50_000


@dataclass(frozen=True)
class Simulation:
    design: Design
    learners: tuple[Learner, ...]  # one for each participant
    seed: int
    inner_state: bool = False

    def sessions(self, runs: Ints) -> Sessions:
        """The given runs, seated and not yet played."""
        design = self.design
        keys = derive(self.seed, runs[:, None], SEATS, np.arange(1, design.participants + 1))
        actions = np.empty((len(runs), design.periods, design.participants))
        seating, costs = draw_seating(design, self.seed, runs), deal_costs(design, self.seed, runs)
        return Sessions(keys, seating, costs, actions, actions)

    def decisions(self, runs: Ints) -> pd.DataFrame:
        """The decisions table of the given runs."""
        sessions = self.sessions(runs)
        try:
            states = play(self.design.rules, sessions, self.learners, self.inner_state)
        except LearnerError as error:
            raise InputError(f"agent: {error}") from error
        return self._table(runs, sessions, states)

    def _table(self, runs: Ints, sessions: Sessions, states: dict[str, Floats]) -> pd.DataFrame:
        design = self.design
        shape = (len(runs), design.blocks, design.rounds, design.groups, design.group_size)

        def spread(values: Any) -> Any:
            return np.broadcast_to(values, shape).reshape(-1).copy()

        def counting(axis: int) -> Ints:
            return spread(np.arange(1, shape[axis] + 1).reshape(-1, *[1] * (4 - axis)))

        def constant(text: str) -> pd.Categorical:
            return pd.Categorical.from_codes(spread(np.int8(0)), pd.Index([text]), validate=False)

        who = spread(sessions.seating.reshape(*shape[:2], -1, *shape[3:]))
        actions = sessions.actions.reshape(shape).astype(float if design.continuous else np.int64)
        labels, codes = np.unique([learner.label for learner in self.learners], return_inverse=True)
        columns = {
            "session": spread(runs.reshape(-1, 1, 1, 1, 1)),
            "block": counting(1),
            "round": counting(2),
            "group": counting(3),
            "seat": counting(4),
            "participant": who + 1,
            "action": actions.reshape(-1),
            "payoff": payoffs(design.rules, sessions).round(PAYOFF_DECIMALS).reshape(-1),
            "source": constant(AGENT),
            "agent": pd.Categorical.from_codes(codes[who], pd.Index(labels), validate=False),
            "seed": spread(self.seed),
            "cost": spread(sessions.costs[:, :, None, :, None]),
            "minimum": spread(actions.min(axis=-1, keepdims=True)),
            "agent_in_group": spread(1),
            "demo": spread(0),
            "design": constant(signature(design)),
        }
        table = {name: columns[name] for name in columns_for(design.game)}
        for name, values in states.items():
            table[name] = np.take_along_axis(values, who.reshape(values.shape), -1).reshape(-1)
        return pd.DataFrame(table, copy=False)


def prepare(
    design: str | Path | Design,
    agents: LearnerSpec | Sequence[LearnerSpec] | None = None,
    seed: int | None = None,
    inner_state: bool = False,
    /,
    **settings: Any,
) -> Simulation:
    """Check a request, and deal the learners to the participants in turn."""
    design = load_design(design, **settings | ({} if seed is None else {"seed": seed}))
    specs = [agents] if isinstance(agents, LearnerSpec) else list(agents or [design.agent])
    if len(specs) > design.participants:
        raise InputError(f"There are {len(specs)} agents for {design.participants} participants.")
    learners = [resolve_learner(spec, design) for spec in specs]
    dealt = tuple(learners[who % len(learners)] for who in range(design.participants))
    return Simulation(
        design, dealt, draw_seed() if design.seed is None else design.seed, inner_state
    )


def simulate(
    design: str | Path | Design,
    agents: LearnerSpec | Sequence[LearnerSpec] | None = None,
    *,
    runs: int = 1,
    seed: int | None = None,
    workers: int | None = None,
    inner_state: bool = False,
    **settings: Any,
) -> pd.DataFrame:
    """Play `runs` sessions of a design with agents in every seat, and return the decisions."""
    simulation = prepare(design, agents, seed, inner_state, **settings)
    for name, count in {"runs": runs, "workers": 1 if workers is None else workers}.items():
        if not isinstance(count, int | np.integer) or count < 1:
            raise InputError(f"{name} = {count} will not do. Try {name} = 1 or more.")
    rows = runs * simulation.design.periods * simulation.design.participants
    parts = np.array_split(np.arange(1, runs + 1), min(runs, 1 + rows // _ROWS_IN_A_PART))
    with ThreadPoolExecutor(workers or os.cpu_count()) as pool:
        return pd.concat(pool.map(simulation.decisions, parts), ignore_index=True)
