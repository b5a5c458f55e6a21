"""People who answer at once or at the last moment, lose track of time, leave, return and stop."""

import math
import random
from dataclasses import dataclass
from fractions import Fraction

from tests.promises.browser import Browser, Visit

HABITS = {
    "steady": 24, "hasty": 12, "last moment": 6, "idles": 6, "leaves and returns": 4,
    "leaves for good": 1, "stops": 3, "never comes": 1,
}  # fmt: skip
# The first person's habit goes by turns, so that a few seeds are enough to meet every kind of slip.
_FIRST_PERSONS = (
    "idles",
    "stops",
    "idles",
    "leaves and returns",
    "stops",
    "idles",
    "leaves for good",
)
_SLIPS = ("idles", "leaves and returns", "leaves for good", "stops")
_CHANCE_OF_SLIP = {"NewRules": 0.5, "Survey": 0.6, "Decision": 0.35, "Stage": 0.35, "Outcome": 0.2}
_CHANCE_ON_OTHER_PAGES, _CHANCE_BEFORE_PLAY = 0.08, 0.02
_CHANCE_IN_A_QUEUE = 0.5
_IDLING_WITHOUT_TIMER, _LONGEST_IDLING = 15, 130  # seconds


@dataclass
class Slip:
    kind: str
    visit: Visit
    ran_out_at: float | None = None  # when the page said that the others go on without them
    back_at: float | None = None


class Person:
    """`act` is called every second. `reconsider` may replace any answer before it is sent."""

    def __init__(self, seed, number, link, clock, reconsider, trickles_in):
        self.number, self.browser, self.slips = number, Browser(link, clock), []
        self._seed, self._clock, self._reconsider = seed, clock, reconsider
        self._chance = random.Random(f"person {seed} {number}")
        (self.habit,) = self._chance.choices(list(HABITS), HABITS.values())
        if number == 1:
            self.habit = _FIRST_PERSONS[seed % len(_FIRST_PERSONS)]
        self._most_slips = self._chance.choice([1, 1, 2])
        self._life = self._live(trickles_in)
        self.gone = False  # whether they will do nothing more

    def act(self):
        self.gone = next(self._life, "gone") == "gone"

    def _live(self, trickles_in):
        if self.habit == "never comes":
            return
        yield from self._wait(self._chance.randint(0, 3))
        if trickles_in:
            yield from self._wait(self._chance.choice([0, 0, 0, 4, 8, 14]))
        self.browser.open_link()
        while self.browser.visit and self.browser.visit.page.name not in ("Earnings", "NoSeat"):
            visit = self.browser.visit
            yield from self._slip(visit) if self._slips_on(visit) else self._work_on(visit)

    def _slips_on(self, visit):
        name = visit.page.name
        if self.habit not in _SLIPS or len(self.slips) >= self._most_slips or name == "Consent":
            return False
        if self.habit == "idles" and name in ("Waiting", "Chat"):
            return False
        if "missing" in visit.status_at(self._clock()):
            return self._chance.random() < _CHANCE_IN_A_QUEUE
        usual = _CHANCE_BEFORE_PLAY if name in ("Instructions", "Quiz") else _CHANCE_ON_OTHER_PAGES
        return self._chance.random() < _CHANCE_OF_SLIP.get(name, usual)

    def _slip(self, visit):
        if "missing" in visit.status_at(self._clock()):
            yield from self._stay(visit, self._chance.choice([0, 1, 3]))
        slip = Slip(self.habit, self.browser.visit)
        self.slips.append(slip)
        if self.habit == "stops":
            self.browser.stop()
        elif self.habit == "idles":
            yield from self._idle(slip)
        else:
            self.browser.close()
            if self.habit == "leaves and returns":
                yield from self._wait(self._chance.choice([2, 9, 16, 40]))
                self.browser.open_link()
        slip.back_at = self._clock() if self.habit in ("idles", "leaves and returns") else None

    def _idle(self, slip):
        """Look away until the time has run out. Then send the old form, or follow the link."""
        visit = slip.visit
        yield from self._stay(visit, _IDLING_WITHOUT_TIMER)
        if visit.timer_at(self._clock()) is not None:
            yield from self._stay(visit, _LONGEST_IDLING)
        if self._is_passed_over(visit):
            slip.ran_out_at = self._clock()
            yield from self._wait(self._chance.choice([0, 2, 4, 4, 25]))
        elif self.browser.visit.page.name == "RoundsLost":
            slip.ran_out_at = self._clock()
        if self.browser.visit is visit:
            if visit.page.field and self._chance.random() < 0.5:
                self.browser.submit(self._form(visit.page))
            else:
                self.browser.reload()

    def _work_on(self, visit):
        page = visit.page
        if page.name == "Chat":
            yield from self._stay(visit, self._chance.randint(0, 3))
            if self.browser.visit is visit:
                self.browser.chat(f"line {self._chance.randrange(10**6)}")
        if page.name in ("Waiting", "Chat"):
            yield from self._stay(visit, math.inf)
        elif self.habit == "last moment" and page.field and self._chance.random() < 0.5:
            while self._is_current(visit) and (visit.timer_at(self._clock()) or 0) > 1.5:
                yield
        elif self.habit != "hasty" and page.name != "Quiz":
            yield from self._stay(visit, self._chance.choice([0, 1, 1, 2]))
        if self.browser.visit is not visit:
            return
        if self._is_passed_over(visit) and page.name not in ("Instructions", "Quiz"):
            self.browser.reload()
            yield
        else:
            self.browser.submit(self._form(page))

    def _form(self, page):
        if not page.field:
            return page.usual_form()
        # An answer has a generator of its own, so that changing it changes nothing else.
        chance = random.Random(f"{self._seed} {self.number} {page.url.split('/')[-1]}")
        answer = self._reconsider(self, page, chance.choice(possible_answers(page)))
        return {page.field: f"{float(answer):g}"}

    def _is_passed_over(self, visit):
        return bool(visit.status_at(self._clock()).get("away"))

    def _is_current(self, visit):
        return self.browser.visit is visit and not self._is_passed_over(visit)

    def _stay(self, visit, seconds):
        until = self._clock() + seconds
        while self._is_current(visit) and self._clock() < until:
            yield

    def _wait(self, seconds):
        until = self._clock() + seconds
        while self._clock() < until:
            yield


def possible_answers(page):
    if page.buttons:
        return sorted(page.buttons)
    lowest, highest = page.slider_range
    return [lowest + (highest - lowest) * Fraction(step, 10) for step in range(11)]
