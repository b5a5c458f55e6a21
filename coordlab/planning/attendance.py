"""Who comes to a simulated session and who leaves it, and what the live rules make of that."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agents.kernels import Floats
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.play.board import ABSENT, LOST, Board, Move
from coordlab.play.columns import AGENT, HUMAN, TAKEOVER
from coordlab.play.schedule import Schedule

MAX_RATE = 0.9


@dataclass(frozen=True)
class Attendance:
    no_shows: float = 0.0  # the probability that a person who was booked does not come
    dropouts: float = 0.0  # the probability that a person who came leaves for good, in some round

    def __post_init__(self) -> None:
        for name, rate in {"no-shows": self.no_shows, "dropouts": self.dropouts}.items():
            if not 0 <= rate <= MAX_RATE:
                raise InputError(
                    f"The rate of {name} is {rate:g}, but it is a share from 0 to {MAX_RATE}. "
                    "For one in ten, write 0.1."
                )

    @property
    def full(self) -> bool:
        return not self.no_shows and not self.dropouts

    def __str__(self) -> str:
        if self.full:
            return "full attendance"
        return f"{100 * self.no_shows:g}% no-shows, {100 * self.dropouts:g}% dropouts"

    def draw(self, design: Design, generator: np.random.Generator) -> Floats:
        """For each person who comes to one session, the share of its rounds that they stay for."""
        came = generator.binomial(design.participants - design.agent_seats, 1 - self.no_shows)
        return np.where(generator.random(came) < self.dropouts, generator.random(came), 1.0)


class Turnout(NamedTuple):
    """One session's groups, and who answers for each seat in each round, before any choice."""

    board: Board  # its moves have a source and no action
    stays: dict[int, int]  # for each person who came, the number of rounds before they leave

    def finishes(self, person: int) -> bool:
        return person in self.board.moves and self.stays[person] == len(self.board.periods)


def turnout(design: Design, seed: int, run: int, shares: Floats) -> Turnout:
    """Seat a session as live play does. The people who came have the first seats."""
    schedule, everyone = Schedule(design, seed, run), range(1, design.participants + 1)
    stays = {n: int(share * len(schedule.periods)) for n, share in enumerate(shares, 1)}
    if design.absent == "agent":
        agents, starters = list(everyone[len(stays) :]), list(everyone)
    else:
        agents = list(everyone[design.participants - design.agent_seats :])
        starters = schedule.starters([*stays, *agents], agents)
    board = Board(design, schedule, [n for n in agents if n in starters], starters, shuffled=True)
    for seats in board.matching_groups:
        while (period := board.period(seats[0])) < len(board.periods):
            _go_through(board, board.stretch(period), seats, stays)
    for person in stays.keys() & board.moves.keys():
        if board.moves[person][-1].source != HUMAN:
            board.pay_draws.draw_apart(person)
    return Turnout(board, stays)


def _go_through(board: Board, stretch: range, seats: list[int], stays: dict[int, int]) -> None:
    """Draw one matching group's groups, and follow them up to the next draw.

    A person who leaves in a round was still there when its groups were drawn.
    """
    # Someone's absence stops their group only if no agent takes their seat.
    leaves_in = {} if board.design.absent == "agent" else stays
    missing = [n for n in seats if leaves_in.get(n, stretch.stop) < stretch.start]
    board.regroup(stretch.start, seats, missing)
    for number in seats:
        if group := board.group(number, stretch.start):
            end = min(stretch.stop, *(leaves_in.get(n, stretch.stop) for n in group.members))
            sources = (_source(stays.get(number), period) for period in range(stretch.start, end))
            board.moves[number] += [Move(source, points=0.0) for source in sources]
            if end < stretch.stop:
                source = ABSENT if leaves_in.get(number) == end else LOST
                board.sit_out(number, range(end, stretch.stop), source)


def _source(stay: int | None, period: int) -> str:
    if stay is None:
        return AGENT
    return HUMAN if period < stay else TAKEOVER
