"""Plays runs of one design, and lays them out as the decisions table."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from agents import Learner, LearnerError
from agents.chance import SEATS, derive
from agents.custom import Custom
from agents.kernels import Floats, Ints
from agents.sessions import Outcomes, Sessions, play, settle
from coordlab.columns import AGENT, PAYOFF_DECIMALS, columns_for
from coordlab.design import Design
from coordlab.design_files import signature
from coordlab.errors import InputError
from coordlab.matching import deal_costs, draw_seating

# The decisions table's columns as arrays of [run, period, place], with codes in place of words.
Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Simulation:
    design: Design
    learners: tuple[Learner, ...]  # one for each participant
    seed: int
    inner_state: bool = False

    @property
    def rows_per_run(self) -> int:
        return self.design.periods * self.design.participants

    @property
    def compiled(self) -> bool:
        return not any(isinstance(learner, Custom) for learner in self.learners)

    @cached_property
    def mind_bytes(self) -> int:
        """The memory that the built-in learners of one run need."""
        sizes = {
            learner: sum(field.nbytes for field in learner.blank_mind(self.design.rules))
            for learner in set(self.learners)
            if not isinstance(learner, Custom)
        }
        return sum(sizes.get(learner, 0) for learner in self.learners)

    @property
    def state_names(self) -> list[str]:
        names = (name for learner in self.learners for name in learner.inner_state)
        return list(dict.fromkeys(names)) if self.inner_state else []

    def sessions(self, runs: Ints) -> Sessions:
        """The given runs, seated and not yet played."""
        design = self.design
        keys = derive(self.seed, runs[:, None], SEATS, np.arange(1, design.participants + 1))
        actions = np.empty((len(runs), design.periods, design.participants))
        seating, costs = draw_seating(design, self.seed, runs), deal_costs(design, self.seed, runs)
        return Sessions(keys, seating, costs, actions, actions)

    def decisions(self, runs: Ints) -> pd.DataFrame:
        """The decisions table of the given runs."""
        columns = self.blank_columns(len(runs))
        self.play_into(columns, runs)
        return self.as_table(columns)

    def table(self, runs: Ints, sessions: Sessions, states: dict[str, Floats]) -> pd.DataFrame:
        """The decisions table of sessions that have been played."""
        columns = self.blank_columns(len(runs))
        self._record(columns, runs, sessions, states)
        return self.as_table(columns)

    def blank_columns(self, runs: int) -> Columns:
        shape = runs, self.design.periods, self.design.participants
        kinds = dict.fromkeys(columns_for(self.design.game), "int64")
        kinds |= dict.fromkeys(("block", "round", "group", "seat", "participant"), "int32")
        kinds |= dict.fromkeys(("agent_in_group", "demo"), "int8")
        decimals = ["payoff", "cost", *(["action", "minimum"] if self.design.continuous else [])]
        kinds |= {name: "float64" for name in decimals if name in kinds}
        kinds |= dict.fromkeys(self._words, "int8" if len(self._words["agent"]) < 127 else "int16")
        kinds |= dict.fromkeys(self.state_names, "float64")
        # One block for each type, since the system hands out large blocks of memory faster.
        counts = Counter(kinds.values())
        blocks = {kind: iter(np.empty((count, *shape), kind)) for kind, count in counts.items()}
        return {name: next(blocks[kind]) for name, kind in kinds.items()}

    def play_into(self, columns: Columns, runs: Ints) -> None:
        sessions = self.sessions(runs)
        try:
            states = play(self.design.rules, sessions, self.learners, self.inner_state)
        except LearnerError as error:
            raise InputError(f"agent: {error}") from error
        self._record(columns, runs, sessions, states)

    def as_table(self, columns: Columns) -> pd.DataFrame:
        flat = {name: values.reshape(-1) for name, values in columns.items()}
        words = {
            name: pd.Categorical.from_codes(flat[name], pd.Index(labels), validate=False)
            for name, labels in self._words.items()
        }
        return pd.DataFrame(flat | words, copy=False)

    def _record(
        self, columns: Columns, runs: Ints, sessions: Sessions, states: dict[str, Floats]
    ) -> None:
        participant, payoff = columns["participant"], columns["payoff"]
        cost, minimum = np.empty((2, *payoff.shape))
        settle(self.design.rules, sessions, Outcomes(participant, payoff, cost, minimum))
        payoff.round(PAYOFF_DECIMALS, out=payoff)
        played = {"action": sessions.actions, "cost": cost, "minimum": minimum}
        agent = self._agent_codes.take(participant) if len(self._words["agent"]) > 1 else 0
        values = self._same_in_each_run | played | states
        for name, value in (values | {"session": runs[:, None, None], "agent": agent}).items():
            if name in columns:
                columns[name][:] = value

    @cached_property
    def _same_in_each_run(self) -> dict[str, np.ndarray | int]:
        design = self.design
        counts = np.indices((design.blocks, design.rounds, design.groups, design.group_size)) + 1
        places = counts.astype(np.int32).reshape(4, design.periods, design.participants)
        constants = {"source": 0, "seed": self.seed, "agent_in_group": 1, "demo": 0, "design": 0}
        return dict(zip(("block", "round", "group", "seat"), places, strict=True)) | constants

    @cached_property
    def _words(self) -> dict[str, list[str]]:
        labels = sorted({learner.label for learner in set(self.learners)})
        return {"source": [AGENT], "agent": labels, "design": [signature(self.design)]}

    @cached_property
    def _agent_codes(self) -> Ints:
        """By participant, counted from 1."""
        labels = self._words["agent"]
        return np.array([0, *(labels.index(learner.label) for learner in self.learners)])
