"""Fingerprints of running code, so that caches made by older code are not reused.

They come from the loaded functions rather than their files, which may have changed since.
"""

import hashlib
import inspect
from collections.abc import Iterator
from types import CodeType, FunctionType

import numpy as np

from agents.kernels import BY_GAME, BY_TRAIT, TRAITS


def fingerprint(*things: object) -> str:
    """Changes with `things`, and with any function or constant that a function among them uses."""
    words = _describe(things, set())
    return hashlib.sha256("\n".join(words).encode()).hexdigest()[:16]


def supplied_by(rules: type) -> list[object]:
    """The kernels and traits that a game's class supplies, for a fingerprint."""
    names = sorted({*BY_GAME.values(), *TRAITS.values(), *(each[0] for each in BY_TRAIT.values())})
    return [(name, getattr(rules, name)) for name in names if hasattr(rules, name)]


def _describe(thing: object, seen: set[FunctionType]) -> Iterator[str]:
    if inspect.isfunction(thing):
        yield f"{thing.__module__}.{thing.__name__}"
        # The choice between plain and compiled code changes no result. It rests on how much work
        # this process has done, so it would give each process another fingerprint.
        if thing not in seen and thing.__module__ != "agents.engines":
            seen.add(thing)
            yield from _describe((thing.__code__, thing.__defaults__, _used_by(thing)), seen)
    elif isinstance(thing, property | staticmethod | classmethod):
        yield from _describe(thing.fget if isinstance(thing, property) else thing.__func__, seen)
    elif isinstance(thing, CodeType):
        yield from _describe((thing.co_code, thing.co_consts, thing.co_names), seen)
    elif isinstance(thing, dict):
        yield from _describe(list(thing.items()), seen)
    elif isinstance(thing, tuple | list):
        yield f"{len(thing)} items"
        for item in thing:
            yield from _describe(item, seen)
    elif isinstance(thing, frozenset | set):
        yield repr(sorted(map(repr, thing)))
    elif isinstance(thing, np.ndarray):
        yield repr(thing.tolist())
    elif isinstance(thing, str | bytes | int | float | slice | np.generic | None):
        yield repr(thing)
    else:  # a class, a module or a built-in function; of a named tuple, its fields matter
        yield getattr(thing, "__name__", type(thing).__name__)
        if isinstance(thing, type) and issubclass(thing, tuple):
            yield repr((getattr(thing, "_fields", ()), getattr(thing, "_field_defaults", {})))


def _used_by(function: FunctionType) -> list[object]:
    """The values behind a function's names: in its closure, its globals and their attributes."""
    names, package = list(_names(function.__code__)), function.__module__.partition(".")[0]
    used = [cell.cell_contents for cell in function.__closure__ or ()]
    used += [function.__globals__[name] for name in names if name in function.__globals__]
    for holder in list(used):
        if inspect.ismodule(holder) and holder.__name__.partition(".")[0] == package:
            used += [vars(holder)[name] for name in names if name in vars(holder)]
        elif inspect.isclass(holder) and holder.__module__ == function.__module__:
            used += filter(inspect.isfunction, vars(holder).values())
    return used


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _names(inner)
