"""Compiles the kernels with numba. Only the simulator imports this module."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from operator import getitem
from types import FunctionType, SimpleNamespace
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from llvmlite.binding import create_pass_builder, create_pipeline_tuning_options, set_option
from numba import types
from numba.core.base import BaseContext
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.typing import Context as TypingContext
from numba.core.typing import Signature
from numba.extending import (
    lower_builtin,
    models,
    overload,
    register_jitable,
    register_model,
    type_callable,
)

from agents.fingerprints import fingerprint, supplied_by
from agents.kernels import BY_GAME, BY_TRAIT, KERNELS, TRAITS, mind_at, unsigned

# Kernels loop over a few players or states, where unrolling costs more than it saves.
set_option("coordlab", "-unroll-runtime=false")

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_PLAIN, _ARRAYS = {bool, int, float}, (np.ndarray, np.void)
_lock = threading.Lock()
_registered: set[Callable[..., object]] = set()
_compiled: dict[tuple[object, ...], Callable[..., Any]] = {}


def compiled(
    function: Callable[..., Any],
    *examples: object,
    before_compiling: Callable[[], None] = lambda: None,
) -> Callable[..., Any]:
    """`function` as machine code for arguments of the same types as `examples`, and no others.

    It runs without the interpreter's lock, and is kept on disk until the source changes.
    `before_compiling` is called if it is not on disk.
    """
    key = function, _kind(examples)
    if key not in _compiled:
        with _lock:
            if key not in _compiled:
                _register_kernels()
                _compiled[key] = _compile(
                    function, tuple(map(numba.typeof, examples)), before_compiling
                )
    return _compiled[key]


def _kind(value: object) -> object:
    """A key for numba's type of `value`. Asking numba itself is slower than a short run."""
    if isinstance(value, tuple):
        return type(value), *[type(item) if type(item) in _PLAIN else _kind(item) for item in value]
    if isinstance(value, _ARRAYS):
        flags = value.flags
        return value.dtype, value.ndim, flags.c_contiguous, flags.f_contiguous, flags.writeable
    return type(value)


class _OnlyLinked(JITCodeLibrary):
    """A kernel's code is copied into its callers, so it needs no machine code of its own.

    The loop is optimised as a whole, so one light pass over each kernel does. numba's three passes
    and its machine code would double the time to compile.
    """

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_functions(self, module: object) -> None:
        pass

    def _optimize_final_module(self) -> None:
        options = create_pipeline_tuning_options(speed_level=1)
        builder = create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(self._final_module, builder)

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class _KernelCompiler(Compiler):
    def __init__(self, *arguments: object) -> None:
        super().__init__(*arguments)
        self.state.library = _OnlyLinked(self.state.targetctx.codegen(), "kernel")


_KERNEL_OPTIONS = _OPTIONS | {"pipeline_class": _KernelCompiler}
_INLINED = _KERNEL_OPTIONS | {"_nrt": False, "forceinline": True}


def _register_kernels() -> None:
    for step in KERNELS.keys() - _registered:
        register_jitable(**KERNELS[step], **_KERNEL_OPTIONS)(step)
        _registered.add(step)
    for table, register in ((BY_GAME, _register_by_game), (TRAITS, _register_trait)):
        for step in table.keys() - _registered:
            register(step, table[step])
            _registered.add(step)
    for step in BY_TRAIT.keys() - _registered:
        _register_by_trait(step, *BY_TRAIT[step])
        _registered.add(step)


def _rules_of(game: types.BaseNamedTuple) -> type:
    return game[game.fields.index("payoffs")].instance_class


def _register_by_game(step: Any, name: str) -> None:
    @overload(step, jit_options=_INLINED, strict=False)
    def supplied(game: types.BaseNamedTuple, *arguments: types.Type) -> Callable[..., object]:
        return getattr(_rules_of(game), name, step.__wrapped__)


def _register_by_trait(step: Any, name: str, if_so: object, if_not: object) -> None:
    @overload(step, jit_options=_INLINED, strict=False)
    def chosen(game: types.BaseNamedTuple, *arguments: types.Type) -> object:
        return if_so if getattr(_rules_of(game), name) else if_not


def _register_trait(step: Callable[..., object], name: str) -> None:
    """A primitive, which takes no time to compile."""
    type_callable(step)(lambda _: lambda game: numba.typeof(getattr(_rules_of(game), name)))

    @lower_builtin(step, types.BaseNamedTuple)
    def constant(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, _: object
    ) -> ir.Value:
        value = getattr(_rules_of(signature.args[0]), name)
        return context.get_constant(signature.return_type, value)


def _classes_in(kinds: tuple[types.Type, ...]) -> Iterator[type]:
    for kind in kinds:
        if isinstance(kind, types.BaseNamedTuple):
            yield kind.instance_class
            yield from _classes_in(tuple(kind))


def _compile(
    function: Callable[..., Any],
    signature: tuple[types.Type, ...],
    before_compiling: Callable[[], None],
) -> Callable[..., Any]:
    # numba checks only the outermost function's file for changes, and would reuse stale code. It
    # names its cache after the function, so the name gets a fingerprint of all the code. Each
    # signature gets its own name too, so that two processes never write one cache index.
    kinds = [(str(kind), getattr(kind, "fields", ())) for kind in signature]
    classes = [(each, supplied_by(each)) for each in _classes_in(signature)]
    named = FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
    version = fingerprint(function, kinds, classes, _OPTIONS, _BUILDERS)
    named.__qualname__ = f"{function.__name__}_{version}"
    dispatcher = numba.njit(nogil=True, _nrt=False, **_OPTIONS)(named)
    with suppress(RuntimeError):  # neither the package's folder nor the user's cache is writable
        dispatcher.enable_caching()
        # numba would add a pickle of the closure, which changes once Python keeps its bytecode.
        dispatcher._cache._index_key = lambda kinds, codegen: (kinds, codegen.magic_tuple())
    index = getattr(dispatcher._cache, "_cache_file", None)
    if not (index and index._load_index()):
        before_compiling()
    return dispatcher.compile(signature)


@register_model(types.NamedTuple)
class _PassedWhole(models.TupleModel):
    """numba takes a tuple apart for every call, which for a game is slow to compile."""

    def _is_ours(self) -> bool:
        return self.fe_type.instance_class.__module__.startswith("agents.")

    def get_argument_type(self) -> object:
        return self.get_value_type() if self._is_ours() else super().get_argument_type()

    def as_argument(self, builder: ir.IRBuilder, value: ir.Value) -> object:
        return value if self._is_ours() else super().as_argument(builder, value)

    def from_argument(self, builder: ir.IRBuilder, value: ir.Value) -> object:
        return value if self._is_ours() else super().from_argument(builder, value)


@type_callable(unsigned)
def _type_unsigned(context: TypingContext) -> Callable[[types.Type], types.Type]:
    return lambda index: types.uint64


@lower_builtin(unsigned, types.Integer)
def _lower_unsigned(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: tuple[ir.Value]
) -> ir.Value:
    return context.cast(builder, arguments[0], signature.args[0], types.uint64)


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


_BUILDERS = (
    _type_mind_at,
    _lower_mind_at,
    _lower_unsigned,
    _register_trait,
    _register_by_game,
    _register_by_trait,
)
