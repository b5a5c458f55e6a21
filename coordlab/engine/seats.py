"""One place in a live session: who holds it, and whether they are there."""

import math
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any

from coordlab.engine.positions import AT_THE_DOOR, Activity, Position

# An open page answers the server every few seconds. After this silence, nobody is there.
SILENCE_SECONDS = 12.0
# A page that has just closed may only be giving way to the next.
_TURNING_SECONDS = 4.0

NEVER = -math.inf


def _unstored(default: Any) -> Any:
    return field(default=default, metadata={"stored": False})


@dataclass
class Seat:
    number: int
    agent: bool = False  # by design, or because nobody had taken the seat by the start
    came: bool = False  # somebody has taken it
    consented: bool = False
    bot: bool = False
    browser: str = ""  # the only one in which its label opens it; empty for the next to try
    worked: bool = False  # it holds answers from outside the briefing, so nobody can inherit it
    briefed: tuple[tuple[int, int], ...] = ()  # the games and blocks whose rules they have read
    away: bool = False  # missed a deadline, and is not waited for until they return
    left: str = ""  # the attendance of someone who has stopped for good
    extra_seconds: int = 0  # what the experimenter has added to the next deadline
    # Rounds of other apps, as "app.round", in which defaults were entered for the absent person.
    defaulted: tuple[str, ...] = ()
    met_defaults: bool = False  # defaults were entered for another member of their group

    # oTree stores these two.
    label: str = _unstored("")
    position: Position = _unstored(AT_THE_DOOR)  # noqa: RUF009  (it is frozen)

    # Times are not stored, so every deadline starts afresh after a restart.
    opened_at: float | None = _unstored(None)  # when the current page first showed
    due: float = _unstored(NEVER)  # when the time for the current page is up
    timed_since: float | None = _unstored(None)  # None while nobody would notice that
    heard_at: float = _unstored(NEVER)
    closed_at: float | None = _unstored(None)  # None while a page is open, or may be
    connected: bool = _unstored(False)
    awaited_at: float = _unstored(NEVER)  # when someone who waits for them was last heard from
    lines_heard: int = _unstored(0)  # rises when their chat has a new line
    refused_choice: bool = _unstored(False)  # a choice came too late, and they are yet to be told

    def stored(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _STORED}

    @property
    def person(self) -> bool:
        return self.came and not self.bot

    @property
    def expected(self) -> bool:
        """Whether others should wait for whoever holds this seat."""
        return self.came and not self.away and not self.left

    @property
    def activity(self) -> Activity:
        return Activity.FINISHED if self.left else self.position.activity

    def hear_request(self, now: float) -> None:
        self.heard_at, self.closed_at = now, None

    def hear_pages(self, now: float, heard_at: float | None) -> None:
        """Note when one of the seat's open pages last answered, or that it has none."""
        if heard_at is not None:
            self.heard_at, self.closed_at = max(self.heard_at, heard_at), None
        elif self.connected:
            self.closed_at = now
        self.connected = heard_at is not None

    def present(self, now: float) -> bool:
        return self.came and now - self.heard_at < SILENCE_SECONDS and not self.gone(now)

    def gone(self, now: float) -> bool:
        """Whether their last page is known to be closed."""
        return self.closed_at is not None and now - self.closed_at > _TURNING_SECONDS


_STORED = [each.name for each in fields(Seat) if not each.metadata]
# All that the database holds of a seat, as a tuple that is quick to make and to compare.
snapshot = attrgetter(*_STORED, "label", "position.part")
