"""What the server keeps in memory between requests."""

import asyncio
import math
from collections.abc import Iterator
from contextlib import contextmanager

from otree.database import DBSession
from sqlalchemy import event

from agents.rounds import RoundError
from coordlab.engine.clock import Clock
from coordlab.engine.commands import paused_groups
from coordlab.engine.seats import Seat
from coordlab.lab.storage.store import Store
from coordlab.lab.storage.stored import Stored

ARRIVED_AT = "coordlab.arrived_at"  # a request's time of arrival, in its scope

_SLICE_SECONDS = 0.05  # agents work this long at a time, so that no person has to wait


class Lab:
    def __init__(self) -> None:
        self.clock = Clock()
        self.store = Store(self.clock)
        self._unread_forms: list[float] = []  # when each arrived
        self.woken = asyncio.Event()  # asks the ticker for a tick now
        self.ticking = False
        self.database_lock: object = None  # held by the database's only server

    @contextmanager
    def reading_form(self, arrived_at: float) -> Iterator[None]:
        """While a form waits to be read, no deadline after its arrival is enforced."""
        self._unread_forms.append(arrived_at)
        try:
            yield
        finally:
            self._unread_forms.remove(arrived_at)

    def advance(self, stored: Stored) -> bool:
        """Do what is due, and save it. Returns False if the ticker has work left to finish."""
        seconds = _SLICE_SECONDS if self.ticking else math.inf
        done = stored.live.advance(seconds, as_of=min(self._unread_forms, default=math.inf))
        # Bots from the command line have no ticker to come back for slow agents' answers.
        while not self.ticking and stored.live.wait_for_agents():
            stored.live.advance()
        self.store.save(stored)
        for play, seats in () if self.ticking else paused_groups(stored.live):
            if any(seat.bot for seat in seats):  # no experimenter will come to let them go on
                raise RoundError(play.failure(seats[0]))
        return done

    def follow(self, stored: Stored, seat: Seat) -> None:
        """Advance only this seat's group. The ticker sees to other groups and to deadlines."""
        if self.ticking:
            stored.live.follow(seat, _SLICE_SECONDS)
            self.store.save(stored, by=seat)
        else:
            self.advance(stored)


lab = Lab()


def install() -> None:
    event.listen(DBSession, "after_commit", lambda _: lab.store.committed())
    event.listen(DBSession, "after_soft_rollback", lambda *_: lab.store.rolled_back())
