"""The numbers that chance decides before a round's first stage."""

from collections.abc import Mapping
from typing import Any

from agents.definitions import Draw
from coordlab.design import Changes
from coordlab.design.checks import within
from coordlab.errors import InputError
from coordlab.games.formula import names, values
from coordlab.games.formula.seats import read_named, seats_named
from coordlab.games.formula.values import InOrder, Key

MAX_DRAWS = 20

_KEYS = {
    "value": Key(values.formula, '"uniform(10, 90)"'),
    "each": Key(values.one_of("group", "seat", "matching_group"), '"seat"'),
    "every": Key(values.one_of("round", "block"), '"block"'),
    "shown": values.SHOWN,
    "to": Key(read_named, "1"),
    "label": values.LABEL,
    "about": values.SENTENCE,
    "decimals": Key(values.whole(0, 6), "2"),
}


def read_draws(key: str, given: Any, example: str) -> InOrder:
    """A formula alone is short for a table with that `value`."""
    tables = values.table(key, given, example)
    if len(tables) > MAX_DRAWS:
        raise InputError(f"There are {len(tables)} draws. Try {MAX_DRAWS} or fewer.")
    draws: dict[str, Changes] = {}
    for typed, table in tables.items():
        if (name := names.column_name("draw", typed)).lower() in map(str.lower, draws):
            raise InputError(f"The draw {name} is given twice. Keep one.")
        with within(f"the draw {name}"):
            own = table if isinstance(table, Mapping) else {"value": table}
            draws[name] = values.known_keys(own, _KEYS)
            if "value" not in draws[name]:
                raise InputError(
                    "value is missing. A block or a treatment that changes draws lists them all, "
                    'in full. Try value = "uniform(10, 90)".'
                )
    return InOrder(draws)


def draws_of(
    tables: Mapping[str, Mapping[str, Any]], roles: tuple[str, ...], size: int
) -> tuple[Draw, ...]:
    draws = []
    for name, table in tables.items():
        with within(f"the draw {name}"):
            to = seats_named("to", table.get("to", ()), roles, size)
            draws.append(Draw(name, **{**table, "to": to}))
    return tuple(draws)
