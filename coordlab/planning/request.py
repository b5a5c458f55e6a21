"""Checks what a user asks of a plan, and fills in the learners and the number of runs."""

import math
from collections.abc import Sequence
from itertools import islice

from agents.language_model import LanguageModel
from coordlab.errors import InputError
from coordlab.fitting.workload import microseconds_for_a_row
from coordlab.loading.learners import LearnerSpec, kinds_in, resolve_learner
from coordlab.planning.comparison import Comparison
from coordlab.planning.pilot import Pilot

MAX_SESSIONS = 1000
MAX_DECISIONS = 100_000_000
_USUAL_DECISIONS = 4_500_000
FEWEST_RUNS, _USUAL_FEWEST_RUNS, _MOST_RUNS = 30, 200, 10_000
# Of the learners' play, on one core. Up to the second is spent to reach the usual fewest runs.
_USUAL_SECONDS, _MOST_SECONDS = 4, 20
_USUAL_LEARNERS = ("humanlike", "ewa", "hmm_em_max", "pattern", "fictitious", "evolutionary")


def learners(
    agents: LearnerSpec | Sequence[LearnerSpec] | None, comparison: Comparison
) -> list[LearnerSpec]:
    """The learners that were given. If fewer than two were, usual ones are added to make three."""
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


def usual_runs(pilot: Pilot) -> int:
    """As many runs as the learners play in a few seconds, within limits."""
    designs = pilot.comparison.designs
    by_count = _USUAL_DECISIONS // (1 if pilot.compiled else 10) // _rows(pilot)
    seconds = 1e-6 * sum(
        pilot.rows(side) * microseconds_for_a_row(pilot.person(side), one)
        for side, one in enumerate(designs)
    )
    fewest = min(max(_MOST_SECONDS / seconds, FEWEST_RUNS), _USUAL_FEWEST_RUNS)
    return int(min(max(min(by_count, _USUAL_SECONDS / seconds), fewest), _MOST_RUNS))


def _rows(pilot: Pilot) -> int:
    return sum(map(pilot.rows, range(len(pilot.comparison.designs))))


def checked_runs(pilot: Pilot, runs: int | None) -> int:
    rows, runs = _rows(pilot), usual_runs(pilot) if runs is None else runs
    if runs < FEWEST_RUNS:
        raise InputError(
            f"runs = {runs} is too few to draw studies from. Try {FEWEST_RUNS} or more."
        )
    if runs * rows > MAX_DECISIONS:
        raise InputError(
            f"{runs:,} runs of this design make {runs * rows:,} decisions, and the limit is "
            f"{MAX_DECISIONS:,}. Give fewer --runs, or plan a smaller session."
        )
    return runs


def most_sessions(pilot: Pilot) -> int:
    """The largest study to consider. A larger one would repeat the pool's chance differences."""
    kinds = pilot.comparison.kinds_of_session
    return min(max(pilot.runs // 10, 10), MAX_SESSIONS // kinds) * kinds


def check(pilot: Pilot, sessions: int | None, effect: float | None) -> None:
    designs, most = pilot.comparison.designs, most_sessions(pilot)
    count = pilot.comparison.kinds_of_session
    if any(design.agent_seats == design.participants for design in designs):
        raise InputError("Every seat is an agent's, so there are no people to plan for.")
    if sessions is not None and (not 1 <= sessions <= most or sessions % count):
        shared = f", and divide evenly among the {count} treatments" if count > 1 else ""
        more = " A larger study needs more --runs." if most < sessions <= MAX_SESSIONS else ""
        raise InputError(f"sessions = {sessions} should be from {count} to {most}{shared}.{more}")
    if effect is not None and not math.isfinite(effect):
        raise InputError(f"effect = {effect} is not possible. Give a number, such as 0.5.")
    for low, high in pilot.possible_differences:
        if effect is not None and not low <= effect <= high:
            raise InputError(
                f"effect = {effect:g} is not possible: a difference in {pilot.outcome.name} lies "
                f"between {low:g} and {high:g}. Give it in the outcome's own unit, such as 0.1 for "
                "ten percentage points of a share."
            )
