"""How often the regressions find a difference at 5% between two copies of one treatment.

python -m benchmarks.regression_false_positives [STUDIES]
"""

import sys

import numpy as np
import pandas as pd

from coordlab import load_design, simulate
from coordlab.analysis.regressions import LOGIT, ORDERED_PROBIT, Regressions, Sample

UNITS, GROUPS, WINDOW = (4, 8, 30), 5000, 5
CASES = {
    "effort in groups of 4": (load_design("van_huyck", group_size=4), ORDERED_PROBIT),
    "volunteering in groups of 6": (load_design("volunteer", participants=6), LOGIT),
}


def false_positives(groups: np.ndarray, units: int, link: str, studies: int) -> pd.Series:
    """`groups` holds the actions at [group, round, seat]. Each study draws its units from them."""
    generator, found = np.random.default_rng(units), []
    unit, round_, _ = np.indices((2 * units, *groups.shape[1:])).reshape(3, -1)
    treatment = pd.Categorical.from_codes(unit // units, pd.Index(["first", "second"]))
    no_covariates = pd.DataFrame(index=range(len(unit)))
    for _ in range(studies):
        actions = generator.choice(groups, 2 * units, replace=False).ravel()
        sample = Sample(actions, treatment, no_covariates, round_, unit, unit)
        found.append(Regressions("action", sample, link).table.query("term == 'second'"))
    table = pd.concat(found)
    return (table["p"] < 0.05).groupby(table["model"], sort=False).mean()


def main(studies: int = 2000) -> None:
    for name, (design, link) in CASES.items():
        decisions = simulate(design, runs=GROUPS, seed=1)
        late = decisions[decisions["round"] > design.rounds - WINDOW]
        groups = late["action"].to_numpy(float).reshape(GROUPS, WINDOW, design.group_size)
        rates = {units: false_positives(groups, units, link, studies) for units in UNITS}
        print(f"Per cent of {studies:,} studies of {name}, by the units in a treatment")
        print((100 * pd.DataFrame(rates)).round(1).to_string(), end="\n\n", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
