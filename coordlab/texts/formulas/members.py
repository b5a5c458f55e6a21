"""What participants call the members of their group: by role where that will do, else by number."""

from collections.abc import Collection

from agents import Game
from coordlab.texts import wording_names as names
from coordlab.texts.formulas import plain


def everyone(game: Game) -> range:
    return range(1, game.players + 1)


def role_at(game: Game, seat: int) -> str:
    """The design's name for it, or "" in a game without roles."""
    roles = game.structure.definition.seats
    return roles[seat - 1] if roles else ""


def seats_by_role(game: Game) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for seat, role in enumerate(game.structure.definition.seats, 1):
        found.setdefault(role, []).append(seat)
    return found


def roles_of(game: Game, seats: Collection[int]) -> list[str]:
    """The roles that have exactly these seats between them. It is empty if there are none."""
    wanted = set(seats)
    whole = {role: own for role, own in seats_by_role(game).items() if wanted.issuperset(own)}
    return list(whole) if sum(map(len, whole.values())) == len(wanted) else []


def are_numbered(game: Game) -> bool:
    """Whether the rules tell members apart who have one role, so that people need their numbers."""
    definition = game.structure.definition
    if len(set(definition.seats)) == game.players and not definition.neighbours:
        return False
    lists = [seats for stage in definition.stages for seats in (stage.who, stage.to)]
    lists += [draw.to for draw in definition.draws]
    named = (seats for seats in lists if isinstance(seats, tuple) and len(seats) < game.players)
    return (
        bool(definition.neighbours)
        or game.payoffs.seats_differ
        or any(stage.in_turn for stage in definition.stages)
        or any(not roles_of(game, seats) for seats in named)
    )


def short_name(game: Game, seats: Collection[int]) -> str:
    """For a heading: "Worker", or "member 3"."""
    if roles := roles_of(game, seats):
        return plain.listed(map(names.role, roles))
    return _by_number(seats)


def full_name(game: Game, seats: Collection[int]) -> str:
    """For a sentence: "the members with the role Worker"."""
    if len(seats) == game.players:
        return plain.say("all members")
    if not seats:
        return plain.say("nobody")
    if roles := roles_of(game, seats):
        return plain.say(
            "{count:the member|the members} with the role {role}",
            count=len(seats),
            role=plain.either(list(map(names.role, roles))),
        )
    return _by_number(seats)


def others_name(game: Game, seats: Collection[int]) -> str:
    """The same for some of the reader's fellow members."""
    if len(seats) == game.players - 1:
        return plain.say("{count:the other member|all other members}", count=len(seats))
    if roles_of(game, [*seats, game.seat]) == [game.role]:
        return plain.say(
            "{count:the other member|the other members} with your role", count=len(seats)
        )
    return full_name(game, seats)


def _by_number(seats: Collection[int]) -> str:
    return plain.say(
        "{count:member|members} {numbers}", count=len(seats), numbers=plain.runs(seats)
    )
