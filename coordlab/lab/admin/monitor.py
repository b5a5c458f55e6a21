"""oTree's Monitor tab: what it shows, and what its buttons do in a session of the games."""

from contextlib import suppress
from html import escape
from typing import Any

import otree.export
from otree.channels.utils import channel_layer, session_monitor_group_name
from otree.models import Participant, Session

from coordlab.engine import commands
from coordlab.engine.positions import Activity
from coordlab.errors import InputError
from coordlab.lab.otree_compat.reach import Original, require, wrap
from coordlab.lab.storage.state import lab


def install() -> None:
    require(channel_layer, "_subs")
    wrap(otree.export, "get_rows_for_monitor", _labels_as_text)
    wrap(Participant, "_update_monitor_table", _only_if_watched)
    wrap(Session, "advance_last_place_participants", _advance_slowest)
    wrap(Session, "advance_selected_participants", _advance_selected)


def _labels_as_text(original: Original, participants: Any) -> list[dict[str, Any]]:
    return [row | {"label": escape(row["label"] or "")} for row in original(participants)]


def _only_if_watched(original: Original, participant: Participant) -> None:
    """oTree would start an event loop for each page, to tell a monitor that nobody has open."""
    if channel_layer._subs.get(session_monitor_group_name(participant._session_code)):
        original(participant)


def _advance_slowest(original: Original, session: Session, **options: Any) -> None:
    if not (stored := lab.store.find(session.code)):
        return original(session, **options)
    busy = [seat for seat in stored.live.roster.people if seat.expected]
    last = min((seat.position.index for seat in busy), default=0)
    slowest = [seat for seat in busy if seat.position.index == last]
    if slowest and slowest[0].activity is Activity.OTHER_PAGE:
        return session.advance_selected_participants(list(map(stored.participant, slowest)))
    with suppress(InputError):
        commands.advance_slowest(stored.live)
    lab.advance(stored)
    return None


def _advance_selected(original: Original, session: Session, participants: list[Any]) -> None:
    """On a game's own page oTree would submit a default for a person. There, it is a takeover."""
    if not (stored := lab.store.find(session.code)):
        return original(session, participants)
    for participant in participants:
        seat = stored.seat_of(participant)
        if seat.expected and seat.activity is Activity.OTHER_PAGE:
            original(session, [participant])
        else:
            commands.take_over(stored.live, seat)
    lab.advance(stored)
    return None
