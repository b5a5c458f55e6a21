"""Spreads a researcher's class over the cores, which threads cannot do for Python code."""

import os
from collections.abc import Callable, Collection
from functools import cache
from importlib import import_module
from typing import TypeVar

from coordlab.errors import InputError
from coordlab.policies.workers import WorkerLost, WorkerPool, packed

Result = TypeVar("Result")


def on_a_free_core(
    work: Callable[..., Result], *arguments: object, classes: Collection[type]
) -> Result:
    """Call `work(*arguments)` in a process that is doing nothing else."""
    pool = _pool()
    worker = pool.take()
    try:
        if worker is None:
            return work(*arguments)
        return worker.call(_from, os.getcwd(), work, *arguments, classes=classes)
    except WorkerLost as lost:
        raise InputError(f"agent: {next(iter(classes)).__name__} {lost}.") from None
    finally:
        pool.give_back(worker)


def can_travel(value: object, classes: Collection[type]) -> bool:
    """A class that uses an open file or a connection cannot be sent to another process."""
    try:
        return bool(packed(value, classes))
    except Exception:
        return False


@cache
def _pool() -> WorkerPool:
    """This process is used first, so that a single batch, or workers=1, starts no other."""
    return WorkerPool(_load_simulator, use_this_process=True)


def _load_simulator() -> None:
    import_module("coordlab.simulation")


def _from(folder: str, work: Callable[..., Result], *arguments: object) -> Result:
    os.chdir(folder)
    return work(*arguments)
