"""Named numbers, lists, and lists of lists."""

from typing import Any

from coordlab.design import Changes
from coordlab.errors import InputError
from coordlab.games.formula import names, values
from coordlab.inputs.number_lists import LIKELY_AMOUNT, check_separators

MAX_PARAMETERS = 100
MAX_NUMBERS = 10_000  # in one parameter

Parameter = float | tuple[float, ...] | tuple[tuple[float, ...], ...]


def read_parameters(key: str, given: Any, example: str) -> Changes:
    table = values.table(key, given, example)
    if len(table) > MAX_PARAMETERS:
        raise InputError(f"There are {len(table)} parameters. Try {MAX_PARAMETERS} or fewer.")
    found: dict[str, Parameter] = {}
    for typed, value in table.items():
        if (name := names.parameter_name(typed)) in found:
            raise InputError(f"{key}.{name} is given twice. Keep one.")
        found[name] = _parameter(f"{key}.{name}", value)
    return Changes(found)


def _parameter(key: str, given: Any) -> Parameter:
    if isinstance(given, str) and not given.lstrip().startswith("["):
        check_separators(key, given, LIKELY_AMOUNT)
        parts = values.items(key, given, "[4, 5, 6]")
        given = parts if len(parts) > 1 else given
    elif isinstance(given, str):
        given = values.items(key, given, "[4, 5, 6]")
    if not values.is_list(given):
        return _number(key, given)
    listed = list(given)
    is_table = any(map(values.is_list, listed))
    if is_table and not all(map(values.is_list, listed)):
        values.refuse(key, listed, "it mixes numbers and lists", "[[1, 2], [3, 4]]")
    rows = [list(row) for row in listed] if is_table else [listed]
    if not all(rows) or sum(map(len, rows)) > MAX_NUMBERS:
        values.refuse(key, listed, f"a list holds 1 to {MAX_NUMBERS:,} numbers", "[4, 5, 6]")
    if not is_table:
        return _numbers(key, listed)
    return tuple(_numbers(f"{key}[{place}]", row) for place, row in enumerate(rows, 1))


def _numbers(key: str, row: list[Any]) -> tuple[float, ...]:
    return tuple(_number(f"{key}[{place}]", item) for place, item in enumerate(row, 1))


def _number(key: str, value: Any) -> float:
    """As in a formula, true counts as 1 and false as 0."""
    if isinstance(value, str | bool) and (word := str(value).strip().lower()) in ("true", "false"):
        return int(word == "true")
    return values.number(key, value, "4")
