"""Who gets a seat, and who came and got none.

A label is oTree's `participant.label`: the name of a desk in a lab, or a recruitment site's ID.
Opening a link never takes a seat, because mail and chat programs open links to make previews.
"""

import hashlib
import re
import unicodedata
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from coordlab.engine import attendance
from coordlab.engine.seats import Seat

# Two answers of `Roster.greet`. The others are the attendance of someone who gets no seat.
CONSENT, OTHER_BROWSER = "consent", "other browser"

# The attendance of someone who agreed to take part and then lost the seat. They are owed the fee.
HAD_A_SEAT = (attendance.WITHDREW, attendance.LEFT, attendance.SPARE)
# The attendance of someone who was refused before they could answer the consent form.
_REFUSED = (attendance.LATE, attendance.TURNED_AWAY, attendance.REPEAT)

_MOST_SEATLESS = 5000  # so that a script cannot fill the database by opening links
# An open consent form reports to the server, but only once a minute if its tab is hidden.
_CONSENT_FORM_SECONDS = 90.0
# People often give their Prolific ID as an e-mail address, or copy the punctuation after it.
_PROLIFIC_ID = re.compile(r"([0-9a-f]{24})(@email\.prolific\.\w+)?\W*", re.IGNORECASE)


def clean_label(typed: str) -> str:
    printable = "".join(c for c in unicodedata.normalize("NFKC", typed) if c.isprintable())
    label = " ".join(printable.split())
    return found[1] if (found := _PROLIFIC_ID.fullmatch(label)) else label


def same_label(first: str, second: str) -> bool:
    return bool(first) and clean_label(first).casefold() == clean_label(second).casefold()


def label_hash(label: str) -> str:
    """Return a code by which a label can be recognised again, but from which it cannot be read."""
    return hashlib.sha256(clean_label(label).casefold().encode()).hexdigest()


@dataclass
class Caller:
    """Someone who has opened a start link."""

    label: str = ""
    browser: str = ""  # a random code from their cookie
    link: int | None = None  # the seat whose own link they opened
    attendance: str = ""  # set once they are known to have no seat
    former_labels: tuple[str, ...] = ()  # as in `Seat`
    erased: bool = False  # their label was erased, so a visit must not record it again
    admitted: bool = False  # the experimenter lets them in, although they joined another session
    fee_counted_earlier: bool = False  # as in `Seat`
    # Of someone who had a seat: their treatment, whether they passed the quiz, and their wait.
    arm: int | None = None
    was_ready: bool = False
    waited: float = 0.0

    def is_same_as(self, known: "Seat | Caller") -> bool:
        """The label decides if the link carried one. Otherwise the browser does."""
        return _has_label(known, self.label) if self.label else self.browser == known.browser != ""


class Roster:
    def __init__(self, seats: list[Seat], labels_travel: bool) -> None:
        self.seats = {seat.number: seat for seat in seats}
        self.seatless: list[Caller] = []
        self.closed = False
        # True where labels are recruitment IDs, which open their seat in any browser.
        # A desk's label is easy to guess, so it opens its seat only in the browser that took it.
        self.labels_travel = labels_travel
        # At the next save, these seats get a new participant code, so their old links stop working.
        self.rekeyed: set[int] = set()
        # These get a new code too, and their last holder's answers are deleted.
        self.vacated: set[int] = set()
        # The arm of a newcomer in a seat, given any arm that they had. None turns them away.
        self.arm_for: Callable[[Seat, int | None], int | None] = lambda seat, earlier: 0
        self._consent_forms: list[tuple[Caller, float]] = []  # with when each last reported

    def stored(self) -> dict[str, Any]:
        return {
            "seatless": [asdict(caller) for caller in self.seatless],
            "closed": self.closed,
        }

    @classmethod
    def restore(cls, stored: dict[str, Any], labels_travel: bool) -> Self:
        roster = cls([Seat(**seat) for seat in stored["seats"]], labels_travel)
        roster.seatless = [Caller(**caller) for caller in stored["seatless"]]
        roster.closed = stored["closed"]
        return roster

    # Finding people.

    @property
    def people(self) -> list[Seat]:
        return [seat for seat in self.seats.values() if seat.came]

    def seats_of(self, label: str) -> list[Seat]:
        """Return the seats that have this label, or had it before it was replaced or erased."""
        return [seat for seat in self.seats.values() if _has_label(seat, label)]

    def callers_of(self, label: str) -> list[Caller]:
        """Return those without a seat who have this label, or had it."""
        return [caller for caller in self.seatless if _has_label(caller, label)]

    def own_seat(self, caller: Caller) -> Seat | None:
        if caller.link and self.seats[caller.link].came:
            return self.seats[caller.link]
        if caller.link and not caller.label:
            return None  # one browser may open several seats' links, as in a rehearsal
        # Another app may have given two people the same label. Their browsers tell them apart.
        matching = filter(caller.is_same_as, self.people)
        return min(matching, key=lambda seat: seat.browser != caller.browser, default=None)

    def listed(self, caller: Caller) -> Caller | None:
        """Return this caller's entry among those without a seat."""
        return next((known for known in self.seatless if _is_entry_of(caller, known)), None)

    def is_on_offer(self, seat: Seat, now: float) -> bool:
        """Whether the seat is free, or a newcomer could take it from someone who has gone."""
        if not seat.came:
            return not self.closed and not seat.agent
        return not self.closed and seat.person and not seat.worked and seat.has_given_up(now)

    def at_consent_form(self, now: float) -> list[Caller]:
        """Return those who have the consent form open and have not answered it."""
        forms = [] if self.closed else self._consent_forms
        return [caller for caller, heard_at in forms if now - heard_at < _CONSENT_FORM_SECONDS]

    # What callers do.

    def greet(self, caller: Caller, now: float, took_part: bool = False) -> Seat | str:
        """Return the caller's own seat, or else the name of the page that they should see."""
        if seat := self.own_seat(caller):
            any_browser = caller.link == seat.number or self.labels_travel
            if not any_browser and seat.browser not in ("", caller.browser):
                return OTHER_BROWSER
            return seat if seat.consented or seat.left else CONSENT
        known = self.listed(caller)
        if known and known.attendance == attendance.WITHDREW and self.labels_travel:
            return known.attendance  # the Stop page told them that they cannot come back
        if known and known.attendance == attendance.SPARE:
            return known.attendance
        is_repeat = took_part and not (known and known.admitted)
        if not is_repeat and self._seat_for(caller, now):
            return CONSENT
        if known and known.attendance not in _REFUSED:
            return known.attendance
        refusal = attendance.LATE if self.closed else attendance.TURNED_AWAY
        refusal = attendance.REPEAT if is_repeat else refusal
        if caller.label or caller.link:
            self.put_on_list(caller, refusal)
        return refusal

    def hear_consent_form(self, caller: Caller, now: float) -> None:
        """Note that this caller has the consent form open."""
        self.close_consent_form(caller)
        earlier = [form for form in self._consent_forms if now - form[1] < _CONSENT_FORM_SECONDS]
        reader = replace(caller)
        if caller.erased or any(known.erased for known in self.callers_of(caller.label)):
            self.erase(reader)
        self._consent_forms = [*earlier[-_MOST_SEATLESS:], (reader, now)]

    def close_consent_form(self, caller: Caller) -> None:
        self._consent_forms = [
            (known, heard_at)
            for known, heard_at in self._consent_forms
            if not _is_entry_of(caller, known)
        ]

    def admit(self, caller: Caller, now: float) -> Seat:
        """Give a seat to a caller who was shown the consent form, and has agreed."""
        own = self.own_seat(caller)
        seat = own or self._seat_for(caller, now)
        assert seat is not None
        known = self.listed(caller)
        if not own:
            arm = self.arm_for(seat, known.arm if known else None)
            seat = self.vacate(seat, seat.left or attendance.LEFT) if seat.came else seat
            seat.cohort = arm or 0
        if known:
            self.seatless.remove(known)
            seat.fee_counted_earlier, seat.waited = known.fee_counted_earlier, known.waited
        if any(other.link == seat.number for other in self.seatless):
            self.rekeyed.add(seat.number)
        if not own:
            _take_label(seat, caller)
        seat.came = seat.consented = True
        seat.browser = caller.browser
        return seat

    def decline(self, caller: Caller) -> None:
        if seat := self.own_seat(caller):
            seat.left = attendance.DECLINED
        elif (known := self.listed(caller)) and known.attendance in HAD_A_SEAT:
            known.attendance = attendance.WITHDREW  # they keep the fee for having agreed before
        else:
            self.put_on_list(caller, attendance.DECLINED)

    # What the experimenter and other apps do.

    def put_on_list(self, caller: Caller, reason: str) -> None:
        """Record why the caller has no seat."""
        if known := self.listed(caller):
            known.attendance = reason
        elif len(self.seatless) < _MOST_SEATLESS:
            self.seatless.append(replace(caller, attendance=reason))
            if caller.erased:
                self.erase(self.seatless[-1])

    def vacate(self, seat: Seat, reason: str) -> Seat:
        """Free a seat before the start. Its holder goes on the list of those without a seat."""
        self.seatless.append(
            Caller(
                seat.label,
                seat.browser,
                attendance=reason,
                former_labels=seat.former_labels,
                erased=seat.erased,
                fee_counted_earlier=seat.fee_counted_earlier,
                arm=seat.cohort,
                was_ready=bool(seat.briefed),
                waited=seat.waited,
            )
        )
        self.seats[seat.number] = Seat(seat.number, label=seat.label if seat.label_assigned else "")
        self.vacated.add(seat.number)
        return self.seats[seat.number]

    def move(self, seat: Seat, label: str) -> None:
        """Close the seat to its browser, and open it to the next one that comes with the label."""
        if label and not same_label(label, seat.label):
            seat.former_labels, seat.label_assigned = (), False
        seat.label, seat.browser = label, ""
        self.seatless = [
            other
            for other in self.seatless
            if not (_has_label(other, label) and other.attendance in _REFUSED)
        ]
        self.rekeyed.add(seat.number)

    def relabel(self, seat: Seat, label: str) -> None:
        """Change a label as another app has asked. The person's start link goes on working."""
        if seat.came:
            _remember_label(seat)
        seat.label, seat.label_assigned = label, False

    def erase(self, person: Seat | Caller) -> None:
        """Delete a label. Its hash stays, so that the person's link does not record it again."""
        _remember_label(person)
        person.label, person.erased = "", True

    def close(self) -> None:
        self.closed = True
        for seat in self.seats.values():
            seat.agent = not seat.came

    def _seat_for(self, caller: Caller, now: float) -> Seat | None:
        """Return a free seat, or else the seat of the person who has been gone longest."""
        seats = [self.seats[caller.link]] if caller.link else list(self.seats.values())
        offered = [seat for seat in seats if self.is_on_offer(seat, now)]
        # A seat that was assigned to another label is the last choice among the free ones.
        free = [seat for seat in offered if not seat.came]
        free.sort(key=lambda seat: (not same_label(caller.label, seat.label), bool(seat.label)))
        given_up = sorted((s for s in offered if s.came), key=lambda s: (not s.left, s.heard_at))
        known = self.listed(caller)
        arm = known.arm if known else None
        return next((s for s in free[:1] + given_up if self.arm_for(s, arm) is not None), None)


def _has_label(person: Seat | Caller, label: str) -> bool:
    had_it = bool(label and person.former_labels) and label_hash(label) in person.former_labels
    return had_it or same_label(label, person.label)


def _remember_label(person: Seat | Caller) -> None:
    if person.label and label_hash(person.label) not in person.former_labels:
        person.former_labels = (*person.former_labels, label_hash(person.label))


def _take_label(seat: Seat, caller: Caller) -> None:
    """As in oTree, a label that an app assigned gives way to the link's, but not on a seat link."""
    is_other = bool(caller.label) and not same_label(caller.label, seat.label)
    seat.label_assigned = bool(seat.label) and (bool(caller.link) or not is_other)
    if not seat.label_assigned:
        seat.label = caller.label
    elif is_other:
        seat.former_labels = (label_hash(caller.label),)
    seat.erased = False


def _is_entry_of(caller: Caller, known: Caller) -> bool:
    if caller.link and not caller.label:
        return known.link == caller.link
    return caller.is_same_as(known)
