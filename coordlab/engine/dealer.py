"""Which treatment a newcomer gets. It is fixed when they take a seat, before any instructions."""

from collections import Counter
from collections.abc import Callable, Container, Sequence

import numpy as np

from coordlab.design import Design
from coordlab.engine.positions import Activity
from coordlab.engine.roster import Roster
from coordlab.engine.seats import SILENCE_SECONDS, Seat
from coordlab.play.dealing import NO_COHORT, Deal, deal, open_places


class Dealer:
    """Until their cohort is formed, a person's `Seat.cohort` is their arm.

    Under `when_full`, the cohorts that have started have the keys that follow those of the arms.
    """

    def __init__(self, treatments: Sequence[Design], roster: Roster, clock: Callable[[], float]):
        self._design, self._roster, self._clock = treatments[0], roster, clock
        assert self._design.seed is not None
        self.deal: Deal = deal(treatments, self._design.seed, np.array([1]))
        self.arm_count = len(treatments)
        # These two are by the cohort's index in the deal, and the third by seat.
        self.arms: list[int] = self.deal.arms[0].tolist()
        self.sizes: list[int] = self.deal.seats[0].tolist()
        self._places: list[int] = self.deal.places[0].tolist()
        self._people = self._design.participants - self._design.agent_seats
        self._opened_at = clock()
        self._reading_seconds = max(treatment.reading_seconds for treatment in treatments)
        self.started: Container[int] = ()  # the keys of the session's cohorts

    def seats_for(self, arm: int) -> int:
        """How many seats each of the arm's cohorts has."""
        return max(size for own, size in zip(self.arms, self.sizes, strict=True) if own == arm)

    def key_of(self, index: int) -> int:
        """The key that a cohort of the deal has in the session."""
        return index + self.arm_count if self._design.start == "when_full" else index

    def planned_cohort(self, seat: Seat) -> int:
        """For agents and bots, which neither arrive nor leave."""
        return self._places[seat.number - 1]

    def deal_as_planned(self, seat: Seat) -> None:
        if (index := self.planned_cohort(seat)) == NO_COHORT:
            seat.agent = True
        else:
            seat.cohort = self.arms[index]

    def yet_to_start(self, arm: int) -> list[int]:
        """The indices of the arm's cohorts that `when_full` has still to form."""
        own = (index for index, size in enumerate(self.sizes) if size and self.arms[index] == arm)
        return [index for index in own if self.key_of(index) not in self.started]

    def unplaced(self) -> list[Seat]:
        """The seats that are in no matching group that has started under `when_full`."""
        return [seat for seat in self._roster.seats.values() if seat.cohort < self.arm_count]

    def has_dropped_out(self, seat: Seat) -> bool:
        """Whether no group should count on this person. A script sends nothing while it reads."""
        now, is_watched = self._clock(), seat.connected or seat.activity is Activity.WAITING
        silence = now - max(seat.heard_at, self._opened_at)
        is_silent = silence > (SILENCE_SECONDS if is_watched else self._reading_seconds)
        return not seat.bot and (not seat.expected or seat.gone(now) or is_silent)

    def arm_for(self, seat: Seat, earlier_arm: int | None) -> int | None:
        """The arm of a newcomer who takes this seat, or None if no group could be formed for them.

        Someone who has been dealt an arm before can get no other.
        """
        if not self._design.is_dealt:
            return 0
        others = [each for each in self.unplaced() if each is not seat]
        holders = [each for each in others if each.came]
        staying = Counter(each.cohort for each in holders if not self.has_dropped_out(each))
        places = [
            index
            for index in self._places[: self._people]
            if index != NO_COHORT
            if self._design.start == "together" or self.key_of(index) not in self.started
        ]
        arms = [self.arms[index] for index in places]
        left = open_places(arms, staying)
        if self._design.start == "together":  # someone who dropped out may have kept their seat
            full = Counter(each.cohort for each in holders)
            possible = (arms[n] for n in left if full[arms[n]] < arms.count(arms[n]))
        else:
            missing, seats = Counter(places[n] for n in left), 1 + self.seats_on_offer(others)
            possible = (arms[n] for n in left if missing[places[n]] <= seats)
        return next((arm for arm in possible if earlier_arm in (None, arm)), None)

    def seats_on_offer(self, seats: list[Seat]) -> int:
        """How many of these seats newcomers could still take."""
        return sum(self._roster.is_on_offer(seat, self._clock()) for seat in seats)

    def share_out_empty_seats(self) -> None:
        """At a session's start, give each arm as many as make up its cohort."""
        seats = list(self._roster.seats.values())[: self._people]
        empty = [s for s in seats if not s.came and self.planned_cohort(s) != NO_COHORT]
        places = [index for index in self._places[: self._people] if index != NO_COHORT]
        left = open_places(places, Counter(seat.cohort for seat in seats if seat.came))
        for seat, place in zip(empty, left, strict=False):
            seat.cohort = places[place]
