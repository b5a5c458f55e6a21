"""Answers with the next page itself, where oTree would redirect to it and load its rows again.

That halves a round's requests. Only a client that asks gets it, since it must then take the page's
address from Content-Location.
"""

from typing import Any
from urllib.parse import urljoin

from otree.bots.bot import ParticipantBot
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from coordlab.engine.positions import ROUND_PAGES
from coordlab.engine.seats import Seat
from coordlab.lab.otree_compat.reach import Original, wrap

_ASKS, _ADDRESS = "x-next-page", "content-location"


def install() -> None:
    wrap(ParticipantBot, "load_client", _asking_as_a_page_does)


def in_place_of(redirect: Response, request: Request, seat: Seat) -> Response:
    """Both pages share a transaction. So a study's own, which may fail, is redirected to."""
    if _ASKS in request.headers and seat.activity in ROUND_PAGES:
        return _Page(headers=dict(redirect.headers))
    return redirect


class _Page(Response):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = self.headers["location"]

        async def send_with_address(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).setdefault(_ADDRESS, path)
            await send(message)

        await scope["router"]({**scope, "method": "GET", "path": path}, receive, send_with_address)


def _asking_as_a_page_does(original: Original, bot: ParticipantBot) -> None:
    def take_address(response: Any, **_: object) -> None:
        response.url = urljoin(response.url, response.headers.get(_ADDRESS, ""))

    original(bot)
    bot._client.headers[_ASKS] = "1"
    bot._client.hooks["response"].append(take_address)
