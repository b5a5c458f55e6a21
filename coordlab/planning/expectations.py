"""What a study of a given size is likely to show, and to cost."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from agents.kernels import Floats
from coordlab.planning.people import Known
from coordlab.planning.pilot import Pilot
from coordlab.planning.power import Power, draw_studies

LIKELY = (0.025, 0.975)
_STUDIES = 2000


def likely(values: ArrayLike) -> tuple[float, float]:
    """The range that holds 95% of the values."""
    known = pd.Series(np.asarray(values, float)).dropna()
    low, high = known.quantile(LIKELY).tolist()
    return low, high


def _totals(pilot: Pilot, rows: pd.DataFrame, values: ArrayLike) -> Floats:
    """The sum of a value over each of the pool's sessions."""
    sessions = pilot.runs * len(pilot.comparison.designs)
    return np.bincount(rows["session"].to_numpy(int) - 1, values, sessions).astype(float)


def expected_results(
    pilot: Pilot, groups: pd.DataFrame, sessions: int, known: Mapping[str, Known]
) -> pd.DataFrame:
    """Each treatment's mean, how groups differ, and where one study's mean is likely to fall."""
    studies = draw_studies(pilot, _STUDIES, sessions)
    rows = []
    for treatment, part in _in_order(pilot, groups).groupby("treatment", sort=False):
        outcome = part["mean"]
        sums = _totals(pilot, part, outcome)[studies].sum(axis=1)
        counts = _totals(pilot, part, np.ones(len(part)))[studies].sum(axis=1)
        spread = likely(sums[counts > 0] / counts[counts > 0])
        people = known[str(treatment)].mean if treatment in known else np.nan
        rows.append((treatment, counts.mean(), outcome.mean(), outcome.std(), *spread, people))
    columns = ["treatment", "groups", "mean", "sd", "low", "high", "people"]
    return pd.DataFrame(rows, columns=columns)


def detectable(pilot: Pilot, people: pd.DataFrame, power: Power) -> pd.DataFrame:
    """For each size of study: the least difference that it finds, its cost and its people."""
    sessions = pilot.runs * len(pilot.comparison.designs)
    cost, attending = people["amount"].sum() / sessions, len(people) / sessions
    rows = [
        (size, power.detectable(size), round(size * cost, 2), round(size * attending))
        for size in power.sizes
    ]
    return pd.DataFrame(rows, columns=["sessions", "difference", "cost", "people"])


def expected_rounds(pilot: Pilot, rounds: pd.DataFrame) -> pd.DataFrame:
    """Each treatment's mean in each round, over the whole pool."""
    weighted = _in_order(pilot, rounds.assign(total=rounds["mean"] * rounds["n"]))
    sums = weighted.groupby(["treatment", "round"], sort=False)[["total", "n"]].sum()
    return (sums["total"] / sums["n"]).reset_index(name="mean")


def _in_order(pilot: Pilot, table: pd.DataFrame) -> pd.DataFrame:
    if pilot.comparison.between_sessions:
        return table
    return table.sort_values("cost", kind="stable")


def budget(pilot: Pilot, people: pd.DataFrame, sessions: int) -> pd.DataFrame:
    """Payments with the fee included: the expected one, and the lowest and highest likely."""
    paid = people["amount"].to_numpy()
    by_session = _totals(pilot, people, paid)
    payments = {
        "one person who finishes": paid[people["finished"]],
        "one session": by_session,
        "the study": by_session[draw_studies(pilot, _STUDIES, sessions)].sum(axis=1),
    }
    rows = [(name, pd.Series(sums).mean(), *likely(sums)) for name, sums in payments.items()]
    table = pd.DataFrame(rows, columns=["payment to", "expected", "low", "high"])
    table.loc[2, "expected"] = sessions * by_session.mean()
    return table.round(2)
