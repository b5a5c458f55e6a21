"""Checks that formulas for four published studies give every payoff that their authors recorded.

The files are not ours to publish. Each is a decisions table, named after its key in STUDIES.

Usage: python benchmarks/real_payoffs.py FOLDER
"""

import sys
from pathlib import Path

import pandas as pd

from coordlab import load_design, read_decisions

ROUNDING = 6e-5  # the files keep four decimals

COMPLEMENTS = [-28, 5.474, 0.01, -0.278, 0.0055, 0.165]
SUBSTITUTES = [-28, 2.968563107, 2.515436893, -0.08175753355, 0.02278268836, -0.04852515481]

# For each file: the game, and the parameters that go with a treatment's name.
STUDIES = {
    "andrade_goldstone_2024_el_farol": (
        {
            "actions": {"Enter": 1, "Out": 2},
            "payoff": "(own == 1) * (1 if sum(x == 1 for x in group) <= capacity else -1)",
        },
        lambda name: {"capacity": int(name.partition("capacity")[2])},
    ),
    "brandts_cooper_2025": (
        {
            "actions": [1, 2, 3, 4, 5],
            "payoff": "54 - 14 * abs(own - other) - 7 * abs(own - best[seat]) "
            "- k * abs(own - state)",
            "draws": {"state": {"value": "pick(1, 2, 3, 4, 5)"}},
        },
        lambda name: {"best": [5, 1], "k": 6 if "high_state_loss" in name else 4},
    ),
    "hanaki_ozkes": (
        {
            "lowest": -1,  # one recorded action lies below the game's range
            "highest": 28,
            "step": 0.1,
            "payoff": "c[1] + (c[2] + c[4] * own + c[6] * other) * own "
            "+ (c[3] + c[5] * other) * other",
        },
        lambda name: {"c": COMPLEMENTS if name.startswith("complements") else SUBSTITUTES},
    ),
    "engelhardt_beauty_contest": (
        {
            "lowest": 0,
            "highest": 100,
            "payoff": "abs(own - p * mean(group)) <= min(abs(x - p * mean(group)) for x in group)",
        },
        lambda name: {"p": 2 / 3},
    ),
}


def check(path: Path) -> bool:
    game, parameters_of = STUDIES[path.stem]
    recorded = pd.read_csv(path)
    treatments = {name: {"parameters": parameters_of(name)} for name in set(recorded["treatment"])}
    design = load_design("formula", **game, **treatments[min(treatments)], treatments=treatments)
    checked, worked_out = (
        read_decisions(path, design, columns).decisions for columns in ({}, {"payoff": ""})
    )
    agreeing = ((worked_out["payoff"] - checked["payoff"]).abs() <= ROUNDING).sum()
    print(f"{path.stem}: {agreeing:,} of {len(recorded):,} payoffs agree")
    return agreeing == len(recorded)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    verdicts = [check(Path(sys.argv[1], f"{study}.csv")) for study in STUDIES]
    sys.exit(not all(verdicts))
