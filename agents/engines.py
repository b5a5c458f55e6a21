"""Decides whether a loop runs as plain Python or compiled. Both give the same numbers.

Loading the compiler takes about a second, and compiling a learner takes several. So a process runs
its first second of work in plain Python.
"""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# COORDLAB_COMPILE=always or never is for tests and benchmarks.
PLAIN_SECONDS = {"always": 0.0, "never": math.inf}.get(os.environ.get("COORDLAB_COMPILE", ""), 1.5)

_spent: dict[object, float] = {}  # in plain Python, by kind of work
MAY_COMPILE = ContextVar("may_compile", default=True)


class NotYetCompiled(Exception):
    """The code is not on disk, and the caller did not want to wait for the compiler."""


@contextmanager
def without_compiling() -> Iterator[None]:
    """Inside, code that would have to be compiled raises `NotYetCompiled`."""
    token = MAY_COMPILE.set(False)
    try:
        yield
    finally:
        MAY_COMPILE.reset(token)


def is_worth_compiling(work: object, seconds_now: float, seconds_in_all: float = 0.0) -> bool:
    """The seconds are estimates for plain Python: of this piece, and of the whole job if known."""
    _spent[work] = _spent.get(work, 0.0) + seconds_now
    if seconds_in_all > PLAIN_SECONDS:
        _spent[work] += seconds_in_all
    return _spent[work] > PLAIN_SECONDS


def compiled(function: Callable[..., object], *examples: object, what: str = "") -> Callable:
    """See `agents.compiler.compiled`. The compiler is loaded at the first call."""
    from agents import compiler

    return compiler.compiled(function, *examples, what=what)
