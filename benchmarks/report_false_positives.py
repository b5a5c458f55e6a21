"""How often each test finds an effect of cost where there is none.

    python benchmarks/report_false_positives.py [STUDIES]

The laboratory design is played with its costs of 500 and 900 replaced by two that differ only in
the seventh decimal. The other costs stay, so players carry real differences in experience from
block to block. Each study compares the two equal costs.
"""

import sys

import numpy as np
import pandas as pd

import coordlab
from coordlab.analysis import agreement, cost_effect, late_effort, mean_payoff, rounds_to_converge
from coordlab.analysis.significance import paper_test

TWINS = (500, 500.0000001)
SESSIONS = (1, 2, 3, 6, 12)
SESSIONS_AT_ONCE = 1200
OUTCOMES = {
    "late effort": late_effort,
    "payoff, 4 rounds": lambda decisions: mean_payoff(decisions, 4),
    "payoff, block": mean_payoff,
    "rounds to converge": rounds_to_converge,
    "agreement": agreement,
}


def twin_groups(learner: str, sessions: int) -> dict[str, pd.DataFrame]:
    parts: dict[str, list[pd.DataFrame]] = {name: [] for name in OUTCOMES}
    for seed in range(-(-sessions // SESSIONS_AT_ONCE)):
        decisions = coordlab.simulate(
            "min_effort", learner, runs=SESSIONS_AT_ONCE, seed=seed, costs=(50, *TWINS, 950, 990)
        )
        twins = decisions[decisions["cost"].isin(TWINS)]
        twins = twins.assign(
            session=twins["session"] + seed * SESSIONS_AT_ONCE, payoff=twins["payoff"].round()
        )
        for name, outcome in OUTCOMES.items():
            parts[name].append(outcome(twins))
    return {name: pd.concat(tables) for name, tables in parts.items()}


def rejections(study: np.recarray) -> tuple[bool, bool]:
    """The preferred test, two-sided, and the paper's, one-sided in a direction fixed beforehand."""
    dearer = study.cost == TWINS[1]
    summary = []
    for groups in (study[~dearer], study[dearer]):
        mean, rows = groups["mean"].mean(), groups.n.sum()
        squares = ((groups.n - 1) * groups.variance + groups.n * (groups["mean"] - mean) ** 2).sum()
        summary += [mean, np.sqrt(squares / (rows - 1) / rows)]
    t, p = paper_test(*summary, df=study.n.sum() - 2)
    return cost_effect(
        study["mean"], dearer, study.session, study.block
    ).p < 0.05, t > 0 and p < 0.05


def main(studies: int) -> None:
    print(f"Per cent of {studies} studies rejected at 5%: preferred test (paper's test)")
    print("| Learner | Outcome |", " | ".join(f"{count} sessions" for count in SESSIONS), "|")
    for learner in ("humanlike", "fictitious"):
        for name, table in twin_groups(learner, studies * max(SESSIONS)).items():
            groups, cells = table.to_records(index=False), []
            for count in SESSIONS:
                size = count * 5 * len(TWINS)
                found = [rejections(groups[n * size : (n + 1) * size]) for n in range(studies)]
                cells.append("{:.1f} ({:.0f})".format(*100 * np.mean(found, axis=0)))
            print(f"| `{learner}` | {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
