"""A stand-in for Prolific on loopback. It follows the rules in Prolific's help pages.

The paths of the completion link and the placeholder are Prolific's. The other paths are our own.
"""

import asyncio
import re
from collections import Counter
from contextlib import asynccontextmanager
from decimal import Decimal

from aiohttp import web
from aiohttp.test_utils import TestServer

ACTIVE, SUBMITTED, APPROVED = "active", "awaiting review", "approved"
RETURNED, TIMED_OUT = "returned", "timed out"
COMPLETION_CODE, RETURN_CODE = "C0MPLETE", "N0CONSENT"
PLACEHOLDER = "{{%PROLIFIC_PID%}}"
MOST_LINES = 200


class Prolific:
    """One study. A submission holds a place until it is returned or its time is up."""

    def __init__(self, places, reward, seconds_allowed):
        self.places, self.reward, self.seconds_allowed = places, reward, seconds_allowed
        self.url = self.study_url = ""
        self.submissions, self.received = {}, Counter()  # both by ID
        self.freed_places = asyncio.Queue()

    @asynccontextmanager
    async def serving(self):
        app = web.Application()
        app.router.add_get("/start/{id}", self._start)
        app.router.add_get("/submissions/complete", self._complete)
        app.router.add_post("/submissions/return", self._return)
        app.router.add_post("/bonuses", self._pay_bonuses)
        async with TestServer(app, host="127.0.0.1") as server:
            self.url = f"http://127.0.0.1:{server.port}"
            yield self

    def link_for(self, code):
        return f"{self.url}/submissions/complete?cc={code}"

    def count(self, *statuses):
        return sum(status in statuses for status in self.submissions.values())

    def approve(self, id):
        """Only a submission that came with the completion code earns the reward."""
        if self.submissions.get(id) == SUBMITTED:
            self.submissions[id] = APPROVED
            self.received[id] += self.reward

    async def _start(self, request):
        id = request.match_info["id"]
        if id in self.submissions or self.count(ACTIVE, SUBMITTED, APPROVED) >= self.places:
            raise web.HTTPConflict(text="The study has no place for you.")
        self.submissions[id] = ACTIVE
        asyncio.get_running_loop().call_later(self.seconds_allowed, self._free, id, TIMED_OUT)
        onward = web.HTTPFound(self.study_url.replace(PLACEHOLDER, id))
        onward.set_cookie("prolific", id)
        raise onward

    async def _complete(self, request):
        id, code = request.cookies.get("prolific"), request.query.get("cc")
        if self.submissions.get(id) != ACTIVE or code not in (COMPLETION_CODE, RETURN_CODE):
            raise web.HTTPBadRequest(text="No submission of yours takes this code.")
        if code == RETURN_CODE:
            self._free(id, RETURNED)
        else:
            self.submissions[id] = SUBMITTED
        return web.Response(text=self.submissions[id])

    async def _return(self, request):
        self._free(request.cookies.get("prolific"), RETURNED)
        return web.Response()

    def _free(self, id, status):
        if self.submissions.get(id) == ACTIVE:
            self.submissions[id] = status
            self.freed_places.put_nowait(id)

    async def _pay_bonuses(self, request):
        """One bad line stops the whole batch."""
        lines = (await request.text()).splitlines()
        if not 0 < len(lines) <= MOST_LINES:
            raise web.HTTPBadRequest(text=f"A batch has 1 to {MOST_LINES} lines.")
        for line in lines:
            if not re.fullmatch(r"[0-9a-f]{24},\d+\.\d\d", line):
                raise web.HTTPBadRequest(text=f"{line!r} is not an ID and an amount.")
            if line[:24] not in self.submissions:
                raise web.HTTPBadRequest(text=f"{line[:24]} is not in the study.")
        for id, amount in (line.split(",") for line in lines):
            self.received[id] += Decimal(amount)
        return web.Response()
