"""Who is asked what in a game, and which seats a report keeps apart."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from agents.definitions import ACTION, Actions, Stage
from agents.games import Game

Seats = tuple[int, ...]

MOST_SEATS_APART = 8  # in a larger group without roles, the seats are pooled
EVERYONE = ""  # the role of all seats together


class Question(NamedTuple):
    """A column of answers, as the seats of one role give them."""

    name: str
    role: str
    actions: Actions
    seats: Seats

    @property
    def title(self) -> str:
        return title_of(self.name)

    @property
    def mean_says_most(self) -> bool:
        """Of two labelled answers a share says more, but the mean of 0 and 1 is a share already."""
        actions = self.actions
        return actions.ordered and (len(actions.labels) != 2 or actions.values == (0, 1))

    @property
    def labels(self) -> dict[float, str]:
        """The word for each possible answer. It is empty if any number in a range will do."""
        words = self.actions.labels or [f"{value:g}" for value in self.actions.values]
        return dict(zip(self.actions.values, words, strict=True))


def title_of(name: str) -> str:
    """A stage's or a draw's name. Its label would address a participant, and may differ by arm."""
    return name[0].upper() + name[1:]


def asked(stage: Stage, game: Game) -> Seats:
    """The seats that a stage may ask."""
    return stage.who or tuple(range(1, game.players + 1))


@lru_cache(maxsize=256)
def roles(game: Game) -> dict[str, Seats]:
    """The seats of each role. It is empty if all seats are alike.

    Where the design names no roles, seats are told apart by their number of neighbours or else, if
    the rules treat them differently, by their own number.
    """
    definition, seats = game.structure.definition, range(1, game.players + 1)
    degrees = [len(each) for each in definition.neighbours]
    if len(set(definition.seats)) > 1:
        return _seats_by(definition.seats)
    if 1 < len(set(degrees)) <= MOST_SEATS_APART:
        return _seats_by(f"{count} neighbour{'s' * (count != 1)}" for count in degrees)
    if not game.payoffs.symmetric and game.players <= MOST_SEATS_APART:
        return _seats_by(f"Seat {seat}" for seat in seats)
    return {}


def questions(game: Game, by_role: bool = True) -> list[Question]:
    """Each column of answers in the order of play, once for each role that gives it.

    Seats that choose from different lists are kept apart even without `by_role`.
    """
    role_of = {seat: role for role, seats in roles(game).items() for seat in seats}
    found: dict[tuple[str, Actions, str], list[int]] = defaultdict(list)
    for stage in game.structure.stages:
        for seat in asked(stage, game):
            role = role_of.get(seat, EVERYONE) if by_role else EVERYONE
            found[stage.name, stage.actions, role].append(seat)
    names = [(name, role) for name, _, role in found]
    return [
        Question(
            name,
            role if names.count((name, role)) == 1 else seats_in_words(seats, game),
            actions,
            tuple(sorted(seats)),
        )
        for (name, actions, role), seats in found.items()
    ]


def action_range(game: Game, name: str = ACTION) -> tuple[float, float]:
    """The lowest and the highest answer that any seat can give."""
    lists = [stage.actions for stage in game.structure.stages if stage.name == name]
    return min(each.lowest for each in lists), max(each.highest for each in lists)


def _seats_by(names: Iterable[str]) -> dict[str, Seats]:
    found: dict[str, list[int]] = defaultdict(list)
    for seat, name in enumerate(names, 1):
        found[name].append(seat)
    return {name: tuple(seats) for name, seats in found.items()}


def seats_in_words(seats: Sequence[int], game: Game) -> str:
    """The seats' roles if they are all the seats of those roles, and otherwise their numbers."""
    role_of = {seat: role for role, own in roles(game).items() for seat in own}
    names = list(dict.fromkeys(role_of.get(seat, EVERYONE) for seat in seats))
    if {seat for seat, role in role_of.items() if role in names} == set(seats):
        return " and ".join(names)
    first, last = min(seats), max(seats)
    if len(seats) > 2 and last - first + 1 == len(seats):
        return f"Seats {first} to {last}"
    return f"Seat{'s' * (len(seats) > 1)} {', '.join(map(str, seats))}"
