"""A participant without a browser, who sends plain requests and only what each page offers."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from html import unescape
from urllib.parse import urljoin

from tests.support.page_text import plain
from tests.support.server import direct_client, until


@dataclass
class Screen:
    url: str
    html: str

    @property
    def name(self):
        """The page's class, or Consent, Waiting or NoSeat."""
        marks = {'id="waiting"': "Waiting", 'name="consent"': "Consent", 'id="notice"': "NoSeat"}
        found = next((name for mark, name in marks.items() if mark in self.html), None)
        return found or self.url.split("/")[-2]

    @property
    def status(self):
        return json.loads(self.attribute("data-status"))

    @property
    def round(self):
        return int(re.search(r"<h1>\D*(\d+)", self.html)[1])

    @cached_property
    def text(self):
        return plain(self.html)

    def attribute(self, name):
        return unescape(re.search(rf'{name}="([^"]*)"', self.html)[1])

    def element(self, id):
        return unescape(re.search(rf'id="{id}"[^>]*>([^<]*)', self.html)[1])

    @property
    def field(self):
        """The answer that the page asks for, if any."""
        if self.name == "Stage":
            return re.search(r'<input type="(?:radio|text)"[^>]* name="(\w+)"', self.html)[1]
        return {"Message": "message", "Belief": "belief", "Decision": "action"}.get(self.name)

    def actions(self):
        offered = re.findall(rf'name="{self.field}" value="([^"]+)"', self.html)
        return offered or [self.attribute("min"), self.attribute("max")]

    def usual_form(self):
        """A form that this page accepts. The quiz shows its answers after two attempts."""
        if self.name == "Quiz":
            hints = re.findall(r'id="note_(\d)">[^<]*?([−\d][\d.,]*)\.</p>', self.html)
            given = {f"quiz_{n}": "-777" for n in range(1, 9)}
            given |= dict(re.findall(r'name="(quiz_\d)" value="([^"]+)"', self.html))
            return given | {f"quiz_{n}": a.replace("−", "-").replace(",", "") for n, a in hints}
        if self.field:
            return {self.field: self.actions()[-1]}
        return {"consent": "yes"} if self.name == "Consent" else {}


class Person:
    def __init__(self, link, client=None):
        self.link, self.client = link, client or direct_client()
        self.open()

    def _show(self, response):
        assert response.ok or 'id="notice"' in response.text, (response, response.url)
        self.screen = Screen(response.url, response.text)
        return self.screen

    def open(self):
        return self._show(self.client.get(self.link))

    def reload(self):
        return self._show(self.client.get(self.screen.url))

    def submit(self, url=None, **form):
        return self._show(self.client.post(url or self.screen.url, form))

    def stop(self):
        """Follow the link that every page has, and confirm."""
        path = re.search(r"/p/\w+", self.screen.url)[0]
        return self.submit(urljoin(self.screen.url, f"{path}/stop"), stop="yes")

    def go_to(self, name):
        """Send the usual form on each page until the page with this name shows."""

        def arrived():
            tries = Counter()
            while self.screen.name not in (name, "Waiting", "Chat"):
                tries[self.screen.url] += 1
                stuck = tries[self.screen.url] > 5 or self.screen.name in ("Earnings", "NoSeat")
                assert not stuck, self.screen.text
                self.submit(**self.screen.usual_form())
            return self.screen.name == name or self.reload().name == name

        until(arrived)
        return self.screen

    def choose(self, action):
        self.go_to("Decision")
        return self.submit(action=action)


def seated(links):
    """People who have passed the quiz. The last may find that play has begun."""
    people = [Person(link) for link in links]
    for person in people:
        person.go_to("Quiz")
    for person in people:
        while person.screen.name == "Quiz":
            person.submit(**person.screen.usual_form())
    return people
