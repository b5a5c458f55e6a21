"""Who gets a seat, and who came and got none. Only a person's own answer changes a seat."""

import unicodedata
from dataclasses import asdict, dataclass
from typing import Any, Self

from coordlab.engine import attendance
from coordlab.engine.seats import Seat

# What the door can say, beside the attendance of someone who gets no seat.
CONSENT, OTHER_BROWSER = "consent", "other browser"

_MOST_SEATLESS = 5000


def clean_label(typed: str) -> str:
    printable = "".join(c for c in unicodedata.normalize("NFKC", typed) if c.isprintable())
    return " ".join(printable.split())


def same_label(first: str, second: str) -> bool:
    return bool(first) and clean_label(first).casefold() == clean_label(second).casefold()


@dataclass
class Caller:
    """Someone at the door."""

    label: str = ""
    browser: str = ""
    link: int | None = None  # the seat whose own link they opened
    attendance: str = ""  # once they are known to have no seat

    def matches(self, label: str, browser: str) -> bool:
        return same_label(self.label, label) if self.label else self.browser == browser != ""


class Roster:
    def __init__(self, seats: list[Seat], labels_travel: bool) -> None:
        self.seats = {seat.number: seat for seat in seats}
        self.seatless: list[Caller] = []
        self.closed = False
        # A recruitment ID works in any browser. A desk's label is easily guessed, and must not.
        self.labels_travel = labels_travel
        # Seats whose old link and pages must stop working, and seats to wipe as well.
        self.rekeyed: set[int] = set()
        self.vacated: set[int] = set()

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

    @property
    def people(self) -> list[Seat]:
        return [seat for seat in self.seats.values() if seat.came]

    def greet(self, caller: Caller, now: float, took_part: bool = False) -> Seat | str:
        """The caller's own seat, or else what to tell them. A link's preview gets this far."""
        if seat := self._own_seat(caller):
            own_link = caller.link == seat.number or self.labels_travel
            if not own_link and seat.browser not in ("", caller.browser):
                return OTHER_BROWSER
            return seat if seat.consented or seat.left else CONSENT
        if not took_part and self._seat_for(caller, now):
            return CONSENT
        if (known := self._listed(caller)) and known.attendance not in _UNANSWERED:
            return known.attendance
        refusal = attendance.LATE if self.closed else attendance.TURNED_AWAY
        refusal = attendance.REPEAT if took_part else refusal
        if caller.label or caller.link:
            self._list(caller, refusal)
        return refusal

    def admit(self, caller: Caller, now: float) -> Seat:
        """Seat a caller who was greeted with the consent form, and has agreed."""
        own = self._own_seat(caller)
        seat = own or self._seat_for(caller, now)
        assert seat is not None
        if seat.came and not own:
            seat = self.vacate(seat, seat.left or attendance.LEFT)
        if known := self._listed(caller):
            self.seatless.remove(known)
        if any(other.link == seat.number for other in self.seatless):
            self.rekeyed.add(seat.number)
        seat.came = seat.consented = True
        seat.browser, seat.label = caller.browser, caller.label or seat.label
        return seat

    def decline(self, caller: Caller) -> None:
        if seat := self._own_seat(caller):
            seat.left = attendance.DECLINED
        else:
            self._list(caller, attendance.DECLINED)

    def has_declined(self, caller: Caller) -> bool:
        known = self._listed(caller)
        return known is not None and known.attendance == attendance.DECLINED

    def vacate(self, seat: Seat, reason: str) -> Seat:
        """Free a seat before the start. Its holder stays on the list."""
        self.seatless.append(Caller(seat.label, seat.browser, attendance=reason))
        self.seats[seat.number] = Seat(seat.number)
        self.vacated.add(seat.number)
        return self.seats[seat.number]

    def move(self, seat: Seat, label: str) -> None:
        """Close the seat to its browser, and open it to the next that comes with the label."""
        seat.label, seat.browser = label, ""
        self.seatless = [other for other in self.seatless if not _only_looked(other, label)]
        self.rekeyed.add(seat.number)

    def close(self) -> None:
        self.closed = True
        for seat in self.seats.values():
            seat.agent = not seat.came

    def _own_seat(self, caller: Caller) -> Seat | None:
        if caller.link and self.seats[caller.link].came:
            return self.seats[caller.link]
        if caller.link and not caller.label:
            return None  # one browser may open several seats' links, as in a rehearsal
        return next((s for s in self.people if caller.matches(s.label, s.browser)), None)

    def _seat_for(self, caller: Caller, now: float) -> Seat | None:
        """A free seat, or else that of the person who has been gone longest."""
        if self.closed:
            return None
        seats = [self.seats[caller.link]] if caller.link else list(self.seats.values())
        if free := [seat for seat in seats if not seat.came and not seat.agent]:
            return free[0]
        given_up = [s for s in seats if s.person and not s.worked and _has_given_up(s, now)]
        return min(given_up, key=lambda seat: (not seat.left, seat.heard_at), default=None)

    def _listed(self, caller: Caller) -> Caller | None:
        def is_caller(known: Caller) -> bool:
            if caller.link and not caller.label:
                return known.link == caller.link
            return caller.matches(known.label, known.browser)

        return next(filter(is_caller, self.seatless), None)

    def _list(self, caller: Caller, reason: str) -> None:
        if known := self._listed(caller):
            known.attendance = reason
        elif len(self.seatless) < _MOST_SEATLESS:
            self.seatless.append(Caller(caller.label, caller.browser, caller.link, reason))


_UNANSWERED = (attendance.LATE, attendance.TURNED_AWAY, attendance.REPEAT)


def _has_given_up(seat: Seat, now: float) -> bool:
    return bool(seat.left) or seat.gone(now) or (seat.away and not seat.present(now))


def _only_looked(caller: Caller, label: str) -> bool:
    return same_label(label, caller.label) and caller.attendance in _UNANSWERED
