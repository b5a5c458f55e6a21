"""Splits a pilot's sessions into cohorts, each of which plays as a plain session of its size."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from agents.kernels import Ints
from coordlab.design import Design
from coordlab.planning.arrivals import Lobby
from coordlab.play.dealing import Deal


class Cohorts(NamedTuple):
    """Some sessions' cohorts that have the same treatment and size."""

    arm: int  # among the treatments of those sessions
    design: Design  # as a plain session
    sessions: Ints
    places: Ints  # each one's place among its session's cohorts
    waits: list[list[float]] | None  # of each one's people, if they met in a lobby


def plain(treatment: Design, seats: int) -> Design:
    if not treatment.is_dealt:
        return treatment
    return treatment.for_seats(seats).with_changes({"start": "together", "assign": "session"})


def cohorts_in(
    treatments: Sequence[Design], sessions: Ints, dealt: Deal, lobbies: Sequence[Lobby]
) -> Iterator[Cohorts]:
    """`dealt` has a row for each session. So has `lobbies`, unless it is empty."""
    starts = dealt.seats > 0
    if lobbies and treatments[0].start == "when_full":  # no group starts without a person
        starts &= [list(map(bool, lobby.waits)) for lobby in lobbies]
    for arm, treatment in enumerate(treatments):
        own = starts & (dealt.arms == arm)
        for seats in np.unique(dealt.seats[own]).tolist():
            rows, places = np.nonzero(own & (dealt.seats == seats))
            pairs = zip(rows.tolist(), places.tolist(), strict=True)
            waits = [lobbies[row].waits[place] for row, place in pairs] if lobbies else None
            yield Cohorts(arm, plain(treatment, seats), sessions[rows], places, waits)
