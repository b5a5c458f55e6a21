"""What the pages say about the lobby and the start is true, and no page tells of another arm.

These promises look at a whole session, with all its arms and starts.
"""

import re
from collections import Counter
from fractions import Fraction

from tests.promises.designs import ARMS, arm_settings, deals_arms, set_size, starts_when_full
from tests.promises.pages import stated
from tests.promises.terms import Terms

# The test reads its pages once a second, and the server first asks them whether they are open.
_LAG = 3
_CLOSING_NOTICED_WITHIN = 6


def the_start_and_the_pay_for_waiting_are_announced(record):
    for diary in record.readers:
        design, terms = arm_settings(record.design, diary.arm), diary.terms
        yield terms.waiting_pay == Fraction(str(design.get("waiting_pay", 0))), f"P{diary.number}"
        queues = starts_when_full(design) and _people_in_a_set(design) > 1
        true = (_people_in_a_set(design), design["lobby_seconds"]) if queues else (None, None)
        told = terms.people_to_start, terms.lobby_seconds
        yield told == true, f"P{diary.number} is told {told}, and not {true}"


def nobody_waits_beyond_their_own_limit(record):
    for diary in _queuers(record):
        waited = 0
        for visit in diary.in_lobby:
            left, timer = diary.terms.lobby_seconds - waited, visit.timer_at(visit.opened_at)
            yield (timer or 0) <= max(left, 0) + _LAG, f"P{diary.number}: {timer} for {left}"
            waited += record.running(visit.opened_at, visit.closed_at)
            yield waited <= diary.terms.lobby_seconds + _LAG, f"P{diary.number} waited {waited}"


def the_number_who_are_missing_is_true(record):
    for diary in _queuers(record):
        needed = diary.terms.people_to_start
        for at, status in (each for visit in diary.in_lobby for each in visit.statuses):
            if "missing" in status:
                surely = _waiting(record, diary.arm, at - 1, at + 1, all)
                perhaps = _waiting(record, diary.arm, at - _CLOSING_NOTICED_WITHIN, at, any)
                kept = needed - len(perhaps) <= status["missing"] <= max(needed - len(surely), 0)
                yield kept, f"P{diary.number} at {at}: {status}, with {surely} of {perhaps}"


def play_starts_as_soon_as_enough_are_ready(record):
    for diary in _queuers(record):
        for at in (at for v in diary.in_lobby for at in range(v.opened_at, v.closed_at)):
            if record.is_undisturbed(at, at + _LAG):
                there = _waiting(record, diary.arm, at, at + _LAG, all)
                yield len(there) < diary.terms.people_to_start, f"{there} still wait at {at}"


def only_people_who_are_there_start(record):
    """The one exception that the terms make is an agent in the place of someone who reads."""
    for part, start in _starts(record):
        for diary in part.readers:
            visits = [v for v in diary.visits if v.opened_at <= start and v.page.name != "Earnings"]
            is_there = visits[-1].closed_at >= start - 1
            is_reading = visits[-1].page.name in ("Instructions", "Quiz")
            may_read = diary.terms.says("an agent may start in the place of someone who is still")
            case = f"P{diary.number} at {start}, last on {visits[-1].page.name}"
            yield is_there and (may_read or not is_reading), case


def if_too_few_come_the_terms_say_what_follows(record):
    for diary in _queuers(record):
        terms, part = diary.terms, record.set_of(diary)
        # After an early end, a person who never finished a round has no row to show their set.
        has_played = part.rounds_of(diary.number) and not record.times_of("end")
        if has_played and terms.says("If too few people come, you do not play"):
            yield len(part.readers) == terms.people_to_start, f"P{diary.number}"
        if "Too few people were ready" in diary.earnings.text:
            end = diary.in_lobby[-1].closed_at if diary.in_lobby else 0
            there = _waiting(record, diary.arm, end - _LAG, end - 1, all)
            yield len(there) < terms.people_to_start, f"P{diary.number} goes home beside {there}"
            fee = stated(terms.text, "If you do not play, you still receive #") or 0
            yield Fraction(record.payment(diary)["fee"]) == fee, f"P{diary.number}, for {fee}"


def waiting_is_paid_as_stated(record):
    for diary in record.readers:
        if diary.earnings.name == "Earnings":
            seconds, money = diary.earnings.paid_wait
            stays = diary.in_lobby if diary.terms.waiting_pay else []
            waited = sum(visit.closed_at - visit.opened_at for visit in stays)
            case = f"P{diary.number} waited {waited}, and gets {float(money)} for {seconds}"
            yield abs(seconds - waited) <= len(stays), case
            yield money == diary.terms.money_for_waiting(seconds), case


def all_who_agreed_are_paid_for_coming(record):
    """Also those whose seat has gone to an agent, and whose own link then leads nowhere."""
    for diary in record.readers[:1]:
        fees = [Fraction(row["fee"]) for row in record.exports["payments"]]
        yield sum(fees) == diary.terms.fee * len(record.readers), f"{list(map(float, fees))}"


def a_set_has_the_stated_seats_and_agents(record):
    for part in record.sets.values():
        rows = part.decisions + part.absences
        seats, people = {row.number for row in rows}, {diary.number for diary in part.readers}
        for diary in (diary for diary in part.readers if diary.number in seats):
            text, case = diary.terms.text, f"P{diary.number} among {seats}, of whom {people} came"
            size = stated(text, "You play within a set of # seats")
            # After an early end, a seat that never finished a round has no row.
            if size and not (len(seats) < size and record.times_of("end")):
                agents = {number for number in seats if number > _people(record.design)}
                yield (len(seats), len(agents)) == (size, stated(text, " # of them from")), case
            if "Everyone whom you play with is an agent" in text:
                yield seats & people == {diary.number}, case
            if size := stated(text, "within one fixed set of # participants"):
                met = {o.number for row in part.own_moves(diary) for o in part.others(row)}
                yield (
                    len(met) < size and not (starts_when_full(part.design) and len(seats) > size),
                    case,
                )


def everyone_plays_the_arm_that_they_read(record):
    for diary in record.readers if deals_arms(record.design) else ():
        design, case = arm_settings(record.design, diary.arm), f"P{diary.number} in {diary.arm}"
        rates = {Terms(visit.page.text).points_per_unit for visit in diary.on("Instructions")}
        yield rates == {design["points_per_unit"]}, f"{case} read {rates}"
        yield diary.terms.choice_seconds in (None, design["decision_seconds"]), case
        for row in record.set_of(diary).rounds_of(diary.number):
            yield row["treatment"] == diary.arm, f"{case} played {row['treatment']}"


def no_page_speaks_of_treatments(record):
    """The twin session shows that the other arm's settings change no page."""
    for diary in record.diaries if deals_arms(record.design) else ():
        for visit in diary.visits:
            found = re.search(r"(?i)\b(treatment|condition|arm|version)s?\b", visit.page.text)
            yield not found, f"P{diary.number} on {visit.page.name}: {found}"


def the_flow_table_counts_everyone_once(record):
    arrived = Counter(diary.arm for diary in record.readers)
    for row in record.exports["flow"]:
        arm = row["treatment"] or ARMS[0]
        own = [diary for diary in record.readers if diary.arm == arm]
        chose = sum(bool(record.own_moves(diary)) for diary in own)
        yield int(row["arrived"]) == arrived[arm], f"{row}, but {arrived[arm]} read its terms"
        yield int(row["started"]) >= chose, f"{row}, but {chose} made a choice"
        left = sum(_left_in_mid_play(record, diary) for diary in own)
        yield int(row["left_playing"]) >= left, f"{row}, but {left} left a question for good"


def _left_in_mid_play(record, diary):
    """Unless another member's absence had ended their rounds too."""
    for_good = [slip for slip in diary.slips if slip.kind == "leaves for good"]
    rounds = record.rounds_of(diary.number)
    was_asked = bool(for_good and for_good[0].visit.page.field)
    return was_asked and not any(row.how == "lost" for row in rounds[-1:])


def _people(design):
    return design["participants"] - design.get("agent_seats", 0)


def _people_in_a_set(design):
    return set_size(design) * _people(design) // design["participants"]


def _queuers(record):
    return [diary for diary in record.readers if diary.terms.people_to_start]


def _waiting(record, arm, first, last, quantifier):
    """Those of an arm who had the lobby's page open at `all` or `any` of these seconds."""
    return [
        diary.number
        for diary in record.readers
        if diary.arm == arm
        if quantifier(
            any(visit.opened_at <= at <= visit.closed_at for visit in diary.in_lobby)
            for at in range(first, last + 1)
        )
    ]


def _starts(record):
    """Each set that started when it was full, and when the first of its people saw a round."""
    for key, part in record.sets.items() if starts_when_full(record.design) else ():
        before = ("Consent", "Instructions", "Quiz", "Earnings", "Stop")
        visits = [visit for diary in part.readers for visit in diary.visits]
        times = [v.opened_at for v in visits if v.page.name not in before and not v.page.is_lobby]
        if key[1] is not None and times:
            yield part, min(times)


PROMISES = [
    the_start_and_the_pay_for_waiting_are_announced,
    nobody_waits_beyond_their_own_limit,
    the_number_who_are_missing_is_true,
    play_starts_as_soon_as_enough_are_ready,
    only_people_who_are_there_start,
    if_too_few_come_the_terms_say_what_follows,
    waiting_is_paid_as_stated,
    all_who_agreed_are_paid_for_coming,
    a_set_has_the_stated_seats_and_agents,
    everyone_plays_the_arm_that_they_read,
    no_page_speaks_of_treatments,
    the_flow_table_counts_everyone_once,
]
