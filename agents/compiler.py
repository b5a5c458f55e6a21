"""Compiles the kernels with numba. Only the simulator imports this module."""

import threading
from collections.abc import Callable
from contextlib import suppress
from operator import getitem
from types import FunctionType
from typing import cast

import numba
import numpy as np
from llvmlite import ir
from llvmlite.binding import set_option
from numba import types
from numba.core.base import BaseContext
from numba.core.typing import Context as TypingContext
from numba.core.typing import Signature
from numba.extending import lower_builtin, register_jitable, type_callable

from agents.fingerprints import fingerprint
from agents.kernels import KERNELS, Mind, Record, record
from agents.learner import Learner

# Kernels loop over a few players or states, where unrolling costs more than it saves.
set_option("coordlab", "-unroll-runtime=false")

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_PLAIN, _ARRAYS = {bool, int, float}, (np.ndarray, np.void)
_lock = threading.Lock()
_registered: set[Callable[..., object]] = set()
_compiled: dict[tuple[object, ...], Callable[..., None]] = {}


def compiled(function: Callable[..., None], *examples: object) -> Callable[..., None]:
    """`function` as machine code for arguments of the same types as `examples`, and no others.

    It runs without the interpreter's lock, and is kept on disk until the source changes.
    """
    key = function, _kind(examples)
    if key not in _compiled:
        with _lock:
            if key not in _compiled:
                _register_kernels()
                _compiled[key] = _compile(function, tuple(map(numba.typeof, examples)))
    return _compiled[key]


def _kind(value: object) -> object:
    """A key for numba's type of `value`. Asking numba itself is slower than a short run."""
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


def _compile(
    function: Callable[..., None], signature: tuple[types.Type, ...]
) -> Callable[..., None]:
    # numba checks only the outermost function's file for changes, and would reuse stale code. It
    # names its cache after the function, so the name gets a fingerprint of all the code. Each
    # signature gets its own name too, so that two processes never write one cache index.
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
    """The learner's parameters as a record, which compiled code can read by name."""
    kinds = {spec.name: cast(type, spec.type) for spec in learner.parameters()}
    values = record(**kinds or {"unused": int})
    for name in kinds:
        values[name] = getattr(learner, name)
    return values


def minds_side_by_side(blank: Mind, count: int) -> Mind:
    """`count` blank minds, as one mind whose fields have a leading axis."""
    # One allocation for all fields is measurably faster than one for each.
    ends = np.cumsum([count * field.nbytes // 8 + 1 for field in blank])  # in aligned words
    buffers = np.split(np.zeros(ends[-1]), ends[:-1])
    return type(blank)._make(
        np.ndarray((count, *field.shape), field.dtype, buffer)
        for field, buffer in zip(blank, buffers, strict=True)
    )


def mind_at(minds: Mind, index: int | np.uint64) -> Mind:
    """One of several minds. Compiled, it is a view of that row in each field of `minds`."""
    return minds[0][index]


# Written as a primitive because a compiled function cannot return a tuple that holds a record.
@type_callable(mind_at)
def _type_mind_at(context: TypingContext) -> Callable[[types.Type, types.Type], types.Type]:
    def typer(minds: types.BaseNamedTuple, index: types.Integer) -> types.Type:
        rows = [context.resolve_function_type(getitem, (field, index), {}) for field in minds]
        return types.BaseTuple.from_types([row.return_type for row in rows], minds.instance_class)

    return typer


@lower_builtin(mind_at, types.BaseNamedTuple, types.Integer)
def _lower_mind_at(
    context: BaseContext,
    builder: ir.IRBuilder,
    signature: Signature,
    arguments: tuple[ir.Value, ...],
) -> ir.Value:
    (minds, index), mind = signature.args, signature.return_type
    rows = [
        context.get_function(getitem, row(field, index))(
            builder, (builder.extract_value(arguments[0], position), arguments[1])
        )
        for position, (row, field) in enumerate(zip(mind, minds, strict=True))
    ]
    return context.make_tuple(builder, mind, rows)


_BUILDERS = (_type_mind_at, _lower_mind_at)
