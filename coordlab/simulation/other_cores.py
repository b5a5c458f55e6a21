"""Spreads a researcher's class over the cores, which threads cannot do for Python code."""

import os
from collections.abc import Callable, Collection
from functools import cache
from importlib import import_module
from typing import Any

from coordlab.errors import InputError
from coordlab.policies.workers import WorkerLost, WorkerPool, packed


class _ThisProcess:
    """The first choice of worker, so that a job in one part, or with workers=1, stays here."""

    alive = True


def on_a_free_core(work: Callable[..., Any], *arguments: Any, classes: Collection[type]) -> Any:
    """`work(*arguments)`. No two calls run in one process at a time."""
    pool = _pool()
    worker = pool.take()
    try:
        if isinstance(worker, _ThisProcess):
            return work(*arguments)
        return worker.call_packed(packed((_from, os.getcwd(), work, *arguments), classes))
    except WorkerLost as lost:
        raise InputError(f"agent: {next(iter(classes)).__name__} {lost}.") from None
    finally:
        pool.give_back(worker)


def can_travel(value: Any, classes: Collection[type]) -> bool:
    """A class that uses an open file or a connection cannot be sent to another process."""
    try:
        return bool(packed(value, classes))
    except Exception:
        return False


@cache
def _pool() -> WorkerPool:
    pool = WorkerPool(_load_simulator)
    pool.give_back(_ThisProcess())
    return pool


def _load_simulator() -> None:
    import_module("coordlab.simulation")


def _from(folder: str, work: Callable[..., Any], *arguments: Any) -> Any:
    os.chdir(folder)
    return work(*arguments)
