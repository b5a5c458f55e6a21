"""Marks the plain Python functions that numba may also compile.

Live seats call a kernel as plain Python, so a server never imports numba or waits for it. The
simulator compiles the very same functions (see `agents.compiler`).
"""

from collections.abc import Callable
from functools import cache
from operator import itemgetter, setitem
from typing import Any, TypeVar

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

# Each kernel, and whether it creates arrays. The others are compiled without reference counting.
KERNELS: dict[Callable[..., object], bool] = {}


def kernel(function: Function) -> Function:
    """Mark a function that keeps to numba's subset of Python and creates no array."""
    KERNELS[function] = False
    return function


def allocating_kernel(function: Function) -> Function:
    """Mark a kernel that creates arrays for its own use. It must not return one."""
    KERNELS[function] = True
    return function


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
