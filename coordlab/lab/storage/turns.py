"""Lets a long job, such as creating a large session, take turns with participants' requests.

All requests share one database connection, so each holds oTree's lock from start to end. A job runs
outside any request's lock. It takes the lock for one short turn at a time, and a turn can end only
when a transaction does.
"""

import asyncio
import threading
import time
from collections.abc import Awaitable
from contextlib import nullcontext
from typing import Any, TypeVar

from otree.database import DBSession, db
from otree.middleware import lock2
from sqlalchemy import event, orm
from starlette.endpoints import WebSocketEndpoint
from starlette.websockets import WebSocket

Result = TypeVar("Result")

_TURN_SECONDS = 0.05


class _Turn:
    def __init__(self) -> None:
        self.began = time.monotonic()
        self.ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.next_has_begun = threading.Event()

    @property
    def is_over(self) -> bool:
        """Only a thread can pause. The main thread must go on, because it runs the server."""
        in_thread = threading.current_thread() is not threading.main_thread()
        return in_thread and time.monotonic() - self.began > _TURN_SECONDS

    def wait_for_next(self) -> None:
        self.ended.get_loop().call_soon_threadsafe(self.ended.set_result, None)
        self.next_has_begun.wait()


_current: _Turn | None = None  # set while a job holds the lock


async def run(job: Awaitable[Result]) -> Result:
    """Run a job that does its slow work in a thread. The caller must not hold oTree's lock."""
    global _current
    task: asyncio.Future[Result] | None = None
    last: _Turn | None = None
    while task is None or not task.done():
        async with lock2:
            _current = turn = _Turn()
            if last:
                last.next_has_begun.set()
            task = task or asyncio.ensure_future(job)
            either: set[asyncio.Future[Any]] = {task, turn.ended}
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            _current, last = None, turn
    return task.result()


def offer() -> None:
    """Commit the job's work so far if its turn is over, so that others can go on."""
    if _current and _current.is_over:
        db.commit()


@event.listens_for(DBSession, "after_transaction_end")
def _pause_if_due(rows: orm.Session, transaction: orm.session.SessionTransaction) -> None:
    if _current and transaction.parent is None and _current.is_over:
        _current.wait_for_next()


class InTurns(WebSocketEndpoint):
    """The first base class for one of oTree's sockets, if each of its messages starts a job."""

    lock = nullcontext()

    async def on_receive(self, websocket: WebSocket, data: object) -> None:
        await run(super().on_receive(websocket, data))
