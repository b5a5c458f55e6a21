"""Formulas for four published studies give every payoff that their authors recorded.

The files are not ours to publish. To run these tests, name their folder in REAL_STUDIES.
"""

import os
from pathlib import Path

import pandas as pd
import pytest

from coordlab import load_design, read_decisions

FOLDER = os.environ.get("REAL_STUDIES")

pytestmark = pytest.mark.skipif(not FOLDER, reason="needs the studies' folder in REAL_STUDIES")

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


@pytest.mark.parametrize("study", STUDIES)
def test_a_formula_gives_every_recorded_payoff(study):
    path, (game, parameters_of) = Path(FOLDER, f"{study}.csv"), STUDIES[study]
    recorded = pd.read_csv(path)
    treatments = {name: {"parameters": parameters_of(name)} for name in set(recorded["treatment"])}
    design = load_design("formula", **game, **treatments[min(treatments)], treatments=treatments)
    checked, worked_out = (
        read_decisions(path, design, columns).decisions for columns in ({}, {"payoff": ""})
    )
    assert len(checked) == len(recorded)
    assert worked_out["payoff"].tolist() == pytest.approx(checked["payoff"].tolist(), abs=6e-5)
