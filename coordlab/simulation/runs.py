"""Plays runs of one design, and lays them out as the decisions table."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from agents import Learner, LearnerError
from agents.custom import Custom
from agents.definitions import ACTION
from agents.games import Game
from agents.kernels import Floats, Ints
from agents.language_model import LanguageModel
from agents.rounds import RoundError
from agents.sessions import Sessions, play
from coordlab.design import Block, Design
from coordlab.errors import InputError
from coordlab.loading.designs import signature
from coordlab.play.columns import AGENT, columns_for, own_columns
from coordlab.play.schedule import draw_payment, is_drawn
from coordlab.simulation.cohorts import Arm, Cohorts, cohorts_of
from coordlab.simulation.other_cores import can_travel, on_a_free_core
from coordlab.simulation.recording import Columns, record
from coordlab.simulation.seating import seat_runs
from coordlab.simulation.with_models import Models

_TYPES = {
    "int32": ("block", "round", "group", "seat", "participant", "matching_group", "position"),
    "int8": ("agent_in_group", "demo", "paid"),
    "float64": ("payoff", "cost", "message", "belief", "belief_payoff"),
}
_ACTIONS = ("action", "minimum", "statistic")
_FROM_THE_ROUNDS = (*_ACTIONS, "payoff", "message", "belief", "belief_payoff")

_MOST_NUMBERS_KEPT = 2_000_000
_thread = threading.local()


@contextmanager
def learner_errors_explained() -> Iterator[None]:
    """A researcher's class or formula that fails is bad input, and not a fault of the program."""
    try:
        yield
    except LearnerError as error:
        raise InputError(f"agent: {error}") from error
    except RoundError as error:
        raise InputError(str(error)) from error


@dataclass(frozen=True)
class Simulation:
    arms: tuple[Arm, ...]  # dealt to the runs in turn, or to the cohorts within them
    seed: int
    inner_state: bool = False
    models: Models | None = None  # needed if a language model has a seat
    rows_in_all: int = 0  # of the whole job, if known: a large one is compiled from the start

    @property
    def design(self) -> Design:
        return self.arms[0].treatment

    @property
    def learners(self) -> tuple[Learner, ...]:
        return tuple(learner for arm in self.arms for learner in arm.learners)

    @cached_property
    def games(self) -> list[Game]:
        return [block.game for arm in self.arms for block in arm.design.each_block]

    @cached_property
    def rows_per_run(self) -> int:
        """The most rows that one run can have."""
        return max(arm.design.most_periods * arm.treatment.participants for arm in self.arms)

    @cached_property
    def classes(self) -> set[type]:
        """The learners that are classes of the researcher's own."""
        return {learner.cls for learner in self.learners if isinstance(learner, Custom)}

    @cached_property
    def has_models(self) -> bool:
        return any(isinstance(learner, LanguageModel) for learner in self.learners)

    @cached_property
    def uses_all_cores(self) -> bool:
        """False for language models, which need no core, and for classes that cannot be sent."""
        return not self.has_models and (not self.classes or can_travel(self, self.classes))

    @cached_property
    def mind_bytes(self) -> int:
        """The most memory that the built-in learners of one run need."""
        return max(
            sum(
                seats * sum(field.nbytes for field in learner.blank_mind(arm.design.sizes))
                for learner, seats in Counter(arm.learners).items()
                if learner.is_compiled
            )
            * (arm.treatment.participants // arm.design.participants)
            for arm in self.arms
        )

    @property
    def state_names(self) -> list[str]:
        names = (name for learner in self.learners for name in learner.inner_state)
        return list(dict.fromkeys(names)) if self.inner_state else []

    def rows(self, runs: Ints) -> Ints:
        """How many rows each run has."""
        if len(self.arms) == 1 and not self.design.continuation and not self.design.is_dealt:
            return np.full(len(runs), self.rows_per_run)
        cohorts = self.cohorts(runs)
        return np.add.reduceat(cohorts.rows, cohorts.first_of_each_run)

    def cohorts(self, runs: Ints) -> Cohorts:
        return cohorts_of(self.arms, self.seed, runs)

    def decisions(self, runs: Ints) -> pd.DataFrame:
        """Play the given runs, and return their decisions table."""
        return self.as_table(self.played(runs))

    def played(self, runs: Ints) -> Columns:
        columns = self.blank_columns(int(self.rows(runs).sum()))
        self.play_into(columns, runs)
        return columns

    def sessions(self, runs: Ints) -> Sessions:
        """The given runs, seated and not yet played. The simulation must have one treatment."""
        (sessions,) = self._seated(self.cohorts(runs), np.empty).values()
        return sessions

    def table(self, runs: Ints, sessions: Sessions) -> pd.DataFrame:
        """The decisions table of `sessions` that have been played."""
        columns = self.blank_columns(sessions.table.shape[1])
        self._record(columns, self.cohorts(runs), [sessions])
        return self.as_table(columns)

    def blank_columns(self, rows: int) -> Columns:
        kinds = self._types
        # One allocation for all columns of a type is measurably faster than one for each.
        counts = Counter(kinds.values())
        arrays = {kind: iter(np.empty((count, rows), kind)) for kind, count in counts.items()}
        return {name: next(arrays[kind]) for name, kind in kinds.items()}

    def play_into(self, columns: Columns, runs: Ints) -> None:
        if not self.classes or self.models:
            self._play_here(columns, runs)
            return
        blank = self.blank_columns(len(columns["action"]))
        work = Simulation._play_here, self, blank, runs
        for name, values in on_a_free_core(*work, classes=self.classes).items():
            columns[name][:] = values

    def _play_here(self, columns: Columns, runs: Ints) -> Columns:
        cohorts = self.cohorts(runs)
        seated = self._seated(cohorts, _reused_memory)
        for name in self.state_names:
            columns[name][:] = np.nan
        for index, sessions in seated.items():
            with learner_errors_explained():
                if self.models:
                    self._ask_models(self.models, index, cohorts, sessions)
                    continue
                states = play(sessions, self.arms[index].learners, self.inner_state)
            for name, values in states.items():
                np.fmax(columns[name], values, out=columns[name])
        self._record(columns, cohorts, list(seated.values()))
        return columns

    def _ask_models(self, models: Models, index: int, cohorts: Cohorts, seated: Sessions) -> None:
        arm, own = self.arms[index], cohorts.of_arm(index)
        played = models.play(arm.design, arm.learners, self.seed, own, arm.agents)
        for first, tables in zip(seated.blocks[0].first_rows, played, strict=True):
            for table in tables:
                seated.table[: len(table), first : first + table.shape[1]] = table
                first += table.shape[1]

    def as_table(self, columns: Columns) -> pd.DataFrame:
        words = {
            name: pd.Categorical.from_codes(columns[name], pd.Index(labels), validate=False)
            for name, labels in self._words.items()
            if name in columns
        }
        return pd.DataFrame(columns | words, copy=False)

    def as_arrow(self, columns: Columns) -> pa.Table:
        """The table for a file. Building it through pandas would take longer than playing it."""
        arrays = {name: pa.array(values, from_pandas=True) for name, values in columns.items()}
        for name in self._words.keys() & arrays.keys():
            codes = (
                pa.array(columns[name], mask=columns[name] < 0) if name == "role" else arrays[name]
            )
            arrays[name] = pa.DictionaryArray.from_arrays(codes, self._words[name], safe=False)
        return pa.table(arrays)

    def _seated(self, cohorts: Cohorts, memory: Callable[[int], Floats]) -> dict[int, Sessions]:
        """The cohorts of each arm. All arms write to one table."""
        runs, rows, arms = cohorts.runs, cohorts.rows, cohorts.arms
        first_rows = rows.cumsum() - rows
        width = max(len(game.structure.columns) for game in self.games)
        table = memory(width * int(rows.sum())).reshape(width, -1)
        table[:] = np.nan
        seated = {
            index: seat_runs(arm.design, self.seed, runs[own], first_rows[own], table, arm.agents)
            for index, arm in enumerate(self.arms)
            if (own := arms == index).any()
        }
        return {
            index: each._replace(rows_in_all=self.rows_in_all) for index, each in seated.items()
        }

    def _record(self, columns: Columns, cohorts: Cohorts, played: list[Sessions]) -> None:
        roles = {role: code for code, role in enumerate(self._words["role"])}
        for sessions in played:
            record(sessions, columns, self._numbers, roles)
        arm = cohorts.arms.repeat(cohorts.rows) if len(self.arms) > 1 else 0
        values: dict[str, np.ndarray | int] = {
            "session": cohorts.sessions.repeat(cohorts.rows),
            "seed": self.seed,
            "treatment": self._codes["treatment"][arm],
            "design": self._codes["design"][arm],
            "source": 0,
            "agent": 0,
            "agent_in_group": 1,
            "demo": 0,
        }
        if len(self._words["agent"]) > 1:
            values["agent"] = _look_up(self._codes["agent"], arm, columns["participant"])
        if "paid" in columns:
            values["paid"] = self._paid(columns, cohorts, arm)
        for name in values.keys() & columns.keys():
            columns[name][:] = values[name]
        cohorts.renumber(columns)

    def _paid(self, columns: Columns, cohorts: Cohorts, arm: Ints | int) -> Ints:
        by_arm = np.stack([draw_payment(own.design, self.seed, cohorts.runs) for own in self.arms])
        drawn = by_arm[cohorts.arms, np.arange(len(cohorts.runs))].repeat(cohorts.rows, axis=0)
        counts = _look_up(self._by_block(lambda block: block.paid), arm, columns["block"])
        return counts & is_drawn(drawn, columns["block"], columns["round"])

    def _by_block(self, value: Callable[[Block], int]) -> Ints:
        """Each block's value at [arm, block], with blocks counted from 1."""
        return _padded([list(map(value, arm.design.each_block)) for arm in self.arms])

    @cached_property
    def _numbers(self) -> list[str]:
        """The columns that are copied from the rounds' table."""
        own = own_columns(*(arm.design for arm in self.arms))
        return [name for name in self._types if name in (*_FROM_THE_ROUNDS, *own)]

    @cached_property
    def _types(self) -> dict[str, str]:
        designs = [arm.design for arm in self.arms]
        types = {name: kind for kind, names in _TYPES.items() for name in names}
        types |= dict.fromkeys(own_columns(*designs), "float64")
        if not all(map(_all_choose_whole_numbers, self.games)):
            types |= dict.fromkeys(_ACTIONS, "float64")
        types |= {name: "int8" if len(w) < 127 else "int16" for name, w in self._words.items()}
        own = {name: types.get(name, "int64") for name in columns_for(*designs)}
        return own | dict.fromkeys(self.state_names, "float64")

    @cached_property
    def _signatures(self) -> list[str]:
        return [signature(arm.treatment) for arm in self.arms]

    @cached_property
    def _words(self) -> dict[str, list[str]]:
        return {
            "source": [AGENT],
            "agent": sorted({learner.label for learner in set(self.learners)}),
            "design": list(dict.fromkeys(self._signatures)),
            "treatment": list(dict.fromkeys(arm.design.treatment for arm in self.arms)),
            "role": list(
                dict.fromkeys(
                    role for game in self.games for role in game.structure.definition.seats
                )
            ),
        }

    @cached_property
    def _codes(self) -> dict[str, Ints]:
        """The codes of `design` and `treatment` at [arm], and of `agent` at [arm, participant]."""
        agents = {own: self._words["agent"].index(own.label) for own in set(self.learners)}
        names = self._words["treatment"]
        return {
            "design": np.array(list(map(self._words["design"].index, self._signatures))),
            "treatment": np.array([names.index(arm.design.treatment) for arm in self.arms]),
            "agent": _padded([[agents[own] for own in arm.learners] for arm in self.arms]),
        }


def _all_choose_whole_numbers(game: Game) -> bool:
    acting = [step for step in game.structure.steps if step.stage.name == ACTION]
    all_act = sum(len(step.seats) for step in acting if step.condition < 0) == game.players
    listed = [step.stage.actions.values for step in acting]
    return all_act and all(values and all(value % 1 == 0 for value in values) for values in listed)


def _reused_memory(count: int) -> Floats:
    """Room for a batch's table. Fresh memory for each batch would cost a tenth of the time."""
    if count > _MOST_NUMBERS_KEPT:
        return np.empty(count)
    if len(getattr(_thread, "memory", ())) < count:
        _thread.memory = np.empty(count)
    return _thread.memory[:count]


def _padded(rows: list[list[int]]) -> Ints:
    """The rows as one array, each after a 0 so that it can be indexed from 1."""
    width = max(map(len, rows))
    return np.array([[0, *row, *[0] * (width - len(row))] for row in rows], np.int16)


def _look_up(table: Ints, arm: Ints | int, index: np.ndarray) -> Ints:
    return table[arm].take(index) if isinstance(arm, int) else table[arm, index]
