"""Runs several times a second, to enforce deadlines and to tell the open pages of changes.

oTree's timeouts need a worker that devserver lacks, and each of its live messages costs several
queries under the global lock. So each page has one socket of ours, for its own status only.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass

from otree.database import db, session_scope
from otree.middleware import lock2
from starlette.websockets import WebSocket

from coordlab.engine.status import Status, statuses
from coordlab.lab.otree_compat.participants import SESSION_CODE
from coordlab.lab.storage.state import lab
from coordlab.lab.storage.stored import Stored
from coordlab.lab.web import escort

logger = logging.getLogger("coordlab")

_TICK_SECONDS = 0.25
_LEAST_REST_SECONDS, _REST_PER_TICK = 0.02, 15
_ESCORT_SECONDS = 1.0
_RESEND_SECONDS = 4.0  # each message is answered, which shows that the page is still there
_ROLL_CALL_SECONDS = 0.5
_NOT_YOUR_SEAT = 4404


@dataclass(eq=False)
class _Listener:
    socket: WebSocket
    participant: str
    session: str = ""
    answered_at: float | None = None  # until its first answer, being connected is enough
    sent: Status | None = None
    sent_at: float = 0.0

    def is_news(self, message: Status, now: float, every: float) -> bool:
        """Whether to send this message. The page counts a deadline down by itself."""
        if self.sent is None or now - self.sent_at >= every:
            return True
        was, left = self.sent["deadline"], message["deadline"]
        if was is None or left is None:
            return message != self.sent
        drift = abs(max(0.0, was - (now - self.sent_at)) - left)
        return drift > 1 or message | {"deadline": was} != self.sent


_News = list[tuple[_Listener, Status | None]]  # None closes the socket


class Ticker:
    def __init__(self) -> None:
        self._listeners: set[_Listener] = set()
        self._tasks: set[asyncio.Future[None]] = set()
        self._escorted_at = 0.0

    def start(self) -> None:
        with session_scope():
            lab.store.open_running()
        lab.ticking = True
        self._spawn(self._run())

    async def listen(self, socket: WebSocket) -> None:
        listener = _Listener(socket, socket.path_params["code"])
        await socket.accept()
        self._listeners.add(listener)
        lab.woken.set()
        try:
            while (await socket.receive())["type"] != "websocket.disconnect":
                listener.answered_at = lab.clock()
        finally:
            self._listeners.discard(listener)
            lab.woken.set()

    def _spawn(self, work: Awaitable[None]) -> None:
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _run(self) -> None:
        rest = _LEAST_REST_SECONDS
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(lab.woken.wait(), _TICK_SECONDS)
            await asyncio.sleep(rest)  # lets a burst of requests share one tick
            try:
                async with lock2:
                    lab.woken.clear()
                    lab.clock.tick()
                    began = time.perf_counter()
                    news = self._tick()
                    took = time.perf_counter() - began
                # A tick looks at every seat, so with many seats there are fewer ticks.
                rest = min(max(_REST_PER_TICK * took, _LEAST_REST_SECONDS), _TICK_SECONDS)
            except Exception:
                logger.exception("The database does not answer.")
                await asyncio.sleep(1)
                continue
            for listener, message in news:
                self._spawn(_send(listener, message))

    def _tick(self) -> _News:
        active, news = lab.store.active(), _News()
        by_session: dict[str, list[_Listener]] = {code: [] for code in active}
        for listener in list(self._listeners):
            listener.session = listener.session or _session_of(listener.participant, active)
            by_session.setdefault(listener.session, []).append(listener)
        escorting = lab.clock() - self._escorted_at >= _ESCORT_SECONDS
        self._escorted_at = lab.clock() if escorting else self._escorted_at
        for code, listeners in by_session.items():
            try:
                with session_scope():
                    # Looking a session up keeps it in memory, so do that only for an open page.
                    stored = (not listeners and active.get(code)) or lab.store.find(code)
                    news += _tick_session(stored, listeners, escorting)
            except Exception:
                logger.exception("Session %s could not be advanced.", code)
        self._listeners -= {listener for listener, message in news if message is None}
        return news


def _session_of(participant: str, active: dict[str, Stored | None]) -> str:
    for stored in active.values():
        if stored and participant in stored.numbers:
            return stored.code
    if not participant.isalnum():
        return ""
    with session_scope():
        return db.query(SESSION_CODE).filter_by(code=participant).scalar() or ""


def _tick_session(stored: Stored | None, listeners: list[_Listener], escorting: bool) -> _News:
    if stored is None:
        return [(each, None) for each in listeners]
    live, numbers, now, heard = stored.live, stored.numbers, lab.clock(), dict[int, float]()
    for listener in (each for each in listeners if each.participant in numbers):
        number, at = numbers[listener.participant], listener.answered_at or now
        heard[number] = max(heard.get(number, at), at)
    for number, seat in live.seats.items():
        seat.hear_pages(now, heard.get(number))
    if not lab.advance(stored):
        lab.woken.set()
    # This comes after the advance, which may have given a leaver's seat to an agent.
    news: _News = [(each, None) for each in listeners if each.participant not in numbers]
    listeners = [each for each in listeners if each.participant in numbers]
    every = _ROLL_CALL_SECONDS if live.roll_call else _RESEND_SECONDS
    live.roll_call = False
    seats = (live.seats[numbers[listener.participant]] for listener in listeners)
    for listener, message in zip(listeners, statuses(live, seats), strict=True):
        if listener.is_news(message, now, every):
            listener.sent, listener.sent_at = message, now
            news.append((listener, message))
    if escorting and not live.paused:
        escort.release_waiters(stored)
    return news


async def _send(listener: _Listener, message: Status | None) -> None:
    socket = listener.socket
    with suppress(Exception):  # the page has just gone
        await (socket.send_json(message) if message else socket.close(_NOT_YOUR_SEAT))
