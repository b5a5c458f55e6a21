"""A participant over HTTP and a websocket, who does what the pages' scripts would do."""

import asyncio
import json
from contextlib import asynccontextmanager, suppress
from urllib.parse import urljoin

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
        if "data-socket" not in screen.html:
            yield None
            return
        url = urljoin(screen.url, screen.attribute("data-socket"))
        async with self.client.ws_connect(url) as socket:
            listening = asyncio.ensure_future(self._listen(socket, screen))
            try:
                yield listening
            finally:
                listening.cancel()
                await asyncio.wait([listening])

    async def _listen(self, socket, screen):
        async for message in socket:
            if message.type != aiohttp.WSMsgType.TEXT:
                return
            await socket.send_str("here")
            if (
                screen.name == "Waiting"
                and json.loads(message.data)["step"] > screen.status["step"]
            ):
                return

    async def stay(self, screen, seconds):
        """Keep the page open for a while or, if it is a waiting screen, until the wait ends."""
        async with self.looking_at(screen) as wait_is_over:
            await (wait_is_over if screen.name == "Waiting" else asyncio.sleep(seconds))


def http_client():
    """A connection for each request, so that none is used again after its server has died."""
    connector = aiohttp.TCPConnector(limit=0, force_close=True)
    return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())
