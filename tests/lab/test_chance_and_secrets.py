"""Chance decides whom people meet and as what, and nothing gives a secret away early."""

from collections import Counter

import pytest
from scipy.stats import chisquare

from coordlab import load_design
from coordlab.engine.positions import Phase
from coordlab.engine.session import LiveSession
from coordlab.play.board import Board
from coordlab.play.moves import LOST
from coordlab.play.pay_draws import PayDraws
from coordlab.play.schedule import Schedule
from coordlab.play.seating import Seating
from tests.support.offline_session import OfflineSession


def is_uniform(draws, outcomes):
    counts = Counter(draws)
    return len(counts) == outcomes and chisquare(list(counts.values())).pvalue > 0.001


def first_group(design, seed, agents=()):
    groups = Seating(Schedule(design, seed), agents, shuffled=True).groups(0)
    return next(group for group in groups if 1 in group.members)


@pytest.mark.parametrize(
    ("preset", "changes", "agents"),
    [
        ("battle_of_sexes", {}, []),
        ("battle_of_sexes", {"agent_seats": 1}, [2]),
        ("battle_of_sexes", {"participants": 6}, []),
        ("stag_hunt", {"roles": "fixed"}, []),
        ("van_huyck", {"group_size": 4, "messages": "leader"}, []),
        ("van_huyck", {"group_size": 4, "roles": "fixed", "agent_seats": 3}, [2, 3, 4]),
    ],
)
def test_the_first_to_arrive_is_as_likely_to_get_one_seat_as_another(preset, changes, agents):
    design = load_design(preset, **changes)
    seats = [first_group(design, seed, agents).game(1).seat for seed in range(200)]
    assert is_uniform(seats, design.group_size)


def test_the_first_to_arrive_is_as_likely_to_be_matched_with_one_person_as_another():
    design = load_design("stag_hunt", participants=8, matching_group=2)
    assert is_uniform([sum(first_group(design, seed).members) for seed in range(280)], 7)


def test_fixed_roles_are_kept_when_they_are_drawn():
    design = load_design("stag_hunt", roles="fixed", rounds=5, blocks=2)
    seating = Seating(Schedule(design, 3), shuffled=True)
    first_seats = {frozenset(g.members[0] for g in seating.groups(period)) for period in range(10)}
    assert len(first_seats) == 1


def test_a_session_of_people_is_seated_by_chance():
    seats = set()
    for seed in range(8):
        session = OfflineSession("battle_of_sexes", seed=seed)
        session.arrive(1, 2)
        session.restart()
        seats.add(session.play.board.game(1, 0).seat)
    assert seats == {1, 2}


def test_a_leavers_draw_is_fair_and_tells_nothing_of_the_sessions():
    design, pairs = load_design("stag_hunt", rounds=3, pay="random_round"), []
    for seed in range(450):
        draws = PayDraws(dict.fromkeys([1, 2], Schedule(design, seed)))
        draws.draw_apart(1)
        pairs.append((draws.drawn(1), draws.drawn(2)))
    assert is_uniform(pairs, 9)


def test_the_draw_at_an_early_end_is_fair_among_the_rounds_played():
    design, drawn = load_design("stag_hunt", rounds=10, pay="random_round"), []
    for seed in range(300):
        draws = PayDraws(dict.fromkeys([1, 2], Schedule(design, seed)))
        draws.draw_among_first(1, 3)
        drawn.append(draws.drawn(1))
    assert is_uniform(drawn, 3)


def test_points_for_a_lost_block_do_not_depend_on_its_random_length():
    design = load_design(
        "battle_of_sexes", rounds=3, continuation=0.8, absent="end_group", lost_round_points=10
    )
    lengths = set()
    for seed in range(20):
        board = Board(design, Schedule(design, seed), [], [1, 2])
        board.regroup(0, [1, 2], missing=[])
        board.sit_out(1, board.schedule_of(1).stretch(0), LOST)
        lengths.add(len(board.periods_of(1)))
        assert board.paid_points(1) == 10 * (3 + 4)
    assert len(lengths) > 3


def beside(partner, seed=5, **changes):
    """Seat 1, and a partner who is a person or has been replaced by an agent."""
    session = OfflineSession(
        participants=2, blocks=1, rounds=30, agent_seconds=None, seed=seed, **changes
    )
    session.arrive(1, 2)
    if partner == "agent":
        session.live.withdraw(session.seats[2])
    return session


def seconds_until_the_wait_ends(session):
    began = session.now
    while session.status(1)["waiting"] == "choice":
        session.wait(1)
    return session.now - began


def test_the_waiting_page_is_told_the_same_beside_a_person_and_an_agent():
    person, agent = beside("person"), beside("agent")
    person.choose(1)
    agent.choose(1)
    assert agent.seats[1].position.phase is Phase.SETTLING
    assert person.status(1) == agent.status(1)


def test_an_agent_takes_a_varied_time_that_follows_from_the_seed():
    def waits(seed):
        session = beside("agent", seed)
        return [session.choose(1) or seconds_until_the_wait_ends(session) for _ in range(20)]

    assert waits(1) == waits(1) != waits(2)
    assert 3 <= sorted(waits(1))[10] <= 6 and len(set(waits(1))) > 3


def test_an_agent_takes_its_time_over_a_message_too():
    session = beside("agent", messages="intent")
    session.choose(1, stage="message")
    assert session.seats[1].position.phase is Phase.TURN_WAIT
    assert 0 < seconds_until_the_wait_ends(session) < 120


def test_someone_who_knows_that_all_others_are_agents_never_waits():
    session = OfflineSession(participants=2, agent_seats=1, agent_seconds=None)
    session.arrive(1)
    session.choose(1)
    assert session.seats[1].position.phase is Phase.OUTCOME


def test_the_games_of_one_session_have_the_same_matching_groups():
    games = [(part, load_design("stag_hunt", seed=part)) for part in (0, 1)]
    live = LiveSession.new([games], 2, lambda: 0.0)
    for seat in live.seats.values():
        seat.came = True
    for play in live.plays:
        play.start(list(live.seats.values()), [], list(live.seats))
    first, second = (play.board.matching_groups for play in live.plays)
    assert first == second and sorted(first[0]) != list(range(1, 9))
