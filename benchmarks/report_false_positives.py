"""How often each test finds an effect of cost where there is none.

    python benchmarks/report_false_positives.py [SESSIONS]

`humanlike` agents play the laboratory design, with its costs of 500 and 900 replaced by two that
differ only in the seventh decimal. The other costs stay, so players carry real differences in
experience from block to block. The sessions (9,000 by default) are cut into studies of each size,
and each study compares the two equal costs.
"""

import sys

import numpy as np
import pandas as pd

import coordlab
from coordlab.analysis import cost_effect
from coordlab.analysis.hypotheses import LEVEL, Outcomes
from coordlab.analysis.significance import paper_test

TWINS = (500, 500.0000001)
STUDY_SIZES = (1, 3, 6, 12)
SESSIONS_AT_ONCE = 1000
GROUPS_IN_A_SESSION = 5 * len(TWINS)


def twin_outcomes(seed: int) -> Outcomes:
    decisions = coordlab.simulate(
        "min_effort", "humanlike", runs=SESSIONS_AT_ONCE, seed=seed, costs=(50, *TWINS, 950, 990)
    )
    twins = decisions[decisions["cost"].isin(TWINS)]
    numbers = twins["session"] + seed * SESSIONS_AT_ONCE
    return Outcomes.of(twins.assign(session=numbers, payoff=twins["payoff"].round()))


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


def main(sessions: int) -> None:
    batches = [twin_outcomes(seed) for seed in range(-(-sessions // SESSIONS_AT_ONCE))]
    print("Per cent of studies rejected at 5%: preferred test (paper's test)")
    print("| Sessions in a study |", *(f"{size} |" for size in STUDY_SIZES))
    print("| Studies |", *(f"{sessions // size:,} |" for size in STUDY_SIZES))
    for name, tables in zip(Outcomes._fields, zip(*batches, strict=True), strict=True):
        groups, cells = pd.concat(tables).to_records(index=False), []
        for size in STUDY_SIZES:
            count = sessions // size
            studies = np.split(groups[: count * size * GROUPS_IN_A_SESSION], count)
            rates = 100 * np.mean([rejections(study) for study in studies], axis=0)
            cells.append("{:.1f} ({:.0f}) |".format(*rates))
        print(f"| {name} |", *cells, flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 9000)
