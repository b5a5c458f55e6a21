"""Who gets which seat, and what is kept of them."""

from hypothesis import given
from hypothesis import strategies as st

from coordlab.engine import attendance
from coordlab.engine.exchanges import best_exchange
from coordlab.engine.roster import CONSENT, Caller, Roster
from coordlab.engine.seats import Seat


def new_roster(*labels):
    return Roster([Seat(n, label=label) for n, label in enumerate(labels, 1)], labels_travel=True)


def test_an_erased_id_is_not_recorded_again_when_its_link_is_opened():
    roster = new_roster("")
    seat = roster.admit(Caller("seated-id", "one"), now=0)
    roster.close()
    roster.greet(Caller("late-id", "two"), now=0)
    for person in (*roster.seats_of("SEATED-ID"), *roster.callers_of("late-id")):
        roster.erase(person)

    assert roster.greet(Caller("seated-id", "new"), now=0) is seat
    assert roster.greet(Caller("late-id", "newer"), now=0) == attendance.LATE
    roster.greet(Caller("id-erased-in-another-session", "other", erased=True), now=0)
    assert len(roster.seatless) == 2
    assert not any(person.label for person in (seat, *roster.seatless))
    assert "-id" not in str([roster.stored(), seat.stored()])


def test_consent_forms_count_once_each_until_they_close_or_fall_silent():
    roster = new_roster("", "")
    callers = [Caller("desk1", "a"), Caller("DESK1", "b"), Caller("", "c"), Caller("", "d")]
    for caller in callers * 2:
        roster.hear_consent_form(caller, now=0)
    assert len(roster.at_consent_form(now=1)) == 3
    roster.close_consent_form(callers[2])
    roster.hear_consent_form(callers[3], now=80)
    assert [len(roster.at_consent_form(now)) for now in (81, 100, 200)] == [2, 1, 0]


def test_an_assigned_seat_waits_for_its_label_unless_no_other_is_free():
    roster = new_roster("A", "B", "")
    seats = [roster.admit(Caller(label, label), now=0) for label in ("X", "b", "Y")]
    assert [(seat.number, seat.label) for seat in seats] == [(3, "X"), (2, "B"), (1, "Y")]


def test_a_repeat_that_was_admitted_is_asked_for_consent():
    roster, caller = new_roster(""), Caller("id", "browser")
    assert roster.greet(caller, now=0, took_part=True) == attendance.REPEAT
    roster.seatless[0].admitted = roster.seatless[0].fee_counted_earlier = True
    assert roster.greet(caller, now=0, took_part=True) == CONSENT
    assert roster.admit(caller, now=0).fee_counted_earlier


@given(st.integers(2, 5), st.integers(1, 8), st.sets(st.integers(0, 39)), st.booleans())
def test_exchanges_leave_one_mixed_group_at_most_and_whole_groups_alone(size, count, absent, roles):
    groups = [list(range(n * size, (n + 1) * size)) for n in range(count)]
    whole = [list(group) for group in groups if not absent & set(group)]
    place = {member: (n, i) for n, group in enumerate(groups) for i, member in enumerate(group)}

    def cost(person, gap):
        return int(roles and place[person][1] != place[gap][1])

    while pair := best_exchange(groups, absent.__contains__, cost):
        person, gap = pair
        place[person], place[gap] = place[gap], place[person]
        for member in pair:
            groups[place[member][0]][place[member][1]] = member
    assert sum(0 < len(absent & set(group)) < size for group in groups) <= 1
    assert all(group in groups for group in whole)


def test_an_exchange_that_keeps_roles_comes_first():
    groups = [["sender 1", "-"], ["sender 2", "--"], ["---", "receiver"]]
    role = {member: n for group in groups for n, member in enumerate(group)}
    person, gap = best_exchange(groups, lambda m: m[0] == "-", lambda p, a: role[p] != role[a])
    assert role[person] == role[gap]
