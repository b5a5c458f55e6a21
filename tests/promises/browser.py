"""A browser without a screen: it does what our scripts do, and keeps all that reaches it."""

import json
import socket
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urljoin, urlsplit

from bs4 import BeautifulSoup
from websockets.client import ClientConnection
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

from tests.promises.pages import Page
from tests.support.server import PATIENCE, direct_client


@dataclass(eq=False)
class Visit:
    """One page, for as long as it was on the screen. Times are seconds from the session's start."""

    page: Page
    opened_at: float
    reopened: bool  # by the link, and not from the page before
    closed_at: float | None = None
    statuses: list = field(default_factory=list)  # each with the time at which it came
    sent: dict | None = None  # the form, which was sent at `closed_at`
    chat: list = field(default_factory=list)  # the time, the line if any, and the server's answer
    calculations: list = field(default_factory=list)  # the replies of the page's calculator

    def status_at(self, moment):
        return next((each for at, each in reversed(self.statuses) if at <= moment), {})

    def timer_at(self, moment):
        """The seconds that the page's timer shows, or None if it has none."""
        for at, status in reversed(self.statuses):
            if at <= moment:
                return None if status["deadline"] is None else status["deadline"] - (moment - at)
        return None


class StatusSocket:
    """A websocket that is read only when asked, so that the test needs no threads."""

    def __init__(self, url):
        address = urlsplit(url)
        self._socket = socket.create_connection((address.hostname, address.port), PATIENCE)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._protocol = ClientConnection(parse_uri(url.replace("http", "ws", 1)))
        self._protocol.send_request(self._protocol.connect())
        self._flush()
        while not self._protocol.events_received():  # the server's answer to the handshake
            self._protocol.receive_data(self._socket.recv(1))
        self._socket.setblocking(False)

    def new_statuses(self):
        with suppress(BlockingIOError):
            while received := self._socket.recv(65536):
                self._protocol.receive_data(received)
        frames = [each for each in self._protocol.events_received() if isinstance(each, Frame)]
        statuses = [json.loads(frame.data) for frame in frames if frame.opcode is Opcode.TEXT]
        if statuses:
            self._protocol.send_text(b"here")
        self._flush()
        return statuses

    def close(self):
        self._socket.close()

    def _flush(self):
        self._socket.sendall(b"".join(self._protocol.data_to_send()))


class Browser:
    def __init__(self, link, clock):
        self.link, self.visits, self.visit = link, [], None
        self._clock, self._client, self._socket = clock, direct_client(), None

    def open_link(self):
        self._load(self.link, reopened=True)

    def reload(self):
        self._load(self.visit.page.url)

    def submit(self, form):
        self.calculate()  # by now, others may have given answers that it must not give away
        self.visit.sent = form
        self._load(self.visit.page.url, form)

    def stop(self):
        self._load(f"/p/{self.link.split('/')[-1]}/stop")
        if 'name="stop"' in self.visit.page.html:
            self.submit({"stop": "yes"})

    def chat(self, line=None):
        """Send a line or, without one, fetch the others'."""
        url = urljoin(self.link, self.visit.page.attribute("data-url"))
        form = line and {"text": line, "number": len(self.visit.chat) + 1}
        answer = self._client.request("POST" if line else "GET", url, data=form).json()
        self.visit.chat.append((self._clock(), line, answer))

    def calculate(self):
        """Try out one case, which depends on nothing but the page."""
        if 'class="calculator"' not in self.visit.page.html:
            return
        box = BeautifulSoup(self.visit.page.html, "html.parser").find(class_="calculator")
        case = {
            field["data-input"]: field.get("value") or (field("option") or [{}])[-1].get("value", 2)
            for field in box(attrs={"data-input": True})
        }
        url = urljoin(self.link, f"/p/{self.link.split('/')[-1]}/calculator")
        self.visit.calculations.append(self._client.get(url, params=case).json())

    def listen(self):
        """Take in the server's news, and load the next page if this one is out of date."""
        visit = self.visit
        for status in self._socket.new_statuses() if self._socket else ():
            lines_before = visit.statuses[-1][1].get("lines")
            visit.statuses.append((self._clock(), status))
            if visit.page.name == "Chat" and status.get("lines") != lines_before:
                self.chat()
        if visit and visit.statuses:
            first, latest = visit.statuses[0][1], visit.statuses[-1][1]
            if latest["step"] > first["step"] and not latest["away"]:
                self.reload()

    def close(self):
        if self._socket:
            self._socket.close()
        if self.visit:
            self.visit.closed_at = self._clock()
        self.visit = self._socket = None
        self._client.close()

    def _load(self, url, form=None, reopened=False):
        method, headers = "GET" if form is None else "POST", {"x-next-page": "1"}
        answer = self._client.request(method, urljoin(self.link, url), data=form, headers=headers)
        assert answer.ok or 'id="notice"' in answer.text, f"{answer.status_code} from {url}"
        page = Page(urljoin(answer.url, answer.headers.get("content-location", "")), answer.text)
        if self.visit:
            self.visit.closed_at = self._clock()
        self.visit = Visit(page, self._clock(), reopened)
        self.visits.append(self.visit)
        self.calculate()
        if "data-socket" in page.html:
            self.visit.statuses.append((self._clock(), page.status))
            url = urljoin(self.link, page.attribute("data-socket"))
            self._socket = self._socket or StatusSocket(url)
