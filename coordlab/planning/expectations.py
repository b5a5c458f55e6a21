"""What a study of a given size is likely to show, and to cost."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from agents.kernels import Floats
from coordlab.analysis.significance import Effect
from coordlab.planning.people import Known
from coordlab.planning.pilot import Pilot
from coordlab.planning.power import draw_studies, observations
from coordlab.planning.sessions import SEVERAL_ROLES

LIKELY = (0.025, 0.975)
ONE_PERSON, THE_STUDY = "one person who finishes", "the study"
_STUDIES = 2000


def likely(values: ArrayLike) -> tuple[float, float]:
    """The range that holds 95% of the values."""
    known = pd.Series(np.asarray(values, float)).dropna()
    low, high = known.quantile(LIKELY).tolist()
    return low, high


def _totals(pilot: Pilot, rows: pd.DataFrame, values: ArrayLike) -> Floats:
    """The sum of a value over each of the pool's sessions."""
    sessions = pilot.runs * pilot.comparison.kinds_of_session
    return np.bincount(rows["session"].to_numpy(int) - 1, values, sessions).astype(float)


def expected_results(
    pilot: Pilot, groups: pd.DataFrame, sessions: int, known: Mapping[str, Known]
) -> pd.DataFrame:
    """Each treatment's mean, how groups differ, and where one study's mean is likely to fall."""
    studies, tested = draw_studies(pilot, _STUDIES, sessions), observations(pilot, groups)
    each_design, rows = sessions / pilot.comparison.kinds_of_session, []
    for name, own_groups in _in_order(pilot, groups).groupby("treatment", sort=False):
        own, treatment = tested[tested["treatment"] == name], str(name)
        sums = _totals(pilot, own, own["mean"])[studies].sum(axis=1)
        counts = _totals(pilot, own, np.ones(len(own)))[studies].sum(axis=1)
        # Groups that were given people's larger spread can lie beyond the outcome's scale.
        limits = pilot.outcome.limits(pilot.comparison.design_of(treatment))
        low, high = np.clip(likely(sums[counts > 0] / counts[counts > 0]), *limits)
        rows.append(
            {
                "treatment": treatment,
                "groups": len(own_groups) / pilot.runs * each_design,
                "mean": own["mean"].mean(),
                "sd": own_groups["mean"].std(),
                "low": low,
                "high": high,
                "people": known[treatment].mean if treatment in known else np.nan,
            }
        )
    return pd.DataFrame(rows)


def margin_of_mean(pilot: Pilot, units: pd.DataFrame, sessions: int) -> float:
    """Half the 95% interval that a study of one treatment can expect for its mean.

    It is NaN if the study is so small that the interval is wider than the outcome's scale.
    """
    count = len(units) / pilot.runs * sessions
    low, high = pilot.outcome.limits(pilot.comparison.designs[0])
    margin = Effect(0.0, units["mean"].std() / math.sqrt(count), count - 1).margin
    return margin if count >= 2 and 0 < 2 * margin < high - low else math.nan


def by_size(
    pilot: Pilot, people: pd.DataFrame, name: str, figures: Mapping[int, float]
) -> pd.DataFrame:
    """A figure for each number of sessions, with what that study costs and how many come to it."""
    simulated = pilot.runs * pilot.comparison.kinds_of_session
    cost, attending = people["amount"].sum() / simulated, len(people) / simulated
    rows = [
        (size, figure, round(size * cost, 2), round(size * attending))
        for size, figure in sorted(figures.items())
    ]
    return pd.DataFrame(rows, columns=["sessions", name, "cost", "people"])


def expected_rounds(pilot: Pilot, rounds: pd.DataFrame) -> pd.DataFrame:
    """Each treatment's mean in each round, over the whole pool."""
    weighted = _in_order(pilot, rounds.assign(total=rounds["mean"] * rounds["n"]))
    sums = weighted.groupby(["treatment", "round"], sort=False)[["total", "n"]].sum()
    return (sums["total"] / sums["n"]).reset_index(name="mean")


def _in_order(pilot: Pilot, table: pd.DataFrame) -> pd.DataFrame:
    if pilot.comparison.of_treatments:
        return table
    return table.sort_values("cost", kind="stable")


def budget(pilot: Pilot, people: pd.DataFrame, sessions: int) -> pd.DataFrame:
    """Payments with the fee included: the expected one, and the lowest and highest likely.

    If everyone keeps one role, each role has a row too.
    """
    paid = people["amount"].to_numpy()
    by_session = _totals(pilot, people, paid)
    payments = {
        ONE_PERSON: paid[people["finished"]],
        "one session": by_session,
        THE_STUDY: by_session[draw_studies(pilot, _STUDIES, sessions)].sum(axis=1),
    }
    finishers = people[people["finished"] & (people["role"] != "")]
    if not (finishers["role"] == SEVERAL_ROLES).any() and finishers["role"].nunique() > 1:
        for role, own in finishers.groupby("role"):
            payments[f"{ONE_PERSON} as {role}"] = own["amount"].to_numpy()
    rows = [(name, pd.Series(sums).mean(), *likely(sums)) for name, sums in payments.items()]
    table = pd.DataFrame(rows, columns=["payment to", "expected", "low", "high"])
    table.loc[table["payment to"] == THE_STUDY, "expected"] = expected_cost(pilot, people, sessions)
    return table.round(2)


def expected_cost(pilot: Pilot, people: pd.DataFrame, sessions: int) -> float:
    return round(sessions * float(_totals(pilot, people, people["amount"]).mean()), 2)
