"""A plan: one pilot looked at closely, and a few more that show what the answer rests on."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd

from agents import Learner
from coordlab.analysis.significance import Effect
from coordlab.design import DEFAULT_AGENT, Design
from coordlab.design_files import load_design
from coordlab.errors import InputError
from coordlab.fitting.studies import outside_calibration
from coordlab.learners import LearnerSpec, resolve_learner
from coordlab.planning import expectations
from coordlab.planning.attendance import Attendance
from coordlab.planning.comparison import Comparison, comparison_for
from coordlab.planning.outcomes import Outcome
from coordlab.planning.pilot import Pilot
from coordlab.planning.power import NoOutcomeError, Power
from coordlab.simulation.parts import on_threads

MAX_SESSIONS = 1000
MAX_DECISIONS = 100_000_000
_USUAL_DECISIONS = 4_500_000
_FEWEST_RUNS, _MOST_RUNS = 200, 10_000
_SIZES = (*range(1, 11), 12, 15, 20, 30, 50, 75, 100, 150, 200, 300, 500)
_STUDIES = 1000
_ROUGHER = 3  # other learners get this many times fewer runs and studies
_FALLBACK_SESSIONS = 10
_USUAL_LEARNERS = (DEFAULT_AGENT, "ewa", "hmm_em_max", "pattern")
_USUAL_LOSSES = Attendance(no_shows=0.1, dropouts=0.05)


@dataclass(frozen=True)
class Plan:
    pilot: Pilot
    learner: str
    effect: float | None  # assumed in place of the agents' difference
    difference: Effect  # the agents' own, with the simulation's error
    needed: int | None  # sessions for 80% power; None if `most` are too few
    most: int
    sessions: int  # the size of study that the rest is for
    estimates: tuple[float, float]  # where such a study's estimate is likely to fall
    power: pd.DataFrame
    detectable: pd.DataFrame  # the least difference that each size of study finds with 80% power
    expected: pd.DataFrame
    by_round: pd.DataFrame
    budget: pd.DataFrame
    scenarios: pd.DataFrame
    warnings: list[str]


def plan(
    design: str | Path | Design,
    agents: LearnerSpec | Sequence[LearnerSpec] | None = None,
    *,
    outcome: str | None = None,
    window: int | None = None,
    costs: str | Sequence[float] | None = None,
    versus: Mapping[str, Any] | None = None,
    effect: float | None = None,
    sessions: int | None = None,
    no_shows: float = 0.0,
    dropouts: float = 0.0,
    runs: int | None = None,
    seed: int | None = None,
    progress: Callable[[list[Pilot]], Iterable[Pilot]] = iter,
) -> Plan:
    """Simulate a study many times. The first of `agents` stands for people; the rest are checks."""
    design = load_design(design, **({} if seed is None else {"seed": seed}))
    comparison = comparison_for(design, costs, versus)
    learner, *others = _learners(agents, comparison)
    pilot = Pilot(
        comparison,
        Outcome.named(outcome, window, design),
        learner,
        Attendance(no_shows, dropouts),
        seed=1 if design.seed is None else design.seed,
        runs=_checked_runs(comparison, runs),
    )
    unit = len(comparison.designs)
    # A study that drew on much of the pool would magnify the pool's own chance differences.
    most = min(max(pilot.runs // 10, 10) * unit, MAX_SESSIONS)
    _check(comparison, sessions, most, effect)
    rough = replace(pilot, runs=math.ceil(pilot.runs / _ROUGHER))
    losses = _USUAL_LOSSES if pilot.attendance == Attendance() else Attendance()
    variants = [replace(rough, learner=other) for other in others]
    pilots = [pilot, *variants, replace(pilot, attendance=losses)]
    # Later pools are simulated while the earlier ones are being tested.
    pools = zip(progress(pilots), on_threads(Pilot.pool, pilots, workers=2), strict=True)

    _, pool = next(pools)
    power = Power(pilot, pool.groups, _STUDIES, effect)
    needed = power.needed([*(size for size in _SIZES if size % unit == 0 and size < most), most])
    sessions = sessions or needed or _FALLBACK_SESSIONS
    budget = expectations.budget(pilot, pool.people, sessions)
    scenarios = [_scenario(pilot, power, budget, needed, sessions)]
    curve = power.table()
    for variant, (groups, _, people) in pools:
        with suppress(NoOutcomeError):  # the main pilot had one, so the plan stands without this
            tested = Power(variant, groups, _STUDIES * variant.runs // pilot.runs, effect)
            cost = expectations.budget(variant, people, sessions)
            scenarios.append(_scenario(variant, tested, cost, tested.needed([most]), sessions))
    return Plan(
        pilot=pilot,
        learner=scenarios[0]["learner"],
        effect=effect,
        difference=power.simulated,
        needed=needed,
        most=most,
        sessions=sessions,
        estimates=expectations.likely([found.estimate for found in power.effects(sessions)]),
        power=curve[["sessions", "power"]],
        detectable=curve[["sessions", "difference"]],
        expected=expectations.expected_results(pilot, pool.groups, sessions),
        by_round=expectations.expected_rounds(pilot, pool.rounds),
        budget=budget,
        scenarios=pd.DataFrame(scenarios).astype({"sessions_needed": "Int64"}),
        warnings=[*_choice(comparison), *_trust(comparison, learner)],
    )


def _scenario(
    pilot: Pilot, power: Power, budget: pd.DataFrame, needed: int | None, sessions: int
) -> dict[str, Any]:
    return {
        "learner": _label(pilot.learner),
        "attendance": str(pilot.attendance),
        "difference": power.simulated.estimate,
        "margin": power.simulated.margin,
        "sessions_needed": needed,
        "power": power.at(sessions),
        "budget": budget["expected"].iloc[-1],
    }


def _label(spec: LearnerSpec) -> str:
    if isinstance(spec, Learner):
        return spec.label
    return spec.__name__ if isinstance(spec, type) else str(spec)


def _learners(
    agents: LearnerSpec | Sequence[LearnerSpec] | None, comparison: Comparison
) -> list[LearnerSpec]:
    """Those given; to one or none, the field's standard learner and the paper's are added."""
    specs = [agents] if isinstance(agents, LearnerSpec) else list(agents or [DEFAULT_AGENT])
    for design in comparison.designs:
        for spec in (*specs, design.agent):
            resolve_learner(spec, design)
    if len(specs) > 1:
        return specs
    others = (name for name in _USUAL_LEARNERS if name != specs[0] and _plays(name, comparison))
    return [*specs, *islice(others, 2)]


def _plays(name: str, comparison: Comparison) -> bool:
    try:
        return all(resolve_learner(name, design) for design in comparison.designs)
    except InputError:
        return False


def _checked_runs(comparison: Comparison, runs: int | None) -> int:
    rows = sum(design.participants * design.periods for design in comparison.designs)
    if runs is None:
        runs = min(max(_USUAL_DECISIONS // rows, _FEWEST_RUNS), _MOST_RUNS)
    if runs < 30:
        raise InputError(f"runs = {runs} is too few to draw studies from. Try 30 or more.")
    if runs * rows > MAX_DECISIONS:
        raise InputError(
            f"{runs:,} runs of this design make {runs * rows:,} decisions, and the limit is "
            f"{MAX_DECISIONS:,}. Give fewer --runs, or plan a smaller session."
        )
    return runs


def _check(comparison: Comparison, sessions: int | None, most: int, effect: float | None) -> None:
    unit = len(comparison.designs)
    if any(design.agent_seats == design.participants for design in comparison.designs):
        raise InputError("Every seat is an agent's, so there are no people to plan for.")
    if sessions is not None and (not 1 <= sessions <= most or sessions % unit):
        even = ", and even, since two treatments share them" * (unit - 1)
        more = " More need more --runs." * (most < min(sessions, MAX_SESSIONS))
        raise InputError(f"sessions = {sessions} should be from {unit} to {most}{even}.{more}")
    if effect is not None and not abs(effect) < 1e15:
        raise InputError(f"effect = {effect} will not do. Give a difference in the outcome's unit.")


def _choice(comparison: Comparison) -> Iterator[str]:
    if comparison.made_up:
        yield (
            "This design has one treatment, so it is compared with sessions of a second, "
            f"{comparison.treatments[1]}. Choose your own with --versus."
        )


def _trust(comparison: Comparison, spec: LearnerSpec) -> Iterator[str]:
    if resolve_learner(spec, comparison.designs[0]).label != DEFAULT_AGENT:
        yield (
            f"The people are played by {_label(spec)}, not by the calibrated {DEFAULT_AGENT}. The "
            "plan holds only as far as that learner plays like people in this design."
        )
    own, *other = map(outside_calibration, comparison.designs)
    if notes := list(dict.fromkeys(chain(own, *other))):
        subject = "This design" if own else f"The second treatment, {comparison.treatments[1]},"
        yield (
            f"{subject} lies outside what {DEFAULT_AGENT} was calibrated on, so the plan is a "
            f"guess. {' '.join(notes)}"
        )
