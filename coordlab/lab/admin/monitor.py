"""oTree's Monitor tab: what it shows, and what its buttons do in a session of the games."""

from contextlib import suppress
from html import escape

from otree.models import Participant
from otree.views import admin
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from coordlab.engine import commands
from coordlab.engine.positions import Activity
from coordlab.engine.seats import Seat
from coordlab.errors import InputError
from coordlab.lab.otree_compat.patching import Original, wrap
from coordlab.lab.otree_compat.table import Patch
from coordlab.lab.storage.state import lab
from coordlab.lab.storage.stored import Stored
from coordlab.lab.web import escort


def install() -> None:
    wrap(Patch.MONITOR_ROWS, _labels_as_text)


def _labels_as_text(original: Original, participants: list[Participant]) -> list[dict[str, object]]:
    return [row | {"label": escape(row["label"] or "")} for row in original(participants)]


class AdvanceSession(admin.AdvanceSession):
    """The "Advance" buttons. In a game, oTree would record a default as a person's choice."""

    def post(self, request: Request, code: str) -> Response:
        form = self.get_post_data()
        if "advancemode" not in form and not form.get("selected_participant"):
            raise HTTPException(400, "Give advancemode or selected_participant.")
        if not (stored := lab.store.find(code)):
            return super().post(request, code)
        if selected := form.get("selected_participant"):
            if selected not in stored.numbers:
                raise HTTPException(404, "The session has no such participant.")
            _advance(stored, stored.live.seats[stored.numbers[selected]])
        else:
            _advance_slowest(stored)
        lab.advance(stored)
        return Response("ok")


def _advance_slowest(stored: Stored) -> None:
    busy = [seat for seat in stored.live.roster.people if seat.expected]
    last = min((seat.position.index for seat in busy), default=0)
    slowest = [seat for seat in busy if seat.position.index == last]
    if slowest and slowest[0].activity is Activity.OTHER_PAGE:
        for seat in slowest:
            _advance(stored, seat)
    else:
        with suppress(InputError):
            commands.advance_slowest(stored.live)


def _advance(stored: Stored, seat: Seat) -> None:
    """In a game's round this counts as a missed deadline. oTree submits any other page."""
    if seat.expected and seat.activity is Activity.OTHER_PAGE:
        participant = stored.participant(seat)
        escort.mark_defaults(stored, participant)
        participant.session.advance_selected_participants([participant])
    else:
        commands.take_over(stored.live, seat)
