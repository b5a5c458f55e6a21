"""Counts, lists and differences in running text."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import Any

import pandas as pd

from coordlab.output.page import number

_NAMED = 8


def count(number: int, one: str, several: str = "") -> str:
    return f"{number:,} {one if number == 1 else several or one + 's'}"


def listed(items: Iterable[str]) -> str:
    *most, last = items
    return f"{', '.join(most)} and {last}" if most else last


def some_of(names: Collection[str]) -> str:
    """The first few names, with 2 before 10, and the number of the others."""
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(sorted(names, key=lambda name: (len(name), name))[:_NAMED]) + more


def p_in_words(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def higher_or_lower(test: Mapping[Hashable, Any], sides: str, basis: str) -> str:
    """A row of a table of tests, as "1.2 lower in b than in a (95% interval 0.4 to 2; BASIS)"."""
    difference = test["difference"]
    size = f"{number(abs(difference))} {'higher' if difference > 0 else 'lower'}"
    return f"{size if difference else 'no higher'} {sides} ({evidence(test, basis)})"


def evidence(test: Mapping[Hashable, Any], basis: str) -> str:
    """The interval of a difference whose sign is given in words, and then the test."""
    if pd.isna(test["low"]):
        return basis
    sign = -1 if test["difference"] < 0 else 1
    low, high = sorted([sign * test["low"], sign * test["high"]])
    return f"95% interval {number(low)} to {number(high)}; {basis}"
