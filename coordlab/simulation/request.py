"""Checks what a user asks of the simulator, before any work starts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.loading.designs import load_design
from coordlab.loading.learners import LearnerSpec, dealt_to, kinds_in, resolve_learner
from coordlab.play.matching import draw_seed
from coordlab.policies.language_model import calls_needed
from coordlab.simulation.cohorts import Arm, cohort_sizes
from coordlab.simulation.runs import Simulation
from coordlab.simulation.unused import has_stand_ins
from coordlab.simulation.with_models import Models

Agents = LearnerSpec | Sequence[LearnerSpec] | None

MAX_DECISIONS = 10**10
MAX_ROWS_IN_MEMORY = 50_000_000  # about 5 GB
MAX_ROWS_IN_A_RUN = 10_000_000
MAX_MIND_BYTES = 2 * 10**9  # for the learners of one run
MAX_WORKERS = 1024
_RUNS_COUNTED = 200


def listed(agents: Agents, design: Design, stand_ins: bool = False) -> list[LearnerSpec]:
    """The learners for the people's seats.

    The design's `agent` is the default, unless it has seats of its own in this treatment or, as
    `stand_ins` says, in one that is compared with it.
    """
    if isinstance(agents, Sequence) and not isinstance(agents, str):
        return list(agents) or listed(None, design, stand_ins)
    if agents is None:
        agents = design.bot if stand_ins or has_stand_ins(design) else design.agent
    return [*kinds_in(agents)] if isinstance(agents, str) else [agents]


def prepare(
    design: str | Path | Design,
    agents: Agents = None,
    seed: int | None = None,
    inner_state: bool = False,
    /,
    **settings: object,
) -> Simulation:
    """Check a request, and deal the learners to the participants in turn."""
    design = load_design(design, **settings | ({} if seed is None else {"seed": seed}))
    arms = tuple(
        _arm(treatment.for_seats(seats), treatment, agents, has_stand_ins(design))
        for treatment, seats in cohort_sizes(list(design.arms.values()))
    )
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


def _arm(design: Design, treatment: Design, agents: Agents, stand_ins: bool) -> Arm:
    """The design's `agent` plays its agents' seats, which are the last ones, as in live play."""
    specs = listed(agents, design, stand_ins)
    own_seats = design.agent_seats if stand_ins else 0
    open_seats = design.participants - own_seats
    if len(specs) > open_seats > 0:
        beside = f" beside the design's {own_seats} agent_seats" if own_seats else ""
        raise InputError(
            f"There are {len(specs)} agents for {open_seats} participants{beside}. "
            f"Name at most {open_seats}."
        )
    chosen = [resolve_learner(spec, design) for spec in specs]
    kinds = [dealt_to(who + 1, design.agent) for who in range(open_seats, design.participants)]
    own = {kind: resolve_learner(kind, design) for kind in dict.fromkeys(kinds)}
    learners = (*islice(cycle(chosen), open_seats), *(own[kind] for kind in kinds))
    return Arm(design, learners, treatment)


@contextmanager
def with_models(
    simulations: Sequence[Simulation], runs: int, calls: str | Path, max_calls: int
) -> Iterator[list[Simulation]]:
    """Connect the simulations to their language models, if they have any.

    If no seed was given, the seed in the file `calls` is used, so that its answers serve again.
    """
    if not any(simulation.has_models for simulation in simulations):
        yield list(simulations)
        return
    _check_count("max_calls", max_calls, MAX_DECISIONS)
    models = Models(Path(calls))
    kept = models.file.seed
    drawn = simulations[0].seed if kept is None else kept
    ready = [
        replace(each, seed=drawn) if each.design.seed is None else each for each in simulations
    ]
    ready = [replace(each, models=models) if each.has_models else each for each in ready]
    models.allow(sum(_calls_needed(each, runs) for each in ready), max_calls)
    yield ready


def _calls_needed(simulation: Simulation, runs: int) -> int:
    """Count the calls of the first runs and scale up, so that a refusal comes quickly."""
    counted = min(runs, _RUNS_COUNTED)
    cohorts = simulation.cohorts(np.arange(1, counted + 1))
    calls = sum(
        calls_needed(arm.design, arm.learners, simulation.seed, int(run))
        for index, arm in enumerate(simulation.arms)
        for run in cohorts.runs[cohorts.arms == index]
    )
    return -(-calls * runs // counted)


def check_counts(runs: int, workers: int | None, rows_per_run: int) -> None:
    _check_count("runs", runs, MAX_DECISIONS // rows_per_run)
    if workers is not None:
        _check_count("workers", workers, MAX_WORKERS)


def _check_count(name: str, count: object, most: int) -> None:
    if isinstance(count, bool) or not isinstance(count, int | np.integer) or not 1 <= count <= most:
        limit = f" The limit is {MAX_DECISIONS:,} decisions in all." if name == "runs" else ""
        raise InputError(
            f"{name} = {count!r} is not allowed.{limit} Try a whole number from 1 to {most:,}."
        )


def check_fits_in_memory(rows: int, remedy: str) -> None:
    if rows > MAX_ROWS_IN_MEMORY:
        raise InputError(
            f"The table would have {rows:,} rows, and the limit in memory is "
            f"{MAX_ROWS_IN_MEMORY:,}. {remedy}"
        )
