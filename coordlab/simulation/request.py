"""Checks what a user asks of the simulator, before any work starts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.loading.designs import load_design
from coordlab.loading.learners import LearnerSpec, kinds_in, resolve_learner
from coordlab.play.matching import draw_seed
from coordlab.policies.language_model import calls_needed
from coordlab.simulation.runs import Arm, Simulation
from coordlab.simulation.with_models import Models

Agents = LearnerSpec | Sequence[LearnerSpec] | None

MAX_DECISIONS = 10**10
MAX_ROWS_IN_MEMORY = 50_000_000  # about 5 GB
MAX_ROWS_IN_A_RUN = 10_000_000
MAX_MIND_BYTES = 2 * 10**9  # for the learners of one run
MAX_WORKERS = 1024
_RUNS_COUNTED = 200


def listed(agents: Agents, design: Design) -> list[LearnerSpec]:
    if isinstance(agents, Sequence) and not isinstance(agents, str):
        return list(agents) or listed(None, design)
    chosen = design.agent if agents is None else agents
    return [*kinds_in(chosen)] if isinstance(chosen, str) else [chosen]


def prepare(
    design: str | Path | Design,
    agents: Agents = None,
    seed: int | None = None,
    inner_state: bool = False,
    /,
    **settings: Any,
) -> Simulation:
    """Check a request, and deal the learners to the participants in turn."""
    design = load_design(design, **settings | ({} if seed is None else {"seed": seed}))
    arms = tuple(_arm(arm, agents) for arm in design.arms.values())
    simulation = Simulation(arms, draw_seed() if design.seed is None else design.seed, inner_state)
    if simulation.rows_per_run > MAX_ROWS_IN_A_RUN:
        raise InputError(
            f"One run would hold {simulation.rows_per_run:,} decisions, and the limit is "
            f"{MAX_ROWS_IN_A_RUN:,}. Try fewer participants, blocks or rounds, and more runs."
        )
    if simulation.mind_bytes > MAX_MIND_BYTES:
        raise InputError(
            f"One run's learners would need {simulation.mind_bytes / 1e9:.1f} GB, and the limit is "
            f"{MAX_MIND_BYTES / 1e9:g} GB. Try fewer participants or rounds, and more runs."
        )
    return simulation


def _arm(design: Design, agents: Agents) -> Arm:
    specs = listed(agents, design)
    if len(specs) > design.participants:
        raise InputError(
            f"There are {len(specs)} agents for {design.participants} participants. "
            f"Name at most {design.participants}."
        )
    learners = [resolve_learner(spec, design) for spec in specs]
    return Arm(design, tuple(learners[who % len(learners)] for who in range(design.participants)))


@contextmanager
def with_models(
    simulations: Sequence[Simulation], runs: int, calls: str | Path, max_calls: int
) -> Iterator[list[Simulation]]:
    """The simulations, able to ask their models. A drawn seed yields to that of `calls`."""
    if not any(simulation.has_models for simulation in simulations):
        yield list(simulations)
        return
    _check_count("max_calls", max_calls, MAX_DECISIONS)
    with Models(Path(calls)) as models:
        kept = models.file.seed
        drawn = simulations[0].seed if kept is None else kept
        ready = [
            replace(each, seed=drawn) if each.design.seed is None else each for each in simulations
        ]
        ready = [replace(each, models=models) if each.has_models else each for each in ready]
        models.allow(sum(_calls_needed(each, runs) for each in ready), max_calls)
        yield ready


def _calls_needed(simulation: Simulation, runs: int) -> int:
    """Beyond a few runs they are all taken to be as long, so that a refusal comes quickly."""
    arms, counted = simulation.arms, min(runs, _RUNS_COUNTED)
    calls = sum(
        calls_needed(*arms[run % len(arms)], simulation.seed, run + 1) for run in range(counted)
    )
    return -(-calls * runs // counted)


def check_counts(runs: int, workers: int | None, rows_per_run: int) -> None:
    _check_count("runs", runs, MAX_DECISIONS // rows_per_run)
    if workers is not None:
        _check_count("workers", workers, MAX_WORKERS)


def _check_count(name: str, count: Any, most: int) -> None:
    if isinstance(count, bool) or not isinstance(count, int | np.integer) or not 1 <= count <= most:
        limit = f" The limit is {MAX_DECISIONS:,} decisions in all." if name == "runs" else ""
        raise InputError(
            f"{name} = {count!r} will not do.{limit} Try a whole number from 1 to {most:,}."
        )


def check_fits_in_memory(rows: int, remedy: str) -> None:
    if rows > MAX_ROWS_IN_MEMORY:
        raise InputError(
            f"The table would have {rows:,} rows, and the limit in memory is "
            f"{MAX_ROWS_IN_MEMORY:,}. {remedy}"
        )
