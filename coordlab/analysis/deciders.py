"""Who made each move: people, or which agent."""

import numpy as np
import pandas as pd

from coordlab.analysis.moves import Mask
from coordlab.analysis.units import combined
from coordlab.play.columns import HUMAN, TAKEOVER

PEOPLE = "people"


def deciders(decisions: pd.DataFrame) -> dict[str, Mask]:
    """The rows of each decider, with people first.

    Moves that a learner made for an absent person or for a failed model are listed separately.
    """
    human = (decisions["source"] == HUMAN).to_numpy(bool)
    failed = decisions.get("fallback_for", pd.Series("", decisions.index))
    standing_in = np.select(
        [(failed.notna() & (failed != "")).to_numpy(bool), decisions["source"] == TAKEOVER], [1, 2]
    )
    kinds = np.where(human, -1, combined(pd.factorize(decisions["agent"])[0] + 1, standing_in))
    found: dict[str, Mask] = {}
    for kind, row in zip(*np.unique(kinds, return_index=True), strict=True):
        label = decisions["agent"].iloc[row]
        name = "agents" if pd.isna(label) or not label else str(label)
        name = PEOPLE if human[row] else name + ("", " (fallback)", " (takeover)")[standing_in[row]]
        found[name] = found.get(name, False) | (kinds == kind)
    return dict(sorted(found.items(), key=lambda item: (item[0] != PEOPLE, item[0])))
