"""The requests with which a chat's page sends and fetches lines.

We do not use oTree's chat widget, because it has no limit on length or speed, accepts lines after
the chat has ended, and does not tell the sender whether a line arrived.
"""

import time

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
from coordlab.lab.storage.stored import Stored
from coordlab.lab.web import navigation
from coordlab.pages.rounds import transcript
from coordlab.play.chat import clean_line
from coordlab.texts.language import say
from coordlab.texts.wording import worded


async def exchange(request: Request) -> Response:
    """Answer with the chat so far. A POST first adds `text` as the sender's line `number`."""
    participant = lookups.find(Participant, code=request.path_params["code"])
    stored = navigation.stored_of(participant) if participant else None
    if not stored:
        return JSONResponse({"refusal": say("The chat is over.")})
    with worded(stored.live.play_for(stored.seat_of(participant)).wording):
        return await _exchange(request, stored, participant)


async def _exchange(request: Request, stored: Stored, participant: Participant) -> Response:
    if not (view := _open_chat(stored, participant, request.path_params["round"])):
        return JSONResponse({"refusal": say("The chat is over.")})
    refusal = ""
    if request.method == "POST":
        form = await request.form()
        text, number = clean_line(str(form.get("text", ""))), str(form.get("number", ""))
        refusal = _add(view, text, number, stored.live.paused)
        lab.store.save(stored)
    html = render("lab/chat_lines.html", {"chat_lines": transcript(view)}).body.decode()
    return JSONResponse({"html": html, "refusal": refusal})


def _open_chat(stored: Stored, participant: Participant, round_number: int) -> SeatView | None:
    """The participant's view, if they are in this round's chat and it has not ended."""
    seat = stored.seat_of(participant)
    page, play = seat.position, stored.live.play_for(seat)
    here = page.phase is Phase.CHAT and page.round_number == round_number
    if here and not seat.left and is_open(play, seat, page):
        return SeatView(play, seat, round_number)
    return None


def _add(view: SeatView, text: str, number: str, paused: bool) -> str:
    """Add a line to the chat, or return the reason why it is refused."""
    lines = view.play.board.lines(view.seat.number, view.period)
    own = [line for line in lines if line.participant == view.seat.number]
    # If our answer to a line was lost, the page sends that line again with the same number.
    repeated = any(str(n) == number and line.text == text for n, line in enumerate(own, 1))
    if not text or repeated:
        return ""
    if refusal := chat.refusal(text, [line.time for line in own], time.time(), paused):
        return refusal
    view.play.say(view.seat, text)
    return ""


ROUTES = [Route("/p/{code}/chat/{round:int}", exchange, methods=["GET", "POST"])]
