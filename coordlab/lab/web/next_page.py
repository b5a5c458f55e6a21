"""Answers with the next page itself, where oTree would redirect to it and load its rows again.

That halves the number of requests in a round. A browser must ask for it with a header, because it
then has to take the page's address from the Content-Location header.
"""

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from coordlab.engine.positions import ROUND_PAGES
from coordlab.engine.seats import Seat

_ASKS, _ADDRESS = "x-next-page", "content-location"


def in_place_of(redirect: Response, request: Request, seat: Seat) -> Response:
    """Do this only for a game's own pages. If a study's page failed, the form would be lost too."""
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
