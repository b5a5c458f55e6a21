"""A person who comes from Prolific in real time, may leave on the way, and notes what they see."""

import asyncio
import json
import math
import re
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic
from urllib.parse import urljoin

import aiohttp

from tests.support.visitor import OUTAGE, Visitor, http_client

POINTS_OF_LEAVING = ("consent", "reading", "lobby", "play")
WAYS_OF_LEAVING = ("closes", "falls silent", "stops")
_SECONDS_TO_RECONNECT = 1  # as in seat.js
_SECONDS_OF_SILENCE = 20  # until the connection is dropped too


@dataclass(eq=False)
class Diary:
    """Times are by `monotonic`."""

    id: str
    leaves_in: str | None
    way: str
    instructions: str = ""  # empty for someone who never agreed to take part
    ready_at: float | None = None
    wait_ended_at: float | None = None
    limits: list = field(default_factory=list)  # each time that the waiting page gave as its end
    played: bool = False
    choices: dict = field(default_factory=dict)  # by round
    left_at: float = math.inf
    last_answer_at: float = 0.0  # to a message on the page's socket
    last_page: object = None
    responses: list = field(default_factory=list)  # when each request was sent, and its seconds


class Tab(Visitor):
    """Keeps one socket open from page to page, and connects again after an outage."""

    def __init__(self, client, diary):
        super().__init__(client, link=None)
        self.screen, self.status, self.answers = None, None, True
        self._diary, self._news, self._listening = diary, asyncio.Event(), None

    async def load(self, url, form=None):
        """After an outage, the person sends the same request again."""
        while True:
            with suppress(*OUTAGE):
                sent_at = monotonic()
                self.screen = await self.fetch(urljoin(self.link, url), form)
                break
            await asyncio.sleep(_SECONDS_TO_RECONNECT)
        self._diary.responses.append((sent_at, monotonic() - sent_at))
        if "data-socket" in self.screen.html:
            self._note(self.screen.status)
            socket = urljoin(self.link, self.screen.attribute("data-socket"))
            self._listening = self._listening or asyncio.ensure_future(self._keep_in_touch(socket))

    async def until_out_of_date(self, seconds=None):
        """Whether the server has moved on within this time."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self.status["step"] <= self.screen.status["step"] and not self.status["away"]:
                    self._news.clear()
                    await self._news.wait()
                return True
        return False

    async def close(self):
        if self._listening:
            self._listening.cancel()
            await asyncio.wait([self._listening])

    async def _keep_in_touch(self, url):
        while self.answers:
            with suppress(*OUTAGE):
                async with self.client.ws_connect(url) as socket:
                    async for message in socket:
                        if message.type == aiohttp.WSMsgType.TEXT and self.answers:
                            await socket.send_str("here")
                            self._diary.last_answer_at = monotonic()
                            self._note(json.loads(message.data))
            await asyncio.sleep(_SECONDS_TO_RECONNECT)

    def _note(self, status):
        self.status = status
        self._news.set()
        if status["waiting"] == "lobby" and self._diary.wait_ended_at is None:
            self._diary.limits.append(monotonic() + status["deadline"])


class Recruit:
    def __init__(self, prolific, chance, share_leaving, reading_seconds):
        self._prolific, self._chance, self._reading_seconds = prolific, chance, reading_seconds
        leaves_in = chance.choice(POINTS_OF_LEAVING) if chance.random() < share_leaving else None
        id = f"{chance.getrandbits(96):024x}"
        self.diary = Diary(id, leaves_in, chance.choice(WAYS_OF_LEAVING))
        self._last_round = chance.choice([1, 2])  # of someone who leaves during play

    async def take_part(self):
        async with http_client() as self._browser:
            self._tab = tab = Tab(self._browser, self.diary)
            start = f"{self._prolific.url}/start/{self.diary.id}"
            async with self._browser.get(start, allow_redirects=False) as answer:
                tab.link = answer.headers["location"]
            try:
                await tab.load(tab.link)
                while tab.screen.name not in ("Earnings", "NoSeat") and self._is_here:
                    await self._work_on(tab.screen)
                await self._go_back_to_prolific()
            finally:
                await tab.close()

    @property
    def _is_here(self):
        return self.diary.left_at == math.inf

    async def _work_on(self, screen):
        tab, diary = self._tab, self.diary
        if screen.name == "Waiting" and screen.status["waiting"] == "lobby":
            return await self._wait_in_lobby()
        diary.played |= diary.ready_at is not None
        if screen.name == "Waiting":
            await tab.until_out_of_date()
            return await tab.load(screen.url)
        if screen.name == "Instructions":
            diary.instructions = screen.text
            await asyncio.sleep(self._chance.uniform(0.2, 1) * self._reading_seconds)
        else:
            await asyncio.sleep(self._chance.uniform(0.1, 0.5 if screen.name == "Quiz" else 1.5))
        return await (self._leave() if self._leaves_on(screen) else self._answer(screen))

    async def _answer(self, screen):
        tab, diary, form = self._tab, self.diary, screen.usual_form()
        if screen.name == "Decision":
            form["action"] = diary.choices[screen.round] = self._chance.choice(screen.actions())
        await tab.load(screen.url, form)
        if screen.name == "Quiz" and tab.screen.name != "Quiz":
            diary.ready_at = monotonic()
            if tab.screen.name != "Waiting" or tab.status["waiting"] != "lobby":
                diary.wait_ended_at = diary.ready_at

    async def _wait_in_lobby(self):
        tab, diary = self._tab, self.diary
        patience = self._chance.uniform(0, 2) if diary.leaves_in == "lobby" else None
        if not await tab.until_out_of_date(patience):
            return await self._leave()
        diary.wait_ended_at = monotonic()
        return await tab.load(tab.screen.url)

    def _leaves_on(self, screen):
        """Someone who meant to leave the lobby, and got a group first, leaves during play."""
        if screen.name == "Decision":
            return self.diary.leaves_in is not None and screen.round >= self._last_round
        point = {"Consent": "consent", "Instructions": "reading"}.get(screen.name, "")
        return point == self.diary.leaves_in

    async def _leave(self):
        tab, way = self._tab, self.diary.way
        if way == "stops" and tab.screen.name == "Consent":
            await tab.load(tab.screen.url, {"consent": "no"})
        elif way == "stops":
            await tab.load(re.search(r"/p/\w+", tab.screen.url)[0] + "/stop", {"stop": "yes"})
        self.diary.left_at = monotonic()
        if way == "closes":
            await tab.close()
        elif way == "falls silent":
            tab.answers = False
            await asyncio.sleep(_SECONDS_OF_SILENCE)

    async def _go_back_to_prolific(self):
        """By the last page's button. Of those who see none, half return the submission."""
        screen = self._tab.screen
        if screen.name in ("Earnings", "NoSeat"):
            self.diary.last_page = screen
            button = re.search(r'href="([^"]+/submissions/complete[^"]+)"', screen.html)
            assert button, f"No way back to Prolific: {screen.text}"
            (await self._browser.get(button[1])).release()
        elif self._chance.random() < 0.5:
            (await self._browser.post(f"{self._prolific.url}/submissions/return")).release()
