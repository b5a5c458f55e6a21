"""Myung and Romero, Fig. 3: pattern recognisers in Goeree and Holt's sessions."""

import numpy as np
import pandas as pd

from agents.kernels import Floats
from coordlab.replication.bench import Bench
from coordlab.replication.claims import Claim, Findings
from coordlab.replication.estimates import mean, smallest

COSTS = (0.25, 0.75)
MIDPOINT = 140
_SHOWN = 3  # Goeree and Holt's sessions at each cost


def study(bench: Bench) -> Findings:
    low, high = [
        bench.play("goeree_holt", "pattern", costs=cost, rounds=20)["action"].mean(axis=2)
        for cost in COSTS
    ]
    gap = low - high
    claims = [
        Claim(
            "Fig. 3: effort rises at cost 0.25 (round 10 less round 1)",
            "> 0",
            mean(low[:, 9] - low[:, 0]),
        ),
        Claim(
            "Fig. 3: effort falls at cost 0.75 (round 10 less round 1)",
            "< 0",
            mean(high[:, 9] - high[:, 0]),
        ),
        Claim(
            "Fig. 3: the midpoint separates the two costs (the nearer one's margin in round 10)",
            "> 0",
            smallest(np.stack([low[:, 9] - MIDPOINT, MIDPOINT - high[:, 9]], axis=1)),
        ),
        Claim(
            "Fig. 3: most adjustment comes early (the gap's growth by round 10 less that after)",
            "> 0",
            mean((gap[:, 9] - gap[:, 0]) - (gap[:, 19] - gap[:, 9])),
        ),
    ]
    # Runs with the same number start with the same moves, so the two costs show different runs.
    tables = [_table(COSTS[0], low, low[:_SHOWN]), _table(COSTS[1], high, high[-_SHOWN:])]
    return Findings(claims, {"goeree_holt": pd.concat(tables)})


def _table(cost: float, sessions: Floats, shown: Floats) -> pd.DataFrame:
    low, high = np.quantile(sessions, (0.05, 0.95), axis=0)
    return pd.DataFrame(
        {"cost": cost, "round": np.arange(1, 21), "mean": sessions.mean(axis=0)}
        | {"5%": low, "95%": high}
        | {f"session {number}": session for number, session in enumerate(shown, 1)}
    )
