"""A group's network as an SVG picture, with the reader's place in it."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal

Neighbours = Sequence[Sequence[int]]  # of each seat
Shape = Literal["ring", "star", "lattice", "other"]
Point = tuple[float, float]

_SIZE = 300  # the picture's width and height, in its own units
_CIRCLE = 130  # the radius on which the seats of a round picture lie
_LARGEST_SEAT, _SMALLEST_NUMBERED_SEAT = 16.0, 9.0  # radii
_MOST_ENLARGED = 12


def shape_of(neighbours: Neighbours) -> Shape:
    """A list that a researcher has typed is drawn as a ring, star or lattice if it is one."""
    size, links = len(neighbours), [set(own) for own in neighbours]
    if size > 2 and all(links[i] == {(i - 1) % size + 1, (i + 1) % size + 1} for i in range(size)):
        return "ring"
    if size > 2 and links[0] == set(range(2, size + 1)) and all(own == {1} for own in links[1:]):
        return "star"
    side = math.isqrt(size)
    if side > 2 and side * side == size and links == [_beside(i, side) for i in range(size)]:
        return "lattice"
    return "other"


def is_mutual(neighbours: Neighbours) -> bool:
    return all(
        seat in neighbours[other - 1] for seat, own in enumerate(neighbours, 1) for other in own
    )


def picture(neighbours: Neighbours, own: int | None, description: str) -> str:
    """`own` is the seat to mark, if any. `description` is HTML, which screen readers read out."""
    shape = shape_of(neighbours)
    places, radius = _layout(shape, len(neighbours))
    near = set(neighbours[own - 1]) if own else set()
    marked = near | {own} if own else set()
    links = {
        (min(seat, other), max(seat, other))
        for seat, others in enumerate(neighbours, 1)
        for other in others
    }
    own_links = {link for link in links if own in link and set(link) <= marked}
    drawn = [
        f'<path class="{kind}" d="{"".join(_lines(sorted(chosen), places, shape))}"/>'
        for kind, chosen in (("link", links - own_links), ("link own", own_links))
    ]
    # The marked seats come last, so that nothing is drawn over them.
    for seat in sorted(places, key=lambda seat: (seat == own, seat in near)):
        kind = "own" if seat == own else "near" if seat in near else ""
        is_hub = shape == "star" and seat == 1
        drawn.append(_seat(seat, places[seat], _LARGEST_SEAT if is_hub else radius, kind))
    if own and radius < _SMALLEST_NUMBERED_SEAT:
        named = marked if len(marked) <= _MOST_ENLARGED else {own}
        drawn += _enlarged(own, named - ({1} if shape == "star" else set()), places, shape)
    return (
        f'<svg viewBox="0 0 {_SIZE} {_SIZE}" role="img" aria-label="{description}">'
        f"{''.join(drawn)}</svg>"
    )


def _beside(index: int, side: int) -> set[int]:
    row, column = divmod(index, side)
    steps = ((0, 1), (0, -1), (1, 0), (-1, 0))
    return {(row + down) % side * side + (column + right) % side + 1 for down, right in steps}


def _layout(shape: Shape, size: int) -> tuple[dict[int, Point], float]:
    """Each seat's place, and the radius at which seats do not touch."""
    if shape == "lattice":
        side = math.isqrt(size)
        gap = _SIZE / side
        places = {
            index + 1: (gap * (index % side + 0.5), gap * (index // side + 0.5))
            for index in range(size)
        }
        return places, min(_LARGEST_SEAT, 0.38 * gap)
    around = range(2 if shape == "star" else 1, size + 1)
    places = {1: (_SIZE / 2, _SIZE / 2)}
    for index, seat in enumerate(around):
        places[seat] = _on_circle(2 * math.pi * index / len(around), _CIRCLE)
    return places, min(_LARGEST_SEAT, 0.8 * math.pi * _CIRCLE / len(around))


def _on_circle(angle: float, radius: float) -> Point:
    """Angles run clockwise from the top."""
    return _SIZE / 2 + radius * math.sin(angle), _SIZE / 2 - radius * math.cos(angle)


def _lines(links: list[tuple[int, int]], places: dict[int, Point], shape: Shape) -> Iterator[str]:
    side = math.isqrt(len(places))
    for first, second in links:
        (x1, y1), (x2, y2) = places[first], places[second]
        if shape != "lattice" or second - first in (1, side):
            yield f"M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}"
        elif y1 == y2:  # the link leaves at one edge and comes back at the opposite one
            yield f"M{x1:.1f} {y1:.1f}H0M{x2:.1f} {y2:.1f}H{_SIZE}"
        else:
            yield f"M{x1:.1f} {y1:.1f}V0M{x2:.1f} {y2:.1f}V{_SIZE}"


def _seat(seat: int, place: Point, radius: float, kind: str) -> str:
    x, y = place
    number = ""
    if radius >= _SMALLEST_NUMBERED_SEAT:
        height = radius * (1.1 if seat < 100 else 0.9)
        number = f'<text x="{x:.1f}" y="{y:.1f}" font-size="{height:.1f}">{seat}</text>'
    circle = f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}"/>'
    return f'<g class="seat {kind}">{circle}{number}</g>'


def _enlarged(own: int, seats: set[int], places: dict[int, Point], shape: Shape) -> Iterator[str]:
    """Where seats are too small for numbers, the marked ones are repeated inside the circle."""
    if shape == "lattice" or own not in seats:
        return
    radius, spacing = 13.0, 0.32  # the spacing is an angle at which two such seats do not touch

    def angle(seat: int) -> float:
        x, y = places[seat]
        return math.atan2(x - _SIZE / 2, _SIZE / 2 - y)

    def from_own(seat: int) -> float:
        return (angle(seat) - angle(own) + math.pi) % (2 * math.pi) - math.pi

    for direction in (1, -1):
        turned = 0.0
        for seat in sorted(seats - {own}, key=lambda seat: abs(from_own(seat))):
            if direction * from_own(seat) > 0:
                turned = max(abs(from_own(seat)), turned + spacing)
                place = _on_circle(angle(own) + direction * turned, _CIRCLE - 32)
                yield _pointer(place, places[seat]) + _seat(seat, place, radius, "near")
    place = _on_circle(angle(own), _CIRCLE - 32)
    yield _pointer(place, places[own]) + _seat(own, place, radius, "own")


def _pointer(start: Point, end: Point) -> str:
    return f'<path class="pointer" d="M{start[0]:.1f} {start[1]:.1f}L{end[0]:.1f} {end[1]:.1f}"/>'
