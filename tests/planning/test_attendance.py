"""A pilot's sessions against the live apps' own rules of play and payment."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coordlab import load_design
from coordlab.lab import ledger
from coordlab.lab.play import Play
from coordlab.planning.attendance import Attendance
from coordlab.planning.comparison import comparison_for
from coordlab.planning.expectations import budget
from coordlab.planning.outcomes import Outcome
from coordlab.planning.pilot import Pilot


def live_session(design, learner, present, stays):
    """The first `present` people come, move as `learner` would, and leave after `stays` periods."""
    play = Play(design, clock=lambda: 0.0)
    people = list(play.seats.values())[:present]
    for seat in people:
        play.visit(seat)
        play.pass_quiz(seat)
    play.start()
    for _ in range(design.periods):
        for seat in filter(play.to_move, people):
            if play.board.period(seat.number) < stays[seat.number - 1]:
                play.submit(seat, play.stand_ins.choose(seat.number, learner))
            else:
                play.take_over(seat)
        play.advance()
    assert play.finished
    return play


@pytest.mark.parametrize(
    ("preset", "settings", "learner"),
    [
        ("min_effort", {"blocks": 3, "rounds": 5}, "humanlike"),
        ("min_effort", {"blocks": 3, "rounds": 5, "agent_seats": 2}, "ewa"),
        ("goeree_holt", {"agent_placement": "spread", "agent": "ewa"}, "pattern"),
        ("battle_of_sexes", {"participants": 12, "agent": "alternate"}, "ewa"),
    ],
)
def test_a_pilots_session_is_played_and_paid_as_a_live_one(preset, settings, learner):
    design = load_design(preset, seed=3, **settings)
    pilot = Pilot(
        comparison_for(design), Outcome.named(None, None, design), learner,
        Attendance(no_shows=0.3, dropouts=0.5), seed=3, runs=1,
    )  # fmt: skip
    ((simulation, runs, stays),) = pilot.batches(side=0)
    table = simulation.export(runs, stays)
    play = live_session(design, learner, simulation.present, stays[0])

    assert set(table["source"]) == {"human", "agent", "takeover"}
    for number, rows in table.groupby("participant"):
        moves = play.board.moves[number]
        assert rows["source"].tolist() == [move.source for move in moves]
        assert rows["action"].tolist() == pytest.approx([move.action for move in moves])
    owed = sum(ledger.account(play, seat).amount for seat in play.seats.values())
    assert budget(pilot, pilot.pool().people, sessions=1)["expected"].iloc[-1] == float(owed)


@given(st.floats(0, 0.9), st.floats(0, 0.9), st.integers(0, 10))
def test_people_stay_away_and_leave_at_the_given_rates(no_shows, dropouts, agent_seats):
    design = load_design("min_effort", agent_seats=agent_seats)
    present, stays = Attendance(no_shows, dropouts).draw(design, 2000, np.random.default_rng(1))
    assert present.mean() / (20 - agent_seats) == pytest.approx(1 - no_shows, abs=0.02)
    assert (stays < design.periods).mean() == pytest.approx(dropouts, abs=0.02)
