"""A game's chat, kept in oTree's own table of chat messages.

oTree's chat widget has no limits, takes lines after a page has closed, and confirms none.
"""

import time
from typing import Any

from otree.database import db
from otree.models import Participant
from otree.models_concrete import ChatMessage
from otree.templating import render
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from coordlab.lab import chat
from coordlab.lab.internals import lookups, navigation
from coordlab.lab.language import say
from coordlab.lab.open_pages import is_open
from coordlab.lab.positions import Phase
from coordlab.lab.view import SeatView


def channel(session_code: str, part: int, period: int, group: int | None) -> str:
    return f"coordlab-{session_code}-{part}-{period + 1}-{group}"


def lines(name: str, participant_ids: list[int]) -> list[ChatMessage]:
    rows = db.query(ChatMessage).filter(ChatMessage.participant_id.in_(participant_ids))
    return rows.filter_by(channel=name).order_by(ChatMessage.id).all()


def transcript(participant: Participant, view: SeatView) -> list[dict[str, Any]]:
    """This round's chat, for `lab/chat_lines.html`."""
    return [
        {"label": line.nickname, "text": line.body, "own": line.participant_id == participant.id}
        for line in _lines_of(participant, view)
    ]


def _lines_of(participant: Participant, view: SeatView) -> list[ChatMessage]:
    stored = navigation.stored_of(participant)
    if not stored or "chat" not in view.block.stages:
        return []
    members = view.play.board.members(view.seat.number, view.period)
    ids = [stored.participant_ids[number] for number in members]
    return lines(channel(stored.code, view.play.part, view.period, view.group), ids)


async def exchange(request: Request) -> Response:
    """Answers with the chat so far. A POST first adds its `text`, as the sender's line `number`."""
    participant = lookups.find(Participant, code=request.path_params["code"])
    view = participant and _in_chat(participant, request.path_params["round"])
    if not view:
        return JSONResponse({"refusal": say("The chat is over.")})
    refusal = ""
    if request.method == "POST":
        form = await request.form()
        refusal = _add(participant, view, str(form.get("text", "")), str(form.get("number", "")))
    shown = transcript(participant, view)
    html = render("lab/chat_lines.html", {"chat_lines": shown}).body.decode()
    return JSONResponse({"html": html, "refusal": refusal})


def _in_chat(participant: Participant, round_number: int) -> SeatView | None:
    """The seat's view, if it is in this round's chat and that is open."""
    if stored := navigation.stored_of(participant):
        seat = stored.seat_of(participant)
        page, play = seat.position, stored.live.play_for(seat)
        here = page.phase is Phase.CHAT and page.round_number == round_number
        if here and not seat.left and is_open(play, seat, page):
            return SeatView(play, seat, round_number)
    return None


def _add(participant: Participant, view: SeatView, typed: str, number: str) -> str:
    own = [line for line in _lines_of(participant, view) if line.participant_id == participant.id]
    text = chat.clean_line(typed)
    # A line whose answer was lost is sent again, with the same number.
    repeated = any(str(n) == number and line.body == text for n, line in enumerate(own, 1))
    if not text or repeated:
        return ""
    if refusal := chat.refusal(text, [line.timestamp for line in own], time.time()):
        return refusal
    ChatMessage.objects_create(
        channel=channel(participant._session_code, view.play.part, view.period, view.group),
        participant_id=participant.id,
        nickname=chat.label(view.play, view.seat.number, view.period),
        body=text,
    )
    for mate in view.play.group_mates(view.seat):
        mate.lines_heard += 1
    return ""


ROUTES = [Route("/p/{code}/chat/{round:int}", exchange, methods=["GET", "POST"])]
