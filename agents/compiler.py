"""Hands the kernels to numba. Only the simulator imports this module."""

import threading
from collections.abc import Callable
from contextlib import suppress
from operator import getitem
from types import FunctionType
from typing import Any

import numba
import numpy as np
from llvmlite.binding import set_option
from numba import types
from numba.extending import lower_builtin, register_jitable, type_callable

from agents.fingerprints import fingerprint
from agents.kernels import KERNELS, Record, record
from agents.learner import Learner

# Kernels loop over a few players or states, where unrolling costs more than it saves.
set_option("coordlab", "-unroll-runtime=false")

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_PLAIN, _ARRAYS = {bool, int, float}, (np.ndarray, np.void)
_lock = threading.Lock()
_registered: set[Callable[..., Any]] = set()
_compiled: dict[tuple[Any, ...], Callable[..., Any]] = {}


def compiled(function: Any, *examples: Any) -> Callable[..., Any]:
    """`function` as machine code for arguments of the same types as `examples`, and no others.

    It runs without the interpreter's lock, and is kept on disk for as long as it is current.
    """
    key = function, _kind(examples)
    if key not in _compiled:
        with _lock:
            if key not in _compiled:
                _register_kernels()
                _compiled[key] = _compile(function, tuple(map(numba.typeof, examples)))
    return _compiled[key]


def _kind(value: Any) -> Any:
    """All that numba's type for `value` depends on. Asking numba costs more than a small run."""
    if isinstance(value, tuple):
        return type(value), *[type(item) if type(item) in _PLAIN else _kind(item) for item in value]
    if isinstance(value, _ARRAYS):
        flags = value.flags
        return value.dtype, value.ndim, flags.c_contiguous, flags.f_contiguous, flags.writeable
    return type(value)


def _register_kernels() -> None:
    for step in KERNELS.keys() - _registered:
        allocates = KERNELS[step]
        register_jitable(_nrt=allocates, forceinline=not allocates, **_OPTIONS)(step)
        _registered.add(step)


def _compile(function: Any, signature: tuple[Any, ...]) -> Callable[..., Any]:
    # numba watches the outermost function's file alone, but names its cache after the function.
    # One signature to a name also keeps processes that compile at once from sharing an index.
    kinds = [(str(kind), getattr(kind, "fields", ())) for kind in signature]
    named = FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
    named.__qualname__ = f"{function.__name__}_{fingerprint(function, kinds, _OPTIONS, _BUILDERS)}"
    dispatcher = numba.njit(nogil=True, _nrt=False, **_OPTIONS)(named)
    with suppress(RuntimeError):  # neither the package's folder nor the user's cache is writable
        dispatcher.enable_caching()
        # numba would add a pickle of the closure, which changes once Python keeps its bytecode.
        dispatcher._cache._index_key = lambda kinds, codegen: (kinds, codegen.magic_tuple())
    return dispatcher.compile(signature)


def as_record(learner: Learner) -> Record:
    """The learner's parameters in a form that compiled code can read by name."""
    kinds: dict[str, Any] = {spec.name: spec.type for spec in learner.parameters()}
    values = record(**kinds or {"unused": int})
    for name in kinds:
        values[name] = getattr(learner, name)
    return values


def minds_side_by_side(blank: Any, count: int) -> Any:
    """`count` blank minds, as one mind whose fields have a leading axis."""
    # One allocation for all fields, since the system hands out large blocks of memory faster.
    ends = np.cumsum([count * field.nbytes // 8 + 1 for field in blank])  # in aligned words
    parts = np.split(np.zeros(ends[-1]), ends[:-1])
    return type(blank)._make(
        np.ndarray((count, *field.shape), field.dtype, part)
        for field, part in zip(blank, parts, strict=True)
    )


def mind_at(minds: Any, index: int | np.uint64) -> Any:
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


_BUILDERS = (_type_mind_at, _lower_mind_at)
