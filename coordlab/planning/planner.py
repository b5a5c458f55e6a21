"""Makes a plan from one main pilot, and from smaller ones with other learners and attendance."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from agents import Learner
from agents.kernels import Floats
from coordlab.design import DEFAULT_AGENT, Design
from coordlab.fitting.compiling import compiling_ahead
from coordlab.fitting.trust import AgentsError, agents_error
from coordlab.loading.designs import load_design
from coordlab.loading.learners import LearnerSpec
from coordlab.planning import expectations, people, request
from coordlab.planning.attendance import Attendance
from coordlab.planning.comparison import comparison_for
from coordlab.planning.forecasts import AGENTS, Forecast, forecasts
from coordlab.planning.outcomes import Outcome
from coordlab.planning.pilot import NoOutcomeError, Pilot, Pool
from coordlab.planning.power import Power, Targets, observations, varies
from coordlab.planning.waiting import waiting
from coordlab.simulation.batches import on_threads

STUDIES = 1000
_SIZES = (*range(1, 11), 12, 15, 20, 30, 50)  # sessions of each design, always in the tables
_LARGER_SIZES = (75, 100, 150, 200, 300, 500)  # tried only until power is enough
_ROUGHER = 3  # the other scenarios get this many times fewer runs and studies
_USUAL_SESSIONS = 10
_USUAL_LOSSES = Attendance(no_shows=0.1, dropouts=0.05)

Row = dict[str, str | float | None]


@dataclass(frozen=True)
class Plan:
    """A plan of one treatment has `precision`, in place of forecasts and tables of power."""

    pilot: Pilot
    error: AgentsError
    known: dict[str, people.Known]  # by treatment
    widened: list[str]  # the treatments whose groups were given people's larger spread
    varies: bool  # whether the simulated groups differ at all; if not, power cannot be computed
    forecasts: list[Forecast]  # one for each treatment after the first
    needed: list[int | None]  # sessions for each one's target; None without one, or beyond `most`
    most: int  # the most sessions that were considered
    sessions: int  # the size of study that the other tables describe
    example: bool  # whether that size was neither asked for nor needed for a target
    observations: dict[str, float]  # the groups or units in a study of that size, by treatment
    detectable: pd.DataFrame  # the least difference that each size finds with 80% power
    precision: pd.DataFrame  # the margin of error of the mean, for each size
    curves: pd.DataFrame  # power by sessions, with a column for each forecast
    expected: pd.DataFrame
    by_round: pd.DataFrame
    budget: pd.DataFrame
    scenarios: pd.DataFrame
    arrivals: pd.DataFrame  # waits and people left over, if a rate of arrivals was given

    @property
    def learner(self) -> str:
        return _label(self.pilot)

    @property
    def is_calibrated(self) -> bool:
        """Whether the people are played by the default agent, with its shipped parameters."""
        return self.pilot.person().label == DEFAULT_AGENT

    @property
    def aimed(self) -> list[Forecast]:
        """The comparisons that have a target difference, and a power for it."""
        return [each for each in self.forecasts if each.basis and self.varies]

    @property
    def fewest(self) -> int | None:
        """The fewest sessions that can detect any possible difference."""
        enough = self.detectable.dropna()["sessions"]
        return int(enough.min()) if len(enough) else None

    @property
    def too_small(self) -> bool:
        """Whether the study that is described could not detect any possible difference."""
        own = self.detectable[self.detectable["sessions"] == self.sessions]
        return self.varies and bool(own["difference"].isna().any())

    @property
    def power(self) -> pd.DataFrame:
        """The lowest power of the comparisons in `aimed` or, if none is, of all comparisons."""
        names = [each.second for each in self.aimed] or list(self.curves.columns)
        return self.curves[names].min(axis=1).reset_index(name="power")

    @property
    def forecast(self) -> pd.DataFrame:
        table = pd.DataFrame(self.forecasts, columns=list(Forecast._fields))
        return table.assign(sessions_needed=pd.array(self.needed, "Int64"))


def plan(
    design: str | Path | Design,
    agents: LearnerSpec | Sequence[LearnerSpec] | None = None,
    *,
    outcome: str | None = None,
    window: int | None = None,
    block: int | None = None,
    costs: str | Sequence[float] | None = None,
    versus: Mapping[str, object] | None = None,
    effect: float | None = None,
    sessions: int | None = None,
    no_shows: float = 0.0,
    dropouts: float = 0.0,
    arrivals: float | None = None,
    runs: int | None = None,
    seed: int | None = None,
    progress: Callable[[list[Pilot]], Iterable[Pilot]] = iter,
) -> Plan:
    """Simulate a study many times. The first of `agents` plays the people; the rest are checks."""
    design = load_design(design, **({} if seed is None else {"seed": seed}))
    comparison = comparison_for(design, costs, versus, needs_two=effect is not None)
    learner, *others = request.learners(agents, comparison)
    pilot = Pilot(
        comparison,
        Outcome.named(outcome, window, block, comparison.designs),
        learner,
        Attendance(no_shows, dropouts, arrivals),
        seed=1 if design.seed is None else design.seed,
        runs=0,
    )
    pilot = replace(pilot, runs=request.checked_runs(pilot, runs))
    request.check(pilot, sessions, effect)
    pilots = [pilot, *_variants(pilot, others, is_sized=runs is not None)]
    rehearsals = {_label(each): each.rehearsals for each in pilots[:-1]}
    with compiling_ahead(rehearsals) as wait_for:

        def pool_of(each: Pilot) -> Pool:
            wait_for(_label(each))
            return each.pool()

        # Later pools are simulated while the earlier ones are being tested.
        ahead = 2 if all(each.compiled for each in pilots) else 1
        pools = zip(progress(pilots), on_threads(pool_of, pilots, ahead), strict=True)
        return _from_pools(pilot, pools, sessions, effect)


def _span(pilot: Pilot) -> float:
    """The widest range of the outcome in any treatment."""
    return max(high - low for low, high in map(pilot.outcome.limits, pilot.comparison.designs))


def _from_pools(
    pilot: Pilot, pools: Iterator[tuple[Pilot, Pool]], sessions: int | None, effect: float | None
) -> Plan:
    """The first of `pools` is that of `pilot`."""
    comparison = pilot.comparison
    _, pool = next(pools)
    known = people.known_figures(comparison, pilot.outcome)
    groups, widened = people.widened(pool.groups, {name: known[name].sd for name in known})
    pool, tested = pool._replace(groups=groups), observations(pilot, groups)
    studied = "" if pilot.outcome.is_own else pilot.outcome.name
    error = agents_error(pilot.person(), studied, comparison.designs, _span(pilot))
    if comparison.single:
        sizing = _describe(pilot, pool, pools, sessions)
    else:
        sizing = _compare(pilot, pool, pools, sessions, error, known, effect)
    counts = tested["treatment"].value_counts() / pilot.runs / comparison.kinds_of_session
    return Plan(
        pilot=pilot,
        error=error,
        known=known,
        widened=widened,
        varies=varies(tested[tested["treatment"].isin(comparison.treatments)]),
        forecasts=sizing.forecasts,
        needed=sizing.needed,
        most=request.most_sessions(pilot),
        sessions=sizing.sessions,
        example=not sessions and not any(sizing.needed),
        observations={name: counts[name] * sizing.sessions for name in comparison.treatments},
        detectable=expectations.by_size(pilot, pool.people, "difference", sizing.least),
        precision=expectations.by_size(pilot, pool.people, "margin", sizing.margins),
        curves=pd.DataFrame(
            list(sizing.powers.values()),
            pd.Index(list(sizing.powers), name="sessions"),
            comparison.treatments[1:],
        ),
        expected=expectations.expected_results(pilot, groups, sizing.sessions, known),
        by_round=expectations.expected_rounds(pilot, pool.rounds),
        budget=expectations.budget(pilot, pool.people, sizing.sessions),
        scenarios=pd.DataFrame(sizing.scenarios).astype({"sessions_needed": "Int64"}),
        arrivals=waiting(pilot),
    )


@dataclass(frozen=True)
class _Sizing:
    """The size of study that is chosen, and figures by the number of sessions."""

    sessions: int
    scenarios: list[Row]
    forecasts: list[Forecast] = field(default_factory=list)
    needed: list[int | None] = field(default_factory=list)
    least: dict[int, float] = field(default_factory=dict)
    powers: dict[int, Floats] = field(default_factory=dict)
    margins: dict[int, float] = field(default_factory=dict)


def _describe(
    pilot: Pilot, pool: Pool, variants: Iterable[tuple[Pilot, Pool]], sessions: int | None
) -> _Sizing:
    sessions, scenarios = sessions or _USUAL_SESSIONS, []
    for each, its_pool in [(pilot, pool), *variants]:
        with suppress(NoOutcomeError):  # the main pilot had an outcome, so the plan stands
            scenarios.append(_scenario(each, its_pool, sessions, pilot.comparison.treatments[0]))
    units = observations(pilot, pool.groups)
    sizes = {sessions, *_sizes(pilot, _SIZES)}
    margins = {size: expectations.margin_of_mean(pilot, units, size) for size in sizes}
    return _Sizing(sessions, scenarios, margins=margins)


def _compare(
    pilot: Pilot,
    pool: Pool,
    variants: Iterable[tuple[Pilot, Pool]],
    sessions: int | None,
    error: AgentsError,
    known: Mapping[str, people.Known],
    effect: float | None,
) -> _Sizing:
    power, most = Power(pilot, pool.groups, STUDIES), request.most_sessions(pilot)
    expected = forecasts(pilot, power.simulated, error, known, effect)
    targets = tuple(each.target for each in expected)
    for size in _sizes(pilot, _SIZES):
        power.at(size, targets)
    needed = _needed(power, targets, [*_sizes(pilot, _LARGER_SIZES), most])
    sessions = sessions or max(filter(None, needed), default=0) or _example(pilot, power, targets)

    scenarios = list(_tested_scenarios(pilot, pool, power, targets, needed, sessions))
    # A learner whose groups hardly vary would make the study look easy.
    by_treatment = pool.groups.groupby("treatment")["mean"].std()
    spreads = {name: by_treatment[name] for name in pilot.comparison.treatments}
    for variant, its_pool in variants:
        # A target that comes from one learner's own difference does not apply to another learner.
        borrowed = (each.basis == AGENTS and variant.learner != pilot.learner for each in expected)
        its_targets = tuple(None if b else t for b, t in zip(borrowed, targets, strict=True))
        with suppress(NoOutcomeError):  # the main pilot had an outcome, so the plan stands
            its_groups, _ = people.widened(its_pool.groups, spreads)
            tested = Power(variant, its_groups, STUDIES // _ROUGHER)
            sizes = sorted({sessions, min(2 * sessions, most), most})
            its_needed = _needed(tested, its_targets, sizes)
            scenarios += _tested_scenarios(
                variant, its_pool, tested, its_targets, its_needed, sessions
            )
    least = {size: power.detectable(size, targets) for size in power.sizes}
    powers = {size: power.at(size, targets) for size in power.sizes}
    return _Sizing(sessions, scenarios, expected, needed, least, powers)


def _sizes(pilot: Pilot, of_each_design: Iterable[int]) -> list[int]:
    sizes = (size * pilot.comparison.kinds_of_session for size in of_each_design)
    return [size for size in sizes if size <= request.most_sessions(pilot)]


def _example(pilot: Pilot, power: Power, targets: Targets) -> int:
    """About the usual number of sessions, or as many more as it takes to detect anything."""
    sizes = [size for size in _sizes(pilot, _SIZES) if size >= _USUAL_SESSIONS]
    return next((size for size in sizes if power.detectable(size, targets) >= 0), sizes[0])


def _variants(pilot: Pilot, learners: list[LearnerSpec], is_sized: bool) -> list[Pilot]:
    """The other learners, and last the other attendance. `is_sized` if the user gave the runs."""
    others = [replace(pilot, learner=learner) for learner in learners]
    if not is_sized:  # a slow learner gets fewer runs
        others = [replace(one, runs=min(pilot.runs, request.usual_runs(one))) for one in others]
    given = pilot.attendance
    other = Attendance() if given.no_shows or given.dropouts else _USUAL_LOSSES
    losses = replace(pilot, attendance=replace(other, arrivals=given.arrivals))
    return [replace(each, runs=math.ceil(each.runs / _ROUGHER)) for each in (*others, losses)]


def _needed(power: Power, targets: Targets, sizes: list[int]) -> list[int | None]:
    return [
        power.needed(targets, which, sizes) if target is not None and power.varies else None
        for which, target in enumerate(targets)
    ]


def _scenario(pilot: Pilot, pool: Pool, sessions: int, treatment: str) -> Row:
    """A row of scenarios.csv, without the figures that need a comparison."""
    tested = observations(pilot, pool.groups)
    return {
        "learner": _label(pilot),
        "attendance": str(pilot.attendance),
        **dict.fromkeys(("difference", "margin", "sessions_needed", "power"), math.nan),
        "budget": expectations.expected_cost(pilot, pool.people, sessions),
        "treatment": treatment,
        "detectable": math.nan,
        "mean": tested["mean"][tested["treatment"] == treatment].mean(),
    }


def _tested_scenarios(
    pilot: Pilot,
    pool: Pool,
    power: Power,
    targets: Targets,
    needed: list[int | None],
    sessions: int,
) -> Iterator[Row]:
    powers = power.at(sessions, targets)
    for which, treatment in enumerate(pilot.comparison.treatments[1:]):
        yield _scenario(pilot, pool, sessions, treatment) | {
            "difference": power.simulated[which].estimate,
            "margin": power.simulated[which].margin,
            "sessions_needed": needed[which],
            "power": powers[which] if targets[which] is not None and power.varies else math.nan,
            "detectable": power.detectable(sessions, targets),
        }


def _label(pilot: Pilot) -> str:
    spec = pilot.learner
    if isinstance(spec, Learner) or not spec:
        return pilot.person().label
    return spec.__name__ if isinstance(spec, type) else str(spec)
