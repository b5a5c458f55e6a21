"""Lets a long job take turns with participants' requests at oTree's global lock."""

import asyncio
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import otree.middleware
from otree.channels import consumers
from otree.database import db
from otree.middleware import lock2
from sqlalchemy import event

from coordlab.lab.otree_compat.reach import replace

_TURN_SECONDS = 0.05


class Turns:
    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None  # None outside a server
        self._began = 0.0

    def start(self) -> None:
        self._loop = asyncio.get_running_loop()

    @contextmanager
    def taking(self) -> Iterator[None]:
        """For a thread whose request holds the lock. Whoever waits for it goes at each commit."""
        rows, self._began = db._db, time.monotonic()
        listener = (rows, "after_transaction_end", self._give_way)
        event.listen(*listener)
        try:
            yield
        finally:
            event.remove(*listener)

    def offer(self) -> None:
        """Commit the job's work so far, if its turn is over."""
        if self._is_over():
            db.commit()

    def _is_over(self) -> bool:
        in_thread = threading.current_thread() is not threading.main_thread()
        return bool(self._loop) and in_thread and time.monotonic() - self._began > _TURN_SECONDS

    def _give_way(self, rows: Any, transaction: Any) -> None:
        if self._loop and transaction.parent is None and self._is_over():
            asyncio.run_coroutine_threadsafe(_queue_again(), self._loop).result()
            self._began = time.monotonic()


turns = Turns()


def install() -> None:
    # All requests share one database connection. One that ran outside the lock, as oTree's exports
    # and creation of sessions do, could roll back a participant's decision.
    replace(otree.middleware, "PATHS_WITHOUT_LOCK", set())
    replace(consumers.BaseCreateSession, "lock", lock2)
    # At each query, a page would wait Python's usual 5 ms for the thread of an export.
    sys.setswitchinterval(0.0005)


async def _queue_again() -> None:
    lock2.release()
    await lock2.acquire()
