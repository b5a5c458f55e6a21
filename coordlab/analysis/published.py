"""Myung and Romero's laboratory results (2010, Tables 2, 3 and 5 to 8), by cost.

The sign of each t is that of the change from one cost to the next higher one.
"""

import math

COSTS = (50.0, 500.0, 900.0, 950.0, 990.0)
PEOPLE, GROUPS = 60, 15  # at each cost
# Table 2 says "last 5 rounds", but its means are multiples of 1/660: 60 people for 11 rounds.
LATE_ROUNDS = 11
ROUNDS = {"effort": LATE_ROUNDS, "early_payoff": 4, "payoff": 15}

MEANS = {
    "effort": (4.8485, 4.5, 1.2864, 1.2606, 1.1242),
    "early_payoff": (9088, 6527, 4968, 4846, 5136),
    "payoff": (9791, 7489, 5652, 5560, 5650),
}
ERRORS = {
    "effort": (0.0932, 0.0975, 0.0363, 0.0391, 0.0244),
    "early_payoff": (118.05, 103.36, 115.42, 124.51, 106.56),
    "payoff": (76.23, 53.75, 38.61, 43.66, 35.02),
}
T = {
    "effort": (-2.2428, -21.2006, 0.9642, -2.8422),
    "early_payoff": (-16.3234, -10.05, -0.7178, 1.7632),
    "payoff": (-24.6797, -27.75, -1.5928, 1.6114),
}
P = {
    "effort": (0.0126, 0, 0.1677, 0.0023),
    "early_payoff": (0, 0, 0.2366, 0.0393),
    "payoff": (0, 0, 0.0557, 0.0536),
}


def spreads(name: str) -> tuple[float, ...]:
    """The standard deviation of single decisions, which the paper's errors treat as independent."""
    return tuple(error * math.sqrt(PEOPLE * ROUNDS[name]) for error in ERRORS[name])
