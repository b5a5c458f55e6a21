"""Plays one session on a real server, second by second, with an experimenter at hand."""

import random

from tests.promises.designs import starts_when_full
from tests.promises.people import Person
from tests.promises.record import Diary, Record
from tests.support.formula_games import create_session

_LONGEST_SESSION = 1500  # seconds
_PATIENCE_WITHOUT_DEADLINES = 25


class Experimenter:
    """May pause, close the door or end early. Without deadlines, steps in when nothing moves."""

    def __init__(self, seed, design, session):
        chance = random.Random(f"experimenter {seed}")
        self._session, self._steps_in = session, design["absent"] == "wait"
        self._plan, self.commands = {}, []
        if chance.random() < 0.4:
            pause_at = chance.randint(6, 30)
            self._plan |= {pause_at: "pause", pause_at + chance.choice([3, 20]): "resume"}
        if chance.random() < 0.25:
            self._plan[chance.randint(12, 60)] = "end"
        if starts_when_full(design) and chance.random() < 0.3:
            self._plan.setdefault(chance.randint(4, 14), "close")

    def act(self, now, quiet_since):
        quiet_since = max([quiet_since, *(at for at, _ in self.commands)])
        if now in self._plan:
            self.command(now, self._plan[now])
        elif self._steps_in and now - quiet_since >= _PATIENCE_WITHOUT_DEADLINES:
            self._session.post("/AdvanceSession/{code}", advancemode="all")
            self.commands.append((now, "step in"))

    def command(self, now, command):
        self._session.command(command)
        self.commands.append((now, command))
        if command == "end":
            self._plan = {}


def as_drawn(person, page, answer):
    return answer


def play(server, config, seed, design, reconsider=as_drawn):
    session, now = create_session(server, config, design["participants"]), 0
    links = session.links[: design["participants"] - design.get("agent_seats", 0)]
    people = [
        Person(seed, number, link, lambda: now, reconsider, starts_when_full(design))
        for number, link in enumerate(links, 1)
    ]
    experimenter = Experimenter(seed, design, session)
    try:
        while not all(person.gone for person in people):
            assert now < _LONGEST_SESSION, "The session never ends."
            for person in people:
                person.act()
            visits = [person.browser.visits[-1] for person in people if person.browser.visits]
            experimenter.act(now, max((visit.opened_at for visit in visits), default=0))
            server.let_pass(1)
            now += 1
            for person in people:
                person.browser.listen()
        # A session rightly waits for those who left while nobody was waiting for them.
        if not session.finished():
            experimenter.command(now, "end")
        server.let_pass(1)
        now += 1
        diaries = [_come_to_be_paid(person) for person in people if person.browser.visits]
    finally:
        for person in people:
            person.browser.close()
    names = ("decisions", "absences", "payments", "chat", "flow")
    exports = {name: session.export(name) for name in names}
    return Record(design, session, diaries, experimenter.commands, exports)


def _come_to_be_paid(person):
    browser = person.browser
    browser.open_link()
    for _ in range(5):
        if browser.visit.page.name in ("Outcome", "RoundsLost", "Survey"):
            browser.submit({})
    return Diary(person.number, person.habit, browser.visits, person.slips)
