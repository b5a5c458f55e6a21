"""Which person should change groups with which absent seat, so that people play with people."""

from collections.abc import Callable, Sequence
from itertools import permutations, product
from typing import TypeVar

Member = TypeVar("Member")


def best_exchange(
    groups: Sequence[Sequence[Member]],
    is_absent: Callable[[Member], bool],
    cost: Callable[[Member, Member], int | None],
) -> tuple[Member, Member] | None:
    """Return a person and the absent member whose place they should take, or None if none should.

    `cost(person, absent)` says how much that would disturb the app, and is None if it is not
    allowed. A person only moves to a group with at least as many people as their own, so repeated
    exchanges come to an end. A group that has no absent member is never changed.
    """
    mixed = []
    for group in groups:
        people = [member for member in group if not is_absent(member)]
        if 0 < len(people) < len(group):
            mixed.append((people, [member for member in group if is_absent(member)]))
    options = [
        ((disturbance, len(gaps), len(leavers)), person, absent)
        for (stayers, gaps), (leavers, _) in permutations(mixed, 2)
        if len(leavers) <= len(stayers)
        for person, absent in product(leavers, gaps)
        if (disturbance := cost(person, absent)) is not None
    ]
    return min(options, key=lambda option: option[0])[1:] if options else None
