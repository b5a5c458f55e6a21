"""The server's pulse: it enforces deadlines, knows whose page is open, and tells pages of changes.

oTree's timeouts need a worker that devserver lacks, and each of its live messages costs several
queries under the global lock. So pages hold one socket that carries nothing but their own status.
"""

import asyncio
import logging
import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from otree.database import db, session_scope
from otree.models import Participant
from starlette.websockets import WebSocket

from coordlab.lab import clock
from coordlab.lab.internals import store
from coordlab.lab.play import Play
from coordlab.lab.view import SeatView

logger = logging.getLogger("coordlab")

_TICK_SECONDS = 0.25
_SLICE_SECONDS = 0.05  # agents' work is cut into slices, so that it never holds up a person
_RESEND_SECONDS = 10  # keeps pages' countdowns true, and idle sockets open on Heroku


@dataclass(eq=False)
class _Listener:
    socket: WebSocket
    participant: str
    session: str = ""
    last_sent: object = None


_listeners: set[_Listener] = set()
_woken = asyncio.Event()
_task: asyncio.Task[None] | None = None


def advance(play: Play) -> None:
    """Do what is due now. A running server finishes any long job on its next ticks."""
    play.advance(_SLICE_SECONDS if _task else math.inf)


def message(status: dict[str, Any]) -> dict[str, Any]:
    """A seat's status with the seconds left in place of its deadline."""
    deadline = status["deadline"]
    return status | {"deadline": None if deadline is None else max(0, deadline - clock.now())}


def wake() -> None:
    _woken.set()


def start() -> None:
    global _task
    with session_scope():
        store.open_running()
    _task = asyncio.ensure_future(_run())


async def listen(socket: WebSocket) -> None:
    listener = _Listener(socket, socket.path_params["code"])
    await socket.accept()
    _listeners.add(listener)
    wake()
    try:
        while (await socket.receive())["type"] != "websocket.disconnect":
            pass
    finally:
        _listeners.discard(listener)
        wake()


async def _run() -> None:
    from otree.middleware import lock2

    while True:
        with suppress(TimeoutError):
            await asyncio.wait_for(_woken.wait(), _TICK_SECONDS)
        await asyncio.sleep(0.02)  # lets a burst of requests share one tick
        try:
            async with lock2:
                _woken.clear()
                news = _tick()
        except Exception:
            logger.exception("The database does not answer.")
            await asyncio.sleep(1)
            continue
        for listener, status in news:
            asyncio.ensure_future(_send(listener, status))  # noqa: RUF006


def _tick() -> list[tuple[_Listener, dict[str, Any] | None]]:
    news: list[tuple[_Listener, dict[str, Any] | None]] = []
    by_session: dict[str, list[_Listener]] = {code: [] for code in store.lost}
    store.lost.clear()
    active = store.active()
    for listener in list(_listeners):
        listener.session = listener.session or _session_of(listener.participant, active)
        if listener.session:
            by_session.setdefault(listener.session, []).append(listener)
        else:
            _listeners.discard(listener)
            news.append((listener, None))
    for code in by_session.keys() | {stored.code for stored in active}:
        listeners = by_session.get(code, [])
        try:
            with session_scope():
                news += _tick_session(code, listeners, active)
        except Exception:
            logger.exception("Session %s could not be advanced.", code)
            _listeners.difference_update(listeners)
            news += [(listener, None) for listener in listeners]
    return news


def _session_of(participant: str, active: list[store.Stored]) -> str:
    for stored in active:
        if participant in stored.numbers:
            return stored.code
    if not participant.isalnum():
        return ""
    with session_scope():
        return db.query(Participant._session_code).filter_by(code=participant).scalar() or ""


def _tick_session(
    code: str, listeners: list[_Listener], active: list[store.Stored]
) -> list[tuple[_Listener, dict[str, Any]]]:
    unwatched = next((s for s in active if s.code == code and not listeners), None)
    stored = unwatched or store.opened(code)
    play, news = stored.play, []
    play.watch({stored.numbers[listener.participant] for listener in listeners})
    if not play.advance(_SLICE_SECONDS):
        wake()
    store.save(stored)
    for listener in listeners:
        status = SeatView(play, play.seats[stored.numbers[listener.participant]], 1).status()
        if listener.last_sent != (sent := (status, clock.now() // _RESEND_SECONDS)):
            listener.last_sent = sent
            news.append((listener, message(status)))
    return news


async def _send(listener: _Listener, status: dict[str, Any] | None) -> None:
    with suppress(Exception):  # the page has just gone
        await (listener.socket.send_json(status) if status else listener.socket.close())
