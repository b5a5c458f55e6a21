"""Merges the texts of several treatments or blocks into one, with a test wherever they differ."""

from collections.abc import Hashable, Mapping, Sequence
from difflib import SequenceMatcher
from typing import TypeVar

from coordlab.errors import InputError

Piece = TypeVar("Piece", bound=Hashable)
Case = Mapping[str, object]  # the variables of one treatment and block


def merged(texts: Sequence[Sequence[Piece]], cases: Sequence[Case]) -> list[tuple[Piece, str]]:
    """Each piece in order, with the test under which it is shown, or "" if it always is."""
    found: list[tuple[Piece, set[int]]] = []
    for number, text in enumerate(texts):
        matcher = SequenceMatcher(None, [piece for piece, _ in found], text, autojunk=False)
        before, found = found, []
        for change, start, stop, new_start, new_stop in matcher.get_opcodes():
            if change == "equal":
                found += [(piece, shown | {number}) for piece, shown in before[start:stop]]
            else:
                found += before[start:stop] + [(new, {number}) for new in text[new_start:new_stop]]
    return [
        (piece, _test(cases, shown) if len(shown) < len(texts) else "") for piece, shown in found
    ]


def _test(cases: Sequence[Case], chosen: set[int]) -> str:
    """A test that holds in just the chosen cases. It uses one variable if one is enough."""
    inside = [case for number, case in enumerate(cases) if number in chosen]
    outside = [case for number, case in enumerate(cases) if number not in chosen]
    names = [name for name in cases[0] if all(_can_be_tested(case, name) for case in cases)]
    names = [name for name in names if len({case[name] for case in cases}) > 1]
    # Our texts mostly differ by a switch or a word, so a number that fits may do so by chance.
    names.sort(key=lambda name: (not isinstance(cases[0][name], bool | str), name != "block"))
    for keys in (*([name] for name in names), names):
        held, not_held = (
            [[case[key] for key in keys] for case in side] for side in (inside, outside)
        )
        if any(values in not_held for values in held):
            continue
        if len(keys) == 1 and len({values[0] for values in not_held}) < len({v[0] for v in held}):
            return " and ".join(
                dict.fromkeys(_is(keys[0], values[0], False) for values in not_held)
            )
        tests = (" and ".join(map(_is, keys, values)) for values in held)
        return " or ".join(dict.fromkeys(tests))
    raise InputError("The texts differ, and no setting that a text can test tells them apart.")


def _can_be_tested(case: Case, name: str) -> bool:
    return name in case and type(case[name]) in (bool, int, float, str, type(None))


def _is(name: str, value: object, holds: bool = True) -> str:
    if isinstance(value, bool):
        return name if value == holds else f"not {name}"
    return f"{name} {'==' if holds else '!='} {value!r}"
