"""The requests of a chat's page.

oTree's chat widget has no limits, takes lines after a page has closed, and confirms none.
"""

import time
from typing import Any

from otree.models import Participant
from otree.templating import render
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from coordlab.engine import chat
from coordlab.engine.open_pages import is_open
from coordlab.engine.positions import Phase
from coordlab.engine.view import SeatView
from coordlab.lab.storage import lookups
from coordlab.lab.storage.state import lab
from coordlab.lab.web import navigation
from coordlab.play.chat import clean_line
from coordlab.texts.language import say


def transcript(view: SeatView) -> list[dict[str, Any]]:
    """This round's chat, for `lab/chat_lines.html`."""
    return [
        {"label": line.label, "text": line.text, "own": line.participant == view.seat.number}
        for line in view.play.board.lines(view.seat.number, view.period)
    ]


async def exchange(request: Request) -> Response:
    """Answers with the chat so far. A POST first adds its `text`, as the sender's line `number`."""
    participant = lookups.find(Participant, code=request.path_params["code"])
    view = participant and _in_chat(participant, request.path_params["round"])
    if not view:
        return JSONResponse({"refusal": say("The chat is over.")})
    refusal = ""
    if request.method == "POST":
        form = await request.form()
        refusal = _add(view, str(form.get("text", "")), str(form.get("number", "")))
        lab.store.save(lab.store.opened(participant._session_code))
    html = render("lab/chat_lines.html", {"chat_lines": transcript(view)}).body.decode()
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


def _add(view: SeatView, typed: str, number: str) -> str:
    lines = view.play.board.lines(view.seat.number, view.period)
    own, text = [line for line in lines if line.participant == view.seat.number], clean_line(typed)
    # A line whose answer was lost is sent again, with the same number.
    repeated = any(str(n) == number and line.text == text for n, line in enumerate(own, 1))
    if not text or repeated:
        return ""
    if refusal := chat.refusal(text, [line.time for line in own], time.time()):
        return refusal
    view.play.say(view.seat, text)
    return ""


ROUTES = [Route("/p/{code}/chat/{round:int}", exchange, methods=["GET", "POST"])]
