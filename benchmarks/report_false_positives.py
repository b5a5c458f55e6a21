"""How often each test finds a difference where there is none. Earlier forms of `humanlike` play."""

import numpy as np
import pandas as pd
from cyclopts import App

import coordlab
from agents.earlier_forms import form_for
from coordlab.analysis import cost_effect, many_studies
from coordlab.analysis.hypotheses import paper_outcomes
from coordlab.analysis.outcomes import group_outcomes
from coordlab.analysis.scope import Scope
from coordlab.analysis.significance import LEVEL, clustered, paper_test, rank_sum
from coordlab.analysis.within_sessions import aligned_rank

UNITS = (4, 8, 30)
# A preset, its changes, and an outcome. The last two have many ties.
CASES = [
    ("van_huyck", {"group_size": 4}, "late_effort"),
    ("van_huyck", {"group_size": 4}, "late_minimum"),
    ("battle_of_sexes", {}, "coordination"),
]
DEALT_SESSIONS = (2, 4, 8, 30)
LAYOUTS = {"1 and 1": (1, 1), "4 and 4": (4, 4), "3 and 1, by turns": (3, 1)}  # units in a session
TWINS = (500, 500.0000001)
STUDY_SIZES = (1, 3, 6, 12)
SESSIONS_AT_ONCE = 1000
GROUPS_IN_A_SESSION = 5 * len(TWINS)


app = App(name="python -m benchmarks.report_false_positives", help=__doc__)


@app.command
def treatments(studies: int = 4000) -> None:
    """Fixed groups of one design are dealt to two treatments. No group is in two studies."""
    print("Per cent of studies rejected at 5%: rank-sum test (clustered regression)")
    print("| Units in a treatment |", *(f"{size} |" for size in UNITS))
    for preset, changes, outcome in CASES:
        design = coordlab.load_design(preset, **changes)
        runs = -(-2 * max(UNITS) * studies // design.groups)
        decisions = coordlab.simulate(design, form_for(design.rules), runs=runs, seed=1)
        scope = Scope.of([design])
        groups = group_outcomes(scope.rounds(decisions, design), scope.measure(design, outcome))
        means, cells = groups["mean"].to_numpy(), []
        for size in UNITS:
            dealt, units = means[: 2 * size * studies].reshape(studies, -1), np.arange(2 * size)
            by_rank = [rank_sum(study[:size], study[size:]) for study in dealt]
            by_regression = [clustered(study, units >= size, units).p for study in dealt]
            rates = 100 * np.mean(np.array([by_rank, by_regression]) < LEVEL, axis=1)
            cells.append("{:.1f} ({:.1f}) |".format(*rates))
        print(f"| {outcome} |", *cells, flush=True)


@app.command
def dealt(studies: int = 4000) -> None:
    """Two copies of a treatment share their sessions, and each session adds an effect of its own.

    That effect is normal, and twice as wide as the groups' own spread. In the lopsided study, the
    sessions have three units of one treatment and one of the other, by turns.
    """
    design = coordlab.load_design("van_huyck", group_size=4, participants=4)
    decisions = coordlab.simulate(design, form_for(design.rules), runs=20_000, seed=1)
    scope, generator = Scope.of([design]), np.random.default_rng(1)
    groups = group_outcomes(scope.rounds(decisions, design), scope.measure(design, "late_effort"))
    means = groups["mean"].to_numpy()
    print("Per cent of studies rejected at 5%: aligned-rank test (rank-sum test over all sessions)")
    print("| Sessions |", *(f"{size} |" for size in DEALT_SESSIONS))
    for name, (one, other) in LAYOUTS.items():
        cells = []
        for sessions in DEALT_SESSIONS:
            arms = generator.choice(means, (2, studies, sessions, one))
            arms += generator.normal(0, 2 * means.std(), (studies, sessions, 1))
            arms[0, :, ::2, other:] = arms[1, :, 1::2, other:] = np.nan
            pooled = many_studies.rank_sum(*arms.reshape(2, studies, -1), resamples=2000)
            rates = 100 * np.mean(np.array([aligned_rank(*arms), pooled]) < LEVEL, axis=1)
            cells.append("{:.1f} ({:.1f}) |".format(*rates))
        print(f"| {name} |", *cells, flush=True)


def twin_outcomes(seed: int) -> dict[str, pd.DataFrame]:
    decisions = coordlab.simulate(
        "min_effort",
        "humanlike_effort",
        runs=SESSIONS_AT_ONCE,
        seed=seed,
        costs=(50, *TWINS, 950, 990),
    )
    twins = decisions[decisions["cost"].isin(TWINS)]
    numbers = twins["session"] + seed * SESSIONS_AT_ONCE
    outcomes = paper_outcomes(twins.assign(session=numbers, payoff=twins["payoff"].round()))
    return {name: outcome.groups for name, outcome in outcomes.items()}


def rejections(study: np.recarray) -> tuple[bool, bool]:
    """The preferred test, two-sided, and the paper's, one-sided in a direction fixed beforehand."""
    dearer = study.cost == TWINS[1]
    summary = []
    for groups in (study[~dearer], study[dearer]):
        mean, rows = groups["mean"].mean(), groups.n.sum()
        squares = ((groups.n - 1) * groups.variance + groups.n * (groups["mean"] - mean) ** 2).sum()
        summary += [mean, np.sqrt(squares / (rows - 1) / rows)]
    t, p = paper_test(*summary, df=study.n.sum() - 2)
    preferred = cost_effect(study["mean"], dearer, study.session, study.block)
    return preferred.p < LEVEL, t > 0 and p < LEVEL


@app.command
def costs(sessions: int = 9000) -> None:
    """The paper's design, with two costs that differ only in the seventh decimal.

    They replace 500 and 900. The other costs stay, so players carry real differences in experience
    from block to block.
    """
    batches = [twin_outcomes(seed) for seed in range(-(-sessions // SESSIONS_AT_ONCE))]
    print("Per cent of studies rejected at 5%: preferred test (paper's test)")
    print("| Sessions in a study |", *(f"{size} |" for size in STUDY_SIZES))
    print("| Studies |", *(f"{sessions // size:,} |" for size in STUDY_SIZES))
    for name in batches[0]:
        groups, cells = pd.concat(batch[name] for batch in batches).to_records(index=False), []
        for size in STUDY_SIZES:
            count = sessions // size
            studies = np.split(groups[: count * size * GROUPS_IN_A_SESSION], count)
            rates = 100 * np.mean([rejections(study) for study in studies], axis=0)
            cells.append("{:.1f} ({:.0f}) |".format(*rates))
        print(f"| {name} |", *cells, flush=True)


if __name__ == "__main__":
    app()
