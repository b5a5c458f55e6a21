"""All that the server process holds between requests."""

import asyncio
import math

from otree.database import DBSession
from sqlalchemy import event

from coordlab.lab.clock import Clock
from coordlab.lab.internals.store import Store
from coordlab.lab.internals.stored import Stored

_SLICE_SECONDS = 0.05  # agents' work is cut into slices, so that it never holds up a person


class Lab:
    def __init__(self) -> None:
        self.clock = Clock()
        self.store = Store(self.clock)
        self.unread_forms: list[float] = []  # when each arrived
        self.woken = asyncio.Event()  # asks the ticker for a tick now
        self.ticking = False

    def advance(self, stored: Stored) -> bool:
        """Do what is due, and save it. Returns False if the ticker has work left to finish."""
        seconds = _SLICE_SECONDS if self.ticking else math.inf
        done = stored.live.advance(seconds, as_of=min(self.unread_forms, default=math.inf))
        self.store.save(stored)
        return done


lab = Lab()


def install() -> None:
    event.listen(DBSession, "after_commit", lambda _: lab.store.committed())
    event.listen(DBSession, "after_soft_rollback", lambda *_: lab.store.rolled_back())
