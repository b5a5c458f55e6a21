"""Who is whose neighbour within a group. Seats count from 1."""

import math
from typing import Any

from coordlab.errors import InputError
from coordlab.games.formula import values
from coordlab.inputs.spelling import read_inline

Neighbours = tuple[tuple[int, ...], ...]

_LINE_OF_THREE = "[[2], [1, 3], [2]]"
_read_seat = values.whole(1, 1000)


def read_network(key: str, given: Any, example: str) -> str | Neighbours:
    network = read_inline(key, given, _LINE_OF_THREE)
    if isinstance(network, str):
        if values.as_word(network) in ("", "none"):
            return ""
        return str(values.one_of(*_SHAPES)(key, network, example))
    if not (values.is_list(network) and all(map(values.is_list, network))):
        reason = "it should be ring, star, lattice, or a list of each seat's neighbours"
        values.refuse(key, network, reason, _LINE_OF_THREE)
    lists = (
        tuple(sorted(_read_seat(f"{key}[{seat}]", other, "[2, 3]") for other in others))
        for seat, others in enumerate(network, 1)
    )
    return tuple(lists) or ""


def neighbours_of(network: str | Neighbours, size: int) -> Neighbours:
    """Each seat's neighbours, in rising order. It is empty if there is no network."""
    if not network:
        return ()
    if isinstance(network, str):
        linked = _SHAPES[network]
        return tuple(tuple(sorted(linked(seat, size) - {seat})) for seat in range(1, size + 1))
    if len(network) != size:
        raise InputError(
            f"network lists the neighbours of {len(network)} seats, but group_size = {size}. "
            f"Give one list for each seat, or try group_size = {max(len(network), 2)}."
        )
    for seat, others in enumerate(network, 1):
        fitting = sorted({other for other in others if other != seat and other <= size})
        if len(fitting) < len(others):
            reason = f"a seat's neighbours are other seats from 1 to {size}, each listed once"
            values.refuse(f"network[{seat}]", others, reason, str(fitting or [seat % size + 1]))
    return network


def _ring(seat: int, size: int) -> set[int]:
    return {(seat - 2) % size + 1, seat % size + 1}


def _star(seat: int, size: int) -> set[int]:
    return set(range(2, size + 1)) if seat == 1 else {1}


def _lattice(seat: int, size: int) -> set[int]:
    """Seats fill a square row by row, and its opposite edges are joined."""
    side = math.isqrt(size)
    if side * side != size:
        raise InputError(
            f'network = "lattice" needs a square number of seats, and group_size = {size}. '
            f"Try group_size = {(side + 1) ** 2}."
        )
    row, column = divmod(seat - 1, side)
    beside = ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1))
    return {down % side * side + across % side + 1 for down, across in beside}


_SHAPES = {"ring": _ring, "star": _star, "lattice": _lattice}
