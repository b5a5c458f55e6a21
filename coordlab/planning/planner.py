"""A plan: one pilot looked at closely, and a few more that show what the answer rests on."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from agents import Learner
from agents.language_model import LanguageModel
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.fitting.trust import AgentsError, agents_error
from coordlab.loading.designs import load_design
from coordlab.loading.learners import LearnerSpec, kinds_in, resolve_learner
from coordlab.planning import expectations, people
from coordlab.planning.attendance import Attendance
from coordlab.planning.comparison import Comparison, comparison_for
from coordlab.planning.forecasts import AGENTS, Forecast, forecasts
from coordlab.planning.outcomes import Outcome
from coordlab.planning.pilot import NoOutcomeError, Pilot, Pool
from coordlab.planning.power import Power, Targets
from coordlab.simulation.batches import on_threads

MAX_SESSIONS = 1000
MAX_DECISIONS = 100_000_000
STUDIES = 1000
_USUAL_DECISIONS = 4_500_000
_FEWEST_RUNS, _MOST_RUNS = 200, 10_000
_SIZES = (*range(1, 11), 12, 15, 20, 30, 50)  # sessions of each design, always in the tables
_LARGER_SIZES = (75, 100, 150, 200, 300, 500)  # tried only until power is enough
_ROUGHER = 3  # the other scenarios get this many times fewer runs and studies
_USUAL_SESSIONS = 10
_USUAL_LEARNERS = ("humanlike", "ewa", "hmm_em_max", "pattern", "fictitious", "evolutionary")
_USUAL_LOSSES = Attendance(no_shows=0.1, dropouts=0.05)


@dataclass(frozen=True)
class Plan:
    pilot: Pilot
    error: AgentsError
    known: dict[str, people.Known]  # by treatment
    widened: list[str]  # the treatments whose groups were given people's larger spread
    varies: bool  # whether the simulated groups differ at all, without which no power is known
    forecasts: list[Forecast]  # one for each treatment after the first
    needed: list[int | None]  # sessions for each one's target; None without, or beyond `most`
    most: int
    sessions: int  # the size of study that the rest is for
    example: bool  # whether that size is neither asked for nor needed
    observations: dict[str, float]  # the groups or units that it has, by treatment
    detectable: pd.DataFrame  # the least difference that each size finds with 80% power
    curves: pd.DataFrame  # power by sessions, with a column for each forecast
    expected: pd.DataFrame
    by_round: pd.DataFrame
    budget: pd.DataFrame
    scenarios: pd.DataFrame

    @property
    def learner(self) -> str:
        return _label(self.pilot)

    @property
    def aimed(self) -> list[Forecast]:
        """Those with a difference whose power can be told."""
        return [each for each in self.forecasts if each.basis and self.varies]

    @property
    def power(self) -> pd.DataFrame:
        """The least over the comparisons with a target, or else for the agents' own differences."""
        names = [each.second for each in self.aimed] or list(self.curves.columns)
        return self.curves[names].min(axis=1).reset_index(name="power")

    @property
    def forecast(self) -> pd.DataFrame:
        return pd.DataFrame(self.forecasts).assign(sessions_needed=pd.array(self.needed, "Int64"))


def plan(
    design: str | Path | Design,
    agents: LearnerSpec | Sequence[LearnerSpec] | None = None,
    *,
    outcome: str | None = None,
    window: int | None = None,
    block: int | None = None,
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
        Outcome.named(outcome, window, block, comparison.designs),
        learner,
        Attendance(no_shows, dropouts),
        seed=1 if design.seed is None else design.seed,
        runs=0,
    )
    pilot = replace(pilot, runs=_checked_runs(pilot, runs))
    designs = len(comparison.designs)
    # A study that drew on much of the pool would magnify the pool's own chance differences.
    most = min(max(pilot.runs // 10, 10), MAX_SESSIONS // designs) * designs
    _check(comparison, sessions, most, effect)
    pilots = [pilot, *_variants(pilot, others)]
    # Later pools are simulated while the earlier ones are being tested.
    ahead = 2 if all(each.compiled for each in pilots) else 1
    pools = zip(progress(pilots), on_threads(Pilot.pool, pilots, ahead), strict=True)

    _, pool = next(pools)
    known = people.known_figures(comparison, pilot.outcome)
    groups, widened = people.widened(pool.groups, {name: known[name].sd for name in known})
    power = Power(pilot, groups, STUDIES)
    error = agents_error(pilot.person(), pilot.outcome.name, comparison.designs)
    expected = forecasts(comparison, power.simulated, error, known, effect)
    targets = tuple(each.target for each in expected)
    sizes = [size * designs for size in _SIZES if size * designs <= most]
    for size in sizes:
        power.at(size, targets)
    needed = _needed(
        power, targets, [*(s * designs for s in _LARGER_SIZES if s * designs < most), most]
    )
    example = not sessions and not any(needed)
    sessions = sessions or max(
        filter(None, needed), default=-(-_USUAL_SESSIONS // designs) * designs
    )

    scenarios = list(_scenario(pilot, pool, power, targets, needed, sessions))
    curves = pd.DataFrame(
        [power.at(size, targets) for size in power.sizes],
        pd.Index(power.sizes, name="sessions"),
        comparison.treatments[1:],
    )
    # A learner whose groups hardly vary would make the study look easy.
    by_treatment = groups.groupby("treatment")["mean"].std()
    spreads = {name: by_treatment[name] for name in comparison.treatments}
    for variant, its_pool in pools:
        # What one learner's difference and error call for says nothing of another's.
        borrowed = (each.basis == AGENTS and variant.learner != learner for each in expected)
        its_targets = tuple(None if b else t for b, t in zip(borrowed, targets, strict=True))
        with suppress(NoOutcomeError):  # the main pilot had one, so the plan stands without this
            its_groups, _ = people.widened(its_pool.groups, spreads)
            tested = Power(variant, its_groups, STUDIES // _ROUGHER)
            its_needed = _needed(
                tested, its_targets, sorted({sessions, min(2 * sessions, most), most})
            )
            scenarios += _scenario(variant, its_pool, tested, its_targets, its_needed, sessions)
    counts = power.mean_counts * sessions / designs
    return Plan(
        pilot, error, known, widened, power.varies, expected, needed, most, sessions, example,
        observations=dict(zip(comparison.treatments, counts, strict=True)),
        detectable=expectations.detectable(pilot, pool.people, power),
        curves=curves,
        expected=expectations.expected_results(pilot, groups, sessions, known),
        by_round=expectations.expected_rounds(pilot, pool.rounds),
        budget=expectations.budget(pilot, pool.people, sessions),
        scenarios=pd.DataFrame(scenarios).astype({"sessions_needed": "Int64"}),
    )  # fmt: skip


def _variants(pilot: Pilot, learners: list[LearnerSpec]) -> list[Pilot]:
    rough = replace(pilot, runs=math.ceil(pilot.runs / _ROUGHER))
    losses = _USUAL_LOSSES if pilot.attendance == Attendance() else Attendance()
    others = [replace(rough, learner=learner) for learner in learners]
    return [*others, replace(rough, attendance=losses)]


def _needed(power: Power, targets: Targets, sizes: list[int]) -> list[int | None]:
    return [
        power.needed(targets, which, sizes) if target is not None and power.varies else None
        for which, target in enumerate(targets)
    ]


def _scenario(
    pilot: Pilot,
    pool: Pool,
    power: Power,
    targets: Targets,
    needed: list[int | None],
    sessions: int,
) -> Iterator[dict[str, Any]]:
    budget = expectations.budget(pilot, pool.people, sessions)["expected"].iloc[-1]
    powers, detectable = power.at(sessions, targets), power.detectable(sessions)
    for which, treatment in enumerate(pilot.comparison.treatments[1:]):
        yield {
            "learner": _label(pilot),
            "attendance": str(pilot.attendance),
            "difference": power.simulated[which].estimate,
            "margin": power.simulated[which].margin,
            "sessions_needed": needed[which],
            "power": powers[which] if targets[which] is not None and power.varies else math.nan,
            "budget": budget,
            "treatment": treatment,
            "detectable": detectable,
        }


def _label(pilot: Pilot) -> str:
    spec = pilot.learner
    if isinstance(spec, Learner) or not spec:
        return pilot.person().label
    return spec.__name__ if isinstance(spec, type) else str(spec)


def _learners(
    agents: LearnerSpec | Sequence[LearnerSpec] | None, comparison: Comparison
) -> list[LearnerSpec]:
    """Those given. One or none is made up to three from the usual ones that can play."""
    specs = [agents] if isinstance(agents, LearnerSpec) else list(agents or [])
    for design in comparison.designs:
        for spec in (*specs, *kinds_in(design.agent)):
            if isinstance(resolve_learner(spec, design), LanguageModel):
                raise InputError(
                    "A plan plays thousands of sessions, which is too many for a language model. "
                    "Name another learner, as in --agent humanlike or --set agent=humanlike."
                )
    if len(specs) > 1:
        return specs
    others = (name for name in _USUAL_LEARNERS if name not in specs and _plays(name, comparison))
    return [*specs, *islice(others, 3 - len(specs))]


def _plays(name: str, comparison: Comparison) -> bool:
    try:
        return all(resolve_learner(name, design) for design in comparison.designs)
    except InputError:
        return False


def _checked_runs(pilot: Pilot, runs: int | None) -> int:
    rows = sum(design.participants * design.periods for design in pilot.comparison.designs)
    if runs is None:
        usual = _USUAL_DECISIONS if pilot.compiled else _USUAL_DECISIONS // 10
        runs = min(max(usual // rows, _FEWEST_RUNS), _MOST_RUNS)
    if runs < 30:
        raise InputError(f"runs = {runs} is too few to draw studies from. Try 30 or more.")
    if runs * rows > MAX_DECISIONS:
        raise InputError(
            f"{runs:,} runs of this design make {runs * rows:,} decisions, and the limit is "
            f"{MAX_DECISIONS:,}. Give fewer --runs, or plan a smaller session."
        )
    return runs


def _check(comparison: Comparison, sessions: int | None, most: int, effect: float | None) -> None:
    count = len(comparison.designs)
    if any(design.agent_seats == design.participants for design in comparison.designs):
        raise InputError("Every seat is an agent's, so there are no people to plan for.")
    if sessions is not None and (not 1 <= sessions <= most or sessions % count):
        shared = f", and divide evenly among the {count} treatments" if count > 1 else ""
        more = " More need more --runs." if most < sessions <= MAX_SESSIONS else ""
        raise InputError(f"sessions = {sessions} should be from {count} to {most}{shared}.{more}")
    if effect is not None and not abs(effect) < 1e15:
        raise InputError(f"effect = {effect} will not do. Give a difference in the outcome's unit.")
