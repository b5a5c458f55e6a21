"""Decides whether a loop runs as plain Python or compiled. Both give the same numbers.

Loading compiled code takes about a second, and compiling a learner takes about ten. So a process
runs its first second of work in plain Python, and a few more if it would have to compile.
"""

import logging
import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

# COORDLAB_COMPILE=always or never is for tests and benchmarks.
PLAIN_SECONDS = {"always": 0.0, "never": math.inf}.get(os.environ.get("COORDLAB_COMPILE", ""), 1.5)
_PATIENCE = 4  # times as much plain work is done before waiting for the compiler

_spent: dict[object, float] = {}  # in plain Python, by kind of work
_may_compile = ContextVar("may_compile", default=True)


class NotYetCompiled(Exception):
    """The code is not on disk, and the caller did not want to wait for the compiler."""


@contextmanager
def without_compiling() -> Iterator[None]:
    """Inside, code that would have to be compiled raises `NotYetCompiled`."""
    token = _may_compile.set(False)
    try:
        yield
    finally:
        _may_compile.reset(token)


def is_worth_compiling(work: object, seconds_now: float, seconds_in_all: float = 0.0) -> bool:
    """The seconds are estimates for plain Python: of this piece, and of the whole job if known."""
    _spent[work] = _spent.get(work, 0.0) + seconds_now
    if seconds_in_all > PLAIN_SECONDS:
        _spent[work] += seconds_in_all
    return _spent[work] > PLAIN_SECONDS


@contextmanager
def unless_too_slow_to_compile(work: object) -> Iterator[None]:
    """The block is left at the first code that would have to be compiled, unless that pays.

    It pays once enough of this work has been met.
    """
    if _spent[work] > _PATIENCE * PLAIN_SECONDS:
        yield
    else:
        with suppress(NotYetCompiled), without_compiling():
            yield


def compiled(function: Callable[..., object], *examples: object, what: str = "") -> Callable:
    """See `agents.compiler.compiled`. If there is a wait, a message says that it is for `what`."""
    from agents import compiler

    def before_compiling() -> None:
        if not _may_compile.get():
            raise NotYetCompiled(what)
        if what:
            logging.getLogger("coordlab").warning("Compiling %s. This is done only once.", what)

    return compiler.compiled(function, *examples, before_compiling=before_compiling)
