"""Marks the plain Python functions that numba may also compile.

Live seats call a kernel as plain Python, so a server never imports numba or waits for it. The
simulator compiles the very same functions (see `agents.compiler`).
"""

from collections.abc import Callable
from functools import cache, wraps
from operator import itemgetter, setitem
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
# The fields of these two are chosen by each learner, so no one type describes them.
Record = Any  # named values that a kernel may change in place
Mind = Any  # all that one seat's learner remembers: see `Learner.blank_mind`

# Values that differ by less than this count as equal. Each learner states how it breaks ties.
TIE = 1e-9

Function = TypeVar("Function", bound=Callable[..., object])

# Each kernel, with its options for the compiler.
KERNELS: dict[Callable[..., object], dict[str, bool]] = {}
# The functions that depend on the game, each with the name by which a game's class supplies it.
BY_GAME: dict[Callable[..., object], str] = {}
TRAITS: dict[Callable[..., object], str] = {}
# The functions that stand for one of two kernels, each with the trait that decides and those two.
BY_TRAIT: dict[Callable[..., object], tuple[str, Callable[..., object], Callable[..., object]]] = {}


def kernel(function: Function) -> Function:
    """Mark a function that keeps to numba's subset of Python and creates no array."""
    KERNELS[function] = {"_nrt": False, "forceinline": True}
    return function


def large_kernel(function: Function) -> Function:
    """Mark a kernel that is too large to be copied into each of its callers."""
    KERNELS[function] = {"_nrt": False}
    return function


def allocating_kernel(function: Function) -> Function:
    """Mark a kernel that creates arrays for its own use. It must not return one."""
    KERNELS[function] = {"_nrt": True}
    return function


def by_game(default: Function) -> Function:
    """Mark a kernel that the class of `game.payoffs` may replace by a static method of that name.

    Its first argument is the game. The compiler makes the choice once, so it costs no time.
    """
    name = default.__name__

    @wraps(default)
    def call(game: Any, *arguments: object) -> object:
        return getattr(game.payoffs, name, default)(game, *arguments)

    BY_GAME[call] = name
    return cast(Function, call)


def trait(name: str) -> Callable[[Any], Any]:
    """A kernel that reads a constant of the class of `game.payoffs`."""

    def read(game: Any) -> object:
        return getattr(game.payoffs, name)

    TRAITS[read] = name
    return read


def by_trait(name: str, if_so: Function, if_not: Function) -> Function:
    """One of two kernels, by a trait of the game that it is given first. Only one is compiled."""

    def call(game: Any, *arguments: object) -> object:
        return (if_so if getattr(game.payoffs, name) else if_not)(game, *arguments)

    BY_TRAIT[call] = name, if_so, if_not
    return cast(Function, call)


def unsigned(index: int) -> int:
    """An index that cannot be negative. Compiled code then leaves out the test for that."""
    return index


def mind_at(minds: Mind, index: int) -> Mind:
    """One of a list of minds. Compiled, it is a view of that row in each field of `minds`."""
    return minds[index]


def record(**fields: DTypeLike) -> Record:
    """Named values, all zero: `record(confidence=float, failures=int, counts=(float, (2, 2)))`.

    Compiled code knows the shape of such an array in advance, and is compiled again for each shape.
    """
    return np.zeros(1, np.dtype((_record_class(*fields), list(fields.items())), align=True))[0]


@cache
def _record_class(*names: str) -> type[np.void]:
    """A record with attributes. Those of `numpy.record` are ten times slower in a live seat."""

    def field(name: str) -> property:
        return property(itemgetter(name), lambda values, value: setitem(values, name, value))

    return type("Record", (np.void,), {name: field(name) for name in names})


@kernel
def lowest_of(numbers: Floats, without: int = -1) -> float:
    lowest = np.inf
    for index in range(len(numbers)):
        if index != without:
            lowest = min(lowest, numbers[index])
    return lowest


@kernel
def ranked(numbers: Floats, rank: int, without: int) -> float:
    """The number at `rank`, where 0 is the lowest. It does not sort, so it needs no new array."""
    above, below = -np.inf, np.inf
    for index in range(len(numbers)):
        pivot = numbers[index]
        if index == without or not above < pivot < below:
            continue
        smaller = equal = 0
        for other in range(len(numbers)):
            if other != without:
                smaller += int(numbers[other] < pivot)
                equal += int(numbers[other] == pivot)
        if rank < smaller:
            below = pivot
        elif rank >= smaller + equal:
            above = pivot
        else:
            return pivot
    return np.nan
