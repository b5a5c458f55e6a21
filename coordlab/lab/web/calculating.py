"""The request with which a page's calculator asks what some choices would pay."""

from otree.models import Participant
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from coordlab.engine.view import SeatView
from coordlab.lab.storage import lookups
from coordlab.lab.web import frame, navigation
from coordlab.pages import rounds
from coordlab.texts.wording import worded


async def calculate(request: Request) -> Response:
    """It changes nothing, and uses only what the seat's present page may show."""
    participant = lookups.find(Participant, code=request.path_params["code"])
    if stored := navigation.stored_of(participant) if participant else None:
        seat = stored.seat_of(participant)
        for game in (game for game in stored.games if game.part == seat.position.part):
            view = SeatView(game.play_of(seat), seat, seat.position.round_number)
            with worded(game.play_of(seat).wording):
                reply = rounds.calculation(view, game.app.Texts, request.query_params)
            return frame.uncached(JSONResponse(reply))
    raise HTTPException(404)


ROUTES = [Route("/p/{code}/calculator", calculate)]
