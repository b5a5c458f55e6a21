"""Myung and Romero's laboratory results (2010, Tables 2, 3 and 5 to 8).

Each t is signed as a change from one cost to the next higher one.
"""

import pandas as pd

COSTS = (50.0, 500.0, 900.0, 950.0, 990.0)


def _means(mean: tuple[float, ...], se: tuple[float, ...]) -> pd.DataFrame:
    return pd.DataFrame({"cost": COSTS, "mean_published": mean, "se_published": se})


def _tests(t: tuple[float, ...], p: tuple[float, ...]) -> pd.DataFrame:
    costs = {"cost": COSTS[:-1], "next_cost": COSTS[1:]}
    return pd.DataFrame(costs | {"t_published": t, "p_published": p})


MEANS = {
    "effort": _means(
        (4.8485, 4.5, 1.2864, 1.2606, 1.1242), (0.0932, 0.0975, 0.0363, 0.0391, 0.0244)
    ),
    "early_payoff": _means(
        (9088, 6527, 4968, 4846, 5136), (118.05, 103.36, 115.42, 124.51, 106.56)
    ),
    "payoff": _means((9791, 7489, 5652, 5560, 5650), (76.23, 53.75, 38.61, 43.66, 35.02)),
}
TESTS = {
    "effort": _tests((-2.2428, -21.2006, 0.9642, -2.8422), (0.0126, 0, 0.1677, 0.0023)),
    "early_payoff": _tests((-16.3234, -10.05, -0.7178, 1.7632), (0, 0, 0.2366, 0.0393)),
    "payoff": _tests((-24.6797, -27.75, -1.5928, 1.6114), (0, 0, 0.0557, 0.0536)),
}
# Table 2 says "last 5 rounds", but its means are multiples of 1/660: 60 people for 11 rounds.
TABLE_2_ROUNDS = 11


def beside(table: pd.DataFrame, published: pd.DataFrame | None) -> pd.DataFrame:
    """The user's table, with the published figures for the same costs."""
    if published is None:
        return table
    costs = dict.fromkeys(published.columns.intersection(["cost", "next_cost"]), float)
    return table.astype(costs).merge(published, how="left", on=list(costs))
