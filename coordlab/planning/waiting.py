"""The table of what a rate of arrivals means for a session: waits, people left over, and costs."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd

from coordlab.design import Design
from coordlab.planning.arrivals import Lobby, TooSlowError
from coordlab.planning.pilot import Pilot
from coordlab.planning.sessions import waiting_pay

ALL = "all"
_COLUMNS = [
    "per_hour", "treatment", "people", "mean_wait", "long_wait", "left_over", "empty_seats",
    "minutes", "waiting_cost", "left_over_cost",
]  # fmt: skip
_RATES = (0.5, 1, 2)  # a rate is a guess, so the table has half and twice the user's too
_LONG = 0.95


def waiting(pilot: Pilot) -> pd.DataFrame:
    """The figures of a session, for each treatment and for all. It is empty without a rate."""
    rows, rate = [], pilot.attendance.arrivals
    for per_hour in (rate * factor for factor in _RATES) if rate else ():
        with suppress(TooSlowError):  # only the lower rate can be too slow by now
            other = replace(pilot, attendance=replace(pilot.attendance, arrivals=per_hour))
            cohorts = _cohorts(other)
            by_name = cohorts.groupby("treatment", sort=False)
            tables = [*by_name, (ALL, cohorts)] if by_name.ngroups > 1 else [(ALL, cohorts)]
            rows += [(per_hour, name, *_figures(table)) for name, table in tables]
    return pd.DataFrame(rows, columns=_COLUMNS)


def _cohorts(pilot: Pilot) -> pd.DataFrame:
    comparison, rows = pilot.comparison, []
    for kind, sides in enumerate(comparison.sides_by_session):
        runs = np.unique(pilot.patterns(kind, np.arange(pilot.runs) + 1))
        for run, lobby in zip(runs, pilot.lobbies(kind, runs), strict=True):
            for place, arm in enumerate(lobby.dealt.arms[0]):
                design, name = comparison.designs[sides[arm]], comparison.treatments[sides[arm]]
                name = name if comparison.of_treatments else ALL
                where = {"side": sides[arm], "treatment": name, "session": run}
                rows.append(where | {"minutes": lobby.seconds / 60} | _fate(design, lobby, place))
    return pd.DataFrame(rows).sort_values("side", kind="stable")


def _fate(treatment: Design, lobby: Lobby, place: int) -> dict[str, object]:
    """What becomes of one cohort's people. Without agents to fill up, only whole groups play."""
    seats, there = int(lobby.dealt.seats[0, place]), len(lobby.waits[place])
    agents, step = _agents_and_step(treatment, seats)
    playing = there if treatment.absent == "agent" else min(there, (there + agents) // step * step)
    waits = [*lobby.waits[place], *lobby.sent_home[place]]
    return {
        "waits": waits,
        "seats": seats - agents,
        "playing": playing,
        "waiting_cost": waiting_pay(treatment, waits).sum(),
        "left_over_cost": float(treatment.participation_fee) * (len(waits) - playing),
    }


@lru_cache(maxsize=64)
def _agents_and_step(treatment: Design, seats: int) -> tuple[int, int]:
    return treatment.for_seats(seats).agent_seats, treatment.seats_that_start_together


def _figures(cohorts: pd.DataFrame) -> Iterator[float]:
    waits, sessions = np.concatenate(list(cohorts["waits"])), cohorts.groupby("session")
    playing, costs = cohorts["playing"].sum(), sessions[["waiting_cost", "left_over_cost"]].sum()
    yield round(len(waits) / sessions.ngroups, 1)
    yield from np.round([waits.mean(), np.quantile(waits, _LONG)]) if len(waits) else [np.nan] * 2
    yield round(1 - playing / max(len(waits), 1), 4)
    yield round(1 - playing / cohorts["seats"].sum(), 4)
    yield round(sessions["minutes"].first().mean(), 1)
    yield from costs.mean().round(2)
