"""What a game declares: its payoffs, seats, draws, stages and feedback. Seats count from 1."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

ACTION, MESSAGE, BELIEF, CHAT = "action", "message", "belief", "chat"

# A named tuple of a game's numbers, whose class holds the game's kernels: see `agents.payoffs`.
Payoffs = Any

Shown = Literal["before", "after", "never"]
# Some seats, or those that stand in a relation to the seat that answered. None means everyone.
Audience = tuple[int, ...] | Literal["team", "neighbours"] | None


class GameError(ValueError):
    """The message names the setting, and a value that works."""


@dataclass(frozen=True)
class Actions:
    """The possible answers to a question."""

    lowest: float
    highest: float
    values: tuple[float, ...] = ()  # from the lowest up; empty if any number in range will do
    labels: tuple[str, ...] = ()  # one for each value; empty if people see the numbers
    ordered: bool = True

    @classmethod
    def among(
        cls, values: tuple[float, ...], labels: tuple[str, ...] = (), ordered: bool = True
    ) -> Actions:
        return cls(float(values[0]), float(values[-1]), tuple(map(float, values)), labels, ordered)

    def allows(self, answer: float) -> bool:
        return answer in self.values if self.values else self.lowest <= answer <= self.highest


@dataclass(frozen=True)
class Stage:
    """One question in a round. Stages may share a name if no seat is asked twice."""

    name: str
    actions: Actions
    who: tuple[int, ...] | None = None  # None means everyone
    when: str = ""  # a formula; a seat is asked only if it holds
    in_turn: bool = False
    shown: Shown = "before"
    to: Audience = None
    label: str = ""
    about: str = ""
    question: str = ""


@dataclass(frozen=True)
class Draw:
    """A number that chance decides before a round's first stage."""

    name: str
    value: str  # a formula
    each: Literal["group", "seat", "matching_group"] = "group"
    every: Literal["round", "block"] = "round"
    shown: Shown = "before"
    to: tuple[int, ...] | None = None
    label: str = ""
    about: str = ""
    decimals: int = 2


@dataclass(frozen=True)
class Feedback:
    """What a seat is shown when a round is over."""

    actions: Literal["all", "neighbours", "none"] = "all"  # whose answers to the last stage
    points: bool = True  # its own
    results: tuple[str, ...] = ()  # some of the game's `results`


@dataclass(frozen=True)
class Definition:
    """A game without its talk, its guesses and its place in a session."""

    payoffs: Payoffs
    stages: tuple[Stage, ...]
    # By the word that the design's `feedback` has for each.
    feedbacks: Mapping[str, Feedback] = field(hash=False)
    results: tuple[str, ...] = ()  # what is worked out for each seat besides its payoff
    draws: tuple[Draw, ...] = ()
    seats: tuple[str, ...] = ()  # each seat's role; empty if there are no roles
    neighbours: tuple[tuple[int, ...], ...] = ()  # of each seat; empty if there is no network
    guesses: Actions | None = None  # the possible beliefs; None if there is no one figure to guess
    guesses_by_seat: Mapping[int, Actions] = field(default_factory=dict, hash=False)  # if others
    cost: float = 0.0  # of a game whose costs are dealt to the groups

    @property
    def names(self) -> tuple[str, ...]:
        """Of its draws and its stages, in order."""
        draws, stages = (each.name for each in self.draws), (each.name for each in self.stages)
        return tuple(dict.fromkeys((*draws, *stages)))
