"""The seats' roles, and the seats that `who` and `to` name."""

from typing import Any

from agents.spelling import meant
from coordlab.games.formula import names, values
from coordlab.inputs.spelling import quoted

MAX_SEATS = 1000

Named = tuple[str | int, ...]  # roles and seat numbers

EVERYONE = ("group", "all", "everyone")


def read_seats(key: str, given: Any, example: str) -> tuple[str, ...]:
    seats = values.items(key, given, example)
    if not isinstance(seats, tuple) or not all(isinstance(role, str) for role in seats):
        reason = "it lists each seat's role in quotes (the number of seats is group_size)"
        values.refuse(key, seats, reason, example)
    if any(map(values.is_number, seats)):
        values.refuse(key, seats, "a role's name cannot be a number", example)
    if len(seats) == 1 or len(seats) > MAX_SEATS:
        values.refuse(key, seats, f"a group has 2 to {MAX_SEATS:,} seats", example)
    seats = tuple(map(values.tidy, seats))
    for role in values.labels(key, dict.fromkeys(seats), example):
        names.check_role(role)
    return seats


def read_named(key: str, given: Any, example: str) -> Named:
    listed = tuple(given) if values.is_list(given) else (given,)
    if not listed or not all(isinstance(item, str) or values.is_number(item) for item in listed):
        values.refuse(
            key, given, "it should be a role, a seat's number or a list of these", example
        )
    read_seat = values.whole(1, MAX_SEATS)
    return tuple(
        read_seat(key, item, "1") if values.is_number(item) else values.tidy(item)
        for item in listed
    )


def seats_named(
    key: str, named: Named, roles: tuple[str, ...], size: int
) -> tuple[int, ...] | None:
    """The seats' numbers in rising order, or None if they are the whole group."""
    found: set[int] = set()
    for item in named:
        if isinstance(item, int):
            if item > size:
                values.refuse(key, item, f"a group has only {size} seats", str(size))
            found.add(item)
        elif item in roles:
            found |= {seat for seat, role in enumerate(roles, 1) if role == item}
        elif item.lower() in EVERYONE:
            return None
        elif values.as_word(item) in ("team", "neighbours"):
            values.refuse(key, item, "that word can only stand alone, as a stage's to", "1")
        elif roles:
            reason = f"the roles in seats are {', '.join(dict.fromkeys(roles))}"
            values.refuse(key, item, reason, quoted(meant(item, roles) or roles[0]))
        else:
            values.refuse(key, item, "this design has no roles, which seats would list", "1")
    return tuple(sorted(found)) if 0 < len(found) < size else None
