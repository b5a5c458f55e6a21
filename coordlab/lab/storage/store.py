"""The sessions that the server holds in memory.

When a transaction is rolled back, a session that it changed is dropped and read again. So memory
never holds a change that the database has lost.
"""

from collections.abc import Callable

from otree.database import db
from otree.models import Participant, Session
from starlette.exceptions import HTTPException

from coordlab.engine.seats import Seat
from coordlab.lab.otree_compat.participants import session_code
from coordlab.lab.otree_compat.rows import stored_vars
from coordlab.lab.storage import formats, lookups
from coordlab.lab.storage.stored import Stored, is_ours

_IDLE_SECONDS = 600  # a session that is not being played is dropped after this long without use


class Store:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._open: dict[str, Stored] = {}  # by session code
        self._uncommitted: set[str] = set()
        self._lost: set[str] = set()  # sessions that were dropped and must be read again

    def find(self, code: str) -> Stored | None:
        """Return the session and keep it in memory. Return None if it has none of the games."""
        if code not in self._open:
            session = lookups.find(Session, code=code)
            if session is None or not is_ours(session):
                return None
            self._open[code] = Stored(session, self._clock)
            self.save(self._open[code])
        self._open[code].used_at = self._clock()
        return self._open[code]

    def opened(self, code: str) -> Stored:
        if stored := self.find(code):
            return stored
        raise HTTPException(404, "There is no such session of a coordlab game.")

    def save(self, stored: Stored, by: Seat | None = None) -> None:
        already = stored.code in self._uncommitted
        self._uncommitted.add(stored.code)  # before writing, which may fail half-way
        if not stored.save(by) and not already:
            self._uncommitted.discard(stored.code)

    def follow_label(self, participant: Participant, label: object) -> None:
        """Copy a label that an app is setting to the seat, if its session is in memory."""
        if stored := self._open.get(session_code(participant)):
            seat, text = stored.seat_of(participant), "" if label is None else str(label)
            if text != seat.label:
                self._uncommitted.add(stored.code)
                stored.live.roster.relabel(seat, text)

    def active(self) -> dict[str, Stored | None]:
        """Return the sessions that the ticker must advance. None stands for one to read again."""
        for code, stored in list(self._open.items()):
            if self._clock() - stored.used_at > _IDLE_SECONDS and not stored.running:
                del self._open[code]
        lost, self._lost = self._lost, set()
        return {code: self._open.get(code) for code in lost | self._open.keys()}

    def open_running(self) -> None:
        """Go on with the sessions that were being played, even if nobody comes back to them."""
        for session in db.query(Session).all():
            if is_ours(session) and stored_vars(session)[formats.KEY]["running"]:
                self._lost.add(session.code)

    def forget(self, code: str) -> None:
        self._open.pop(code, None)

    def forget_all(self) -> None:
        """Drop every session. Each is read again, so its running deadlines start again."""
        self._lost.update(self._open)
        self._open.clear()

    def committed(self) -> None:
        self._uncommitted.clear()

    def rolled_back(self) -> None:
        for code, stored in list(self._open.items()):
            if code in self._uncommitted or stored.has_unsaved_moves:
                self.forget(code)
                self._lost.add(code)
        self._uncommitted.clear()
