"""Hands the kernels to numba. Only the simulator imports this module."""

import hashlib
import inspect
import threading
from collections.abc import Callable
from functools import cache
from operator import getitem
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import lower_builtin, register_jitable, type_callable

from agents.kernels import KERNELS, Record, record
from agents.learner import Learner

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_lock = threading.Lock()
_registered: set[Callable[..., Any]] = set()
_compiled: dict[tuple[Any, ...], Callable[..., Any]] = {}


def compile_cached(function: Callable[..., Any], name: str) -> Callable[..., Any]:
    """`function`, compiled on first use and kept on disk until a kernel's source changes."""
    identity = (function.__code__, *(cell.cell_contents for cell in function.__closure__ or ()))
    with _lock:
        if identity not in _compiled:
            for step in KERNELS.keys() - _registered:
                allocates = KERNELS[step]
                register_jitable(_nrt=allocates, forceinline=not allocates, **_OPTIONS)(step)
                _registered.add(step)
            # numba names its cache file after the function and watches that function's file alone.
            function.__qualname__ = f"{name}_{_digest(function)}"
            jit = numba.njit(cache=True, nogil=True, _nrt=False, **_OPTIONS)
            _compiled[identity] = jit(function)
        return _compiled[identity]


def _digest(function: Callable[..., Any]) -> str:
    """A fingerprint of the modules whose kernels `function` can reach."""
    modules, waiting, seen = set(), [function], {function}
    while waiting:
        current = waiting.pop()
        modules.add(inspect.getmodule(current))
        cells = [cell.cell_contents for cell in current.__closure__ or ()]
        for value in cells + [current.__globals__.get(name) for name in current.__code__.co_names]:
            if inspect.isfunction(value) and value not in seen:
                seen.add(value)
                waiting.append(value)
    sources = sorted(_source(module) for module in modules)
    return hashlib.sha256("".join(sources).encode()).hexdigest()[:12]


_source = cache(inspect.getsource)


def as_record(learner: Learner) -> Record:
    """The learner's parameters in a form that compiled code can read by name."""
    kinds: dict[str, Any] = {spec.name: spec.type for spec in learner.parameters()}
    values = record(**kinds or {"unused": int})
    for name in kinds:
        values[name] = getattr(learner, name)
    return values


def minds_side_by_side(blank: Any, count: int) -> Any:
    """`count` copies of a blank mind, as one mind whose fields have a leading axis."""
    return type(blank)(*(np.repeat(np.asarray(field)[None], count, axis=0) for field in blank))


def mind_at(minds: Any, index: int) -> Any:
    """One of several minds. Compiled, it is a view of that row in each field of `minds`."""
    return minds[0][index]


# Written as a primitive because a compiled function cannot return a tuple that holds a record.
@type_callable(mind_at)
def _type_mind_at(context: Any) -> Callable[[Any, Any], Any]:
    def typer(minds: Any, index: Any) -> Any:
        rows = [context.resolve_function_type(getitem, (field, index), {}) for field in minds]
        return types.BaseTuple.from_types([row.return_type for row in rows], minds.instance_class)

    return typer


@lower_builtin(mind_at, types.BaseNamedTuple, types.Integer)
def _lower_mind_at(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (minds, index), mind = signature.args, signature.return_type
    rows = [
        context.get_function(getitem, row(field, index))(
            builder, (builder.extract_value(arguments[0], position), arguments[1])
        )
        for position, (row, field) in enumerate(zip(mind, minds, strict=True))
    ]
    return context.make_tuple(builder, mind, rows)
