"""Plans for sessions whose groups start as people arrive, and whose treatments are dealt."""

import numpy as np
import pandas as pd
import pytest

from coordlab import InputError, load_design
from coordlab.analysis.treatments import compare_treatments
from coordlab.engine import ledger
from coordlab.engine.flow import flow
from coordlab.engine.roster import CONSENT, Caller
from coordlab.planning.arrivals import lobby
from coordlab.planning.attendance import Attendance
from coordlab.planning.comparison import comparison_for
from coordlab.planning.outcomes import Outcome
from coordlab.planning.pilot import Pilot
from coordlab.planning.power import Power, draw_studies
from coordlab.planning.sessions import waiting_pay
from coordlab.planning.waiting import waiting
from tests.support.offline_session import OfflineSession

ONLINE = {
    "participants": 14,
    "group_size": 3,
    "rounds": 2,
    "start": "when_full",
    "assign": "matching_group",
    "treatments": {"trios": {}, "pairs": {"group_size": 2}},
    "lobby_seconds": 40,
    "waiting_pay": 0.6,
    "cash_unit": 0.01,
}


def pilot_of(attendance, runs=40, **changes):
    comparison = comparison_for(load_design("van_huyck", **ONLINE | changes))
    outcome = Outcome.named(None, None, None, comparison.designs)
    return Pilot(comparison, outcome, "random", attendance, seed=1, runs=runs)


@pytest.mark.parametrize("start", ["when_full", "together"])
@pytest.mark.parametrize("absent", ["agent", "end_group"])
def test_the_plans_lobby_gives_the_waits_of_a_live_session(start, absent):
    changes = {"start": start, "absent": absent}
    changes |= {"lobby_seconds": 100} if start == "together" else {}
    session = OfflineSession("van_huyck", **ONLINE | changes)
    # No gap lets someone arrive at the very moment when another's time runs out.
    gaps = np.random.default_rng(4).choice([6, 12, 18, 48], 60).tolist()
    for number, gap in enumerate(gaps):
        for _ in range(gap // 2):  # whoever is sent home closes the page, which frees the seat
            session.wait(2)
            session.open_pages -= {n for n, seat in session.seats.items() if seat.left}
        caller, roster = Caller(f"p{number}", browser=f"p{number}"), session.live.roster
        if roster.greet(caller, session.now) != CONSENT:
            break
        session.arrive(roster.admit(caller, session.now).number)
    live, arms = session.live, list(session.design.arms.values())

    planned = lobby(arms, live.dealer.deal, iter(np.cumsum(gaps).tolist()))
    for arm, row in enumerate(flow(live)):
        own = np.flatnonzero(planned.dealt.arms[0] == arm)
        waits = [wait for n in own for wait in (*planned.waits[n], *planned.sent_home[n])]
        assert (row["arrived"], row["longest_wait"]) == (len(waits), max(waits))
        assert row["mean_wait"] == pytest.approx(np.mean(waits), abs=0.06)
    waits = [wait for own in (*planned.waits, *planned.sent_home) for wait in own]
    accounts = [ledger.account(live, seat, {}) for seat in live.roster.people]
    accounts += [ledger.seatless_account(live, caller) for caller in live.roster.seatless]
    paid = sum(account.earned.get(ledger.WAITING, 0) for account in accounts)
    assert float(paid) == pytest.approx(waiting_pay(arms[0], waits).sum())
    assert any(planned.sent_home) == (start == "when_full" and absent != "agent")


def test_waits_and_people_left_over_follow_the_poisson_process():
    """A pair's first member waits for an exponential time, and goes home when the limit is over."""
    pairs = {"participants": 16, "group_size": 2, "treatments": {}, "absent": "end_group"}
    pilot = pilot_of(Attendance(arrivals=120), runs=200, lobby_seconds=30, waiting_pay=0, **pairs)
    table = waiting(pilot)
    assert list(table["per_hour"]) == [60, 120, 240]
    for row in table.itertuples():
        gap = 3600 / row.per_hour
        met = 1 - np.exp(-30 / gap)
        assert row.left_over == pytest.approx((1 - met) / (1 + met), abs=0.02)
        assert row.mean_wait == pytest.approx(gap * met / (1 + met), abs=1)
        assert row.left_over_cost == pytest.approx(5 * (row.people - 16), abs=0.5)


def test_the_budget_pays_for_waiting_and_for_those_left_over():
    unpaid_play = {"absent": "end_group", "points_per_unit": 1e9, "participants": 15}
    pilot = pilot_of(Attendance(arrivals=200), **unpaid_play)
    row = waiting(pilot).query("per_hour == 200 and treatment == 'all'").iloc[0]
    extra = row.waiting_cost + row.left_over_cost
    assert row.waiting_cost > 1 and row.left_over_cost > 1
    assert pilot.pool().people["amount"].sum() / 40 == pytest.approx(15 * 5.01 + extra, abs=0.02)


@pytest.mark.parametrize("start", ["when_full", "together"])
def test_power_is_that_of_the_reports_test_within_sessions(start):
    pilot = pilot_of(Attendance(no_shows=0.2, dropouts=0.1), start=start, absent="end_group")
    groups = pilot.pool().groups
    assert set(groups["session"]) <= set(range(1, 41)) and groups["mean"].nunique() > 10
    found = Power(pilot, groups, 8).studies(3).p_holm((None,))[:, 0]
    for p, sessions in zip(found, draw_studies(pilot, 8, 3), strict=True):
        study = pd.concat(
            groups[groups["session"] == session + 1].assign(session=place)
            for place, session in enumerate(sessions)
        )
        units = study.groupby(["session", "treatment", "unit"]).ngroup()
        assert compare_treatments(study.assign(unit=units))["p"][0] == pytest.approx(p)


@pytest.mark.parametrize(("rate", "cause"), [(0, "not possible"), (0.5, "too slowly")])
def test_a_rate_that_fills_no_group_is_refused(rate, cause):
    with pytest.raises(InputError, match=cause):
        pilot_of(Attendance(arrivals=rate), absent="end_group").pool()
