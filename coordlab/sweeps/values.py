"""Reads the values that one key of a sweep takes."""

import re
from collections.abc import Iterable
from decimal import Decimal

import numpy as np

from coordlab.errors import InputError
from coordlab.inputs.number_lists import LIKELY_AMOUNT, check_separators
from coordlab.inputs.spelling import PARAMETER_PREFIX

MAX_CELLS = 10_000

_AMOUNTS = ("costs", "benefit", "constant", "b")
_FLAT_LIST = re.compile(r"\s*[\[(]([^\[\](){}]*)[\])]\s*")
_HALF = re.compile(r"\s*0,[2-9]\d*\s*")
_NUMBER = r"\s*(-?\d*\.?\d+)\s*"
_RANGE = re.compile(f"{_NUMBER}:{_NUMBER}(?::{_NUMBER})?")


def values_of(key: str, given: object, takes_a_list: bool = False) -> list[object]:
    """A collection's items, or those of a text such as "2,3,4" or "0.1:0.9:0.2".

    The text "[2,3,4]" is three values too, unless one value of the key is itself a list.
    """
    values: list[object] = []
    if isinstance(given, str):
        flat = _FLAT_LIST.fullmatch(given)
        given = flat[1] if flat and not takes_a_list else given
        given = _line_ups(given) if key == "agent" else _listed(key, given)
    for value in given if isinstance(given, Iterable) else [given]:
        values.append(value.item() if isinstance(value, np.generic) else value)
        if len(values) > MAX_CELLS:
            raise InputError(f"{key} has over {MAX_CELLS:,} values, the limit for a whole sweep.")
    if not values:
        raise InputError(f"{key} has no values to sweep. List them, as in rounds=10,20,50.")
    return values


def _listed(key: str, text: str) -> Iterable[str]:
    if not re.search(r"[\[({]", text):
        # For a parameter, `4,5` is taken as two values, but `0,5` may mean a half and is refused.
        is_amount = key in _AMOUNTS or (key.startswith(PARAMETER_PREFIX) and _HALF.fullmatch(text))
        check_separators(key, text, LIKELY_AMOUNT if is_amount else 0)
    for item in filter(None, map(str.strip, _split_outside_brackets(text))):
        span = _RANGE.fullmatch(item)
        yield from _steps(key, *map(Decimal, span.groups("1"))) if span else [item]


def _split_outside_brackets(text: str) -> Iterable[str]:
    """A list, a table or a formula has commas of its own."""
    depth = start = 0
    for mark in re.finditer(r'"(?:\\.|[^"\\])*"|[][(){},;]', text):
        depth += (mark[0] in "[({") - (mark[0] in "])}")
        if mark[0] in ",;" and not depth:
            yield text[start : mark.start()]
            start = mark.end()
    yield text[start:]


def _steps(key: str, first: Decimal, last: Decimal, step: Decimal) -> Iterable[str]:
    if step <= 0 or last < first:
        raise InputError(
            f"{key}={first}:{last}:{step} is not a range. Write first:last:step, rising, "
            "as in 0.1:0.9:0.2."
        )
    return (f"{(first + n * step).normalize():f}" for n in range(int((last - first) / step) + 1))


def _line_ups(text: str) -> Iterable[list[str]]:
    """Commas separate learners, except before a parameter. A plus seats learners together."""
    for line_up in filter(str.strip, re.split(r";|,(?!\s*\w+\s*=)", text)):
        yield [spec.strip() for spec in re.split(r"\+(?=\s*[A-Za-z_])", line_up)]
