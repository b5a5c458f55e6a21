"""One participant's place in a live session: who holds it, and whether they are there."""

import math
from dataclasses import dataclass, field, fields
from typing import Any

# How long a page request, or a tab that has just closed, still speaks for someone.
_REQUEST_SECONDS = 10.0
_RELOAD_SECONDS = 3.0


def _unstored(default: Any) -> Any:
    return field(default=default, metadata={"stored": False})


@dataclass
class Seat:
    number: int
    agent: bool = False  # from the start, or because nobody had claimed the seat by then
    came: bool = False  # a person claimed it in time
    turned_away: bool = False  # a person opened its link when it was an agent's
    bot: bool = False
    declined: bool = False
    consented: bool = False
    ready: bool = False  # passed the quiz
    away: bool = False  # an agent moves here until the person returns
    surveyed: bool = False
    extra_seconds: int = 0  # what the experimenter has added to the current deadline

    # Times are not stored, so every deadline starts afresh after a restart.
    arrived_at: float = _unstored(0.0)
    since: float = _unstored(0.0)  # when it could first make the coming move, or went away
    connected: bool = _unstored(False)
    requested_at: float = _unstored(-math.inf)
    closed_at: float = _unstored(-math.inf)

    def stored(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _STORED}

    @property
    def moves_itself(self) -> bool:
        return not self.agent and not self.away

    def present(self, now: float) -> bool:
        """Whether a person has one of this seat's pages open."""
        asked = now - self.requested_at < _REQUEST_SECONDS and self.closed_at < self.requested_at
        return self.came and (self.connected or asked)

    def gone(self, now: float) -> bool:
        """Not present, and not merely between two pages."""
        return not self.present(now) and now - self.closed_at > _RELOAD_SECONDS


_STORED = [part.name for part in fields(Seat) if not part.metadata]
