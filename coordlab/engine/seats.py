"""One seat in a live session: who holds it, and whether they are there."""

import math
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any

from coordlab.engine import attendance
from coordlab.engine.positions import AT_THE_DOOR, Activity, Position

# An open page answers the server every few seconds. After this long a silence, nobody is there.
SILENCE_SECONDS = 12.0
# A page also closes when the browser loads the next one, so we wait this long before believing it.
_PAGE_CHANGE_SECONDS = 4.0

NEVER = -math.inf

_UNSTORED = {"stored": False}


@dataclass(slots=True)
class Seat:
    number: int
    agent: bool = False  # by design, or because nobody had taken the seat by the start
    came: bool = False  # somebody has taken the seat
    consented: bool = False
    bot: bool = False
    # The code of the only browser in which the label opens the seat. If empty, any browser may.
    browser: str = ""
    # The holder has answered a page beyond the instructions and quiz, so nobody can take over.
    worked: bool = False
    briefed: tuple[tuple[int, int], ...] = ()  # the games and blocks whose rules they have read
    # Where the instructions differ by role: the game, the block and the role of each one they read.
    roles_read: tuple[tuple[int, int, str], ...] = ()
    away: bool = False  # they missed a deadline, and nobody waits for them until they return
    left: str = ""  # the attendance of someone who has stopped for good
    extra_seconds: int = 0  # what the experimenter has added to the next deadline
    fee_counted_earlier: bool = False  # an earlier session owes them the fee, so this one does not

    cohort: int = 0  # the key of the cohort that it plays in, or of the arm that it waits in
    # The wait for the first round. It goes by the time of day, so a restart does not lengthen it.
    waited: float = 0.0  # seconds, in earlier stays in the lobby
    waiting_since: float | None = None
    waited_it_out: bool = False  # they were in the lobby when play began, or when it was closed

    label_assigned: bool = False  # an app gave the seat its label before anybody came
    # Hashes of labels that were erased or replaced. A link with such a label still finds the seat.
    former_labels: tuple[str, ...] = ()
    erased: bool = False  # the experimenter has erased the label

    # In other apps, the computer enters oTree's default answers for someone who is absent.
    # A round is written as "app.round".
    defaulted: tuple[str, ...] = ()  # the rounds in which it did so for this seat
    met_defaults: bool = False  # it did so for another member of this seat's group
    met_defaults_in: tuple[str, ...] = ()  # in these rounds (release 0.2.0 did not record them)
    regrouped: bool = False  # their group was changed after an app's first round, to avoid that

    # These two are stored in oTree's Participant row.
    label: str = field(default="", metadata=_UNSTORED)
    position: Position = field(default=AT_THE_DOOR, metadata=_UNSTORED)

    # Times are not stored, so every deadline starts again after a restart of the server.
    # When the current page was first shown.
    opened_at: float | None = field(default=None, metadata=_UNSTORED)
    # When the time for the current page is up.
    due: float = field(default=NEVER, metadata=_UNSTORED)
    # When the countdown began. None while nobody is there to see it run out.
    timed_since: float | None = field(default=None, metadata=_UNSTORED)
    # When the holder's browser last answered.
    heard_at: float = field(default=NEVER, metadata=_UNSTORED)
    # When their last page closed. None while a page is open, or may be.
    closed_at: float | None = field(default=None, metadata=_UNSTORED)
    connected: bool = field(default=False, metadata=_UNSTORED)
    # When the browser of someone who waits for this seat last answered.
    awaited_at: float = field(default=NEVER, metadata=_UNSTORED)
    # Rises with each new line in their chat.
    lines_heard: int = field(default=0, metadata=_UNSTORED)
    # A choice of theirs came too late, and they have not been told yet.
    refused_choice: bool = field(default=False, metadata=_UNSTORED)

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
    def absent(self) -> bool:
        """Whether nobody will answer for this seat in other apps. A free seat may yet be taken."""
        return not self.bot and not self.expected and (self.came or self.agent)

    @property
    def activity(self) -> Activity:
        return Activity.FINISHED if self.left else self.position.activity

    def hear_request(self, now: float) -> None:
        self.heard_at, self.closed_at = now, None

    def hear_pages(self, now: float, heard_at: float | None) -> None:
        """Note when one of the seat's open pages last answered. None means that none is open."""
        if heard_at is not None:
            self.heard_at, self.closed_at = max(self.heard_at, heard_at), None
        elif self.connected:
            self.closed_at = now
        self.connected = heard_at is not None

    def present(self, now: float) -> bool:
        return self.came and now - self.heard_at < SILENCE_SECONDS and not self.gone(now)

    def gone(self, now: float) -> bool:
        """Whether their last page is known to be closed."""
        return self.closed_at is not None and now - self.closed_at > _PAGE_CHANGE_SECONDS

    def has_given_up(self, now: float) -> bool:
        """Whether a newcomer may have the seat. Someone who was sent home first reads why."""
        if self.left == attendance.SPARE:
            return not self.present(now)
        return bool(self.left) or self.gone(now) or (self.away and not self.present(now))

    def seconds_waited(self, time: float) -> float:
        since = self.waiting_since
        return self.waited if since is None else self.waited + max(time - since, 0.0)

    def stop_waiting(self, time: float) -> None:
        self.waited, self.waiting_since = round(self.seconds_waited(time), 3), None


_STORED = [each.name for each in fields(Seat) if not each.metadata]
# Everything that the database holds of a seat, as a tuple that is quick to make and to compare.
snapshot = attrgetter(*_STORED, "label", "position.part")
