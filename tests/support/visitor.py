"""A participant over HTTP and a websocket, who does what the pages' scripts would do."""

import asyncio
import json
from contextlib import asynccontextmanager, suppress
from urllib.parse import urljoin

import aiohttp

from tests.support.person import Screen

OUTAGE = (aiohttp.ClientConnectionError, aiohttp.ClientPayloadError, aiohttp.WSServerHandshakeError)


class Network:
    """A lab's network, which can fail for everyone at once."""

    def __init__(self):
        self.up, self.down, self.in_use = asyncio.Event(), asyncio.Event(), 0
        self.up.set()

    @asynccontextmanager
    async def connection(self):
        await self.up.wait()
        self.in_use += 1
        try:
            yield
        finally:
            self.in_use -= 1

    @asynccontextmanager
    async def failing(self):
        self.up.clear()
        self.down.set()
        while self.in_use:
            await asyncio.sleep(0.05)
        yield
        self.down.clear()
        self.up.set()


class Visitor:
    def __init__(self, client, link, network=None):
        self.client, self.link, self.network = client, link, network or Network()

    async def request(self, url, form=None):
        method = "GET" if form is None else "POST"
        asking = self.client.request(method, url, data=form, headers={"x-next-page": "1"})
        async with self.network.connection(), asking as answer:
            text = await answer.text()
        assert answer.status == 200 or 'id="notice"' in text, f"{answer.status} from {url}"
        return urljoin(str(answer.url), answer.headers.get("content-location", "")), text

    async def fetch(self, url, form=None):
        return Screen(*await self.request(url, form))

    async def reopen(self):
        while True:
            with suppress(*OUTAGE):
                return await self.fetch(self.link)
            await asyncio.sleep(0.3)

    @asynccontextmanager
    async def looking_at(self, screen):
        """Holds the page's socket open. Yields a task that ends when the page is out of date."""
        url = urljoin(screen.url, screen.attribute("data-socket"))
        async with self.network.connection(), self.client.ws_connect(url) as socket:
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
            status = json.loads(message.data)
            if status["step"] > screen.status["step"] or status["away"]:
                return

    async def stay(self, screen, seconds):
        """Keep the page open for a while or, if it is one to wait on, until the wait ends."""
        if "data-socket" not in screen.html:
            return await asyncio.sleep(seconds)
        async with self.looking_at(screen) as outdated:
            cut_off = asyncio.ensure_future(self.network.down.wait())
            waits = screen.name in ("Waiting", "Chat")
            ends = [cut_off, outdated] if waits else [cut_off]
            await asyncio.wait(
                ends, timeout=None if waits else seconds, return_when="FIRST_COMPLETED"
            )
            return cut_off.cancel()


def http_client():
    """One browser. Each request has a new connection, so none leads to a server that was killed."""
    connector = aiohttp.TCPConnector(limit=0, force_close=True)
    return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.CookieJar(unsafe=True))
