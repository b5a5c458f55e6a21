"""People who arrive at random: how long they wait, and who gets a group, by a live lobby's rules.

Everyone takes equally long to read, and nobody leaves the lobby. So people are ready in the order
in which they came, and a session that starts `when_full` has one open group at a time.
"""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, islice, repeat
from typing import NamedTuple

import numpy as np

from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.planning.attendance import Attendance
from coordlab.play.dealing import NO_COHORT, Deal, deal

_MOST_FOR_A_SEAT = 20  # people who are sent home for each seat, before a plan gives up

Waits = list[list[float]]  # in seconds, for each cohort of the deal


class Lobby(NamedTuple):
    """What one session's arrivals come to."""

    dealt: Deal
    waits: Waits  # of the people who were there when their cohort started
    sent_home: Waits  # of those whose time ran out before then
    seconds: float  # from the opening until the last wait ended


class TooSlowError(InputError):
    def __init__(self, design: Design, people: int) -> None:
        super().__init__(
            f"People arrive too slowly to fill groups of {people} within lobby_seconds = "
            f"{design.lobby_seconds}, so nearly all would be sent home. Recruit faster, or allow a "
            "longer wait."
        )


@lru_cache(maxsize=4096)
def drawn_lobby(
    treatments: tuple[Design, ...], seed: int, run: int, attendance: Attendance
) -> Lobby:
    """Arrivals go on for as long as there are seats. Without a rate, all who come are on time."""
    times: Iterator[float] = repeat(0.0, attendance.comers(treatments[0], run))
    if attendance.arrivals:
        generator = np.random.default_rng([seed, 3, run])
        gap = 3600 / attendance.arrivals / (1 - attendance.no_shows)
        times = accumulate(map(generator.exponential, repeat(gap)))
    return lobby(treatments, deal(treatments, seed, np.array([run])), times)


def lobby(treatments: Sequence[Design], dealt: Deal, times: Iterator[float]) -> Lobby:
    """`dealt` is one session's, and `times` says when each person is ready."""
    design = treatments[0]
    places = dealt.places[0, : design.participants - design.agent_seats]
    places = places[places != NO_COHORT]
    if design.start == "together":
        return _together(design, dealt, places.tolist(), times)
    sizes = np.bincount(places, minlength=dealt.seats.shape[1]).tolist()
    return _when_full(treatments, dealt, sizes, times)


def _together(design: Design, dealt: Deal, places: list[int], times: Iterator[float]) -> Lobby:
    """All start when the seats are taken, or when the first has waited for the lobby's time."""
    ready = list(islice(times, len(places)))
    start = min(ready[0] + design.lobby_seconds, ready[-1])
    waits: Waits = [[] for _ in dealt.arms[0]]
    for cohort, time in zip(places, ready, strict=True):
        if time <= start:
            waits[cohort].append(start - time)
    return Lobby(dealt, waits, [[] for _ in waits], start)


def _when_full(
    treatments: Sequence[Design], dealt: Deal, sizes: list[int], times: Iterator[float]
) -> Lobby:
    waits: Waits = []
    sent_home: Waits = [[] for _ in sizes]
    now, coming, patience = 0.0, next(times, math.inf), _MOST_FOR_A_SEAT * max(sum(sizes), 100)
    for arm, size, unmatched in zip(dealt.arms[0], sizes, sent_home, strict=True):
        design, waiting = treatments[arm], list[float]()
        while len(waiting) < size and (waiting or coming < math.inf):
            if waiting and coming > waiting[0] + design.lobby_seconds:
                now = waiting[0] + design.lobby_seconds
                if design.absent == "agent":
                    break
                unmatched.append(now - waiting.pop(0))
                if (patience := patience - 1) < 0:
                    raise TooSlowError(design, size)
            else:
                now, coming = coming, next(times, math.inf)
                waiting.append(now)
        waits.append([now - time for time in waiting])
    return Lobby(dealt, waits, sent_home, now)
