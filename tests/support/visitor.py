"""A participant over HTTP and a websocket, who does what the pages' scripts would do."""

import asyncio
import json
from contextlib import asynccontextmanager, suppress

import aiohttp

from tests.support.person import Screen

OUTAGE = (aiohttp.ClientConnectionError, aiohttp.ClientPayloadError, aiohttp.WSServerHandshakeError)


class Visitor:
    def __init__(self, client, link):
        self.client, self.link = client, link

    async def fetch(self, url, form=None):
        async with self.client.request("GET" if form is None else "POST", url, data=form) as answer:
            screen = Screen(str(answer.url), await answer.text())
        assert answer.status == 200, f"{answer.status} from {url}: {screen.text[:300]}"
        return screen

    async def reopen(self):
        while True:
            with suppress(*OUTAGE):
                return await self.fetch(self.link)
            await asyncio.sleep(0.3)

    @asynccontextmanager
    async def looking_at(self, screen):
        """Holds the page's socket open. Yields a task that ends when a wait does."""
        origin = self.link.split("/InitializeParticipant")[0]
        async with self.client.ws_connect(origin + screen.attribute("data-socket")) as socket:
            listening = asyncio.ensure_future(self._listen(socket, screen))
            try:
                yield listening
            finally:
                listening.cancel()
                await asyncio.wait([listening])

    async def _listen(self, socket, screen):
        waits_past = int(screen.attribute("data-progress")) if screen.name == "Waiting" else None
        async for message in socket:
            waits = waits_past is not None and message.type == aiohttp.WSMsgType.TEXT
            if waits and json.loads(message.data)["progress"] > waits_past:
                return

    async def stay(self, screen, seconds):
        """Keep the page open for a while or, if it is a waiting screen, until the wait ends."""
        async with self.looking_at(screen) as wait_is_over:
            await (wait_is_over if screen.name == "Waiting" else asyncio.sleep(seconds))


def http_client():
    """A connection for each request, so that none is used again after its server has died."""
    connector = aiohttp.TCPConnector(limit=0, force_close=True)
    return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())
