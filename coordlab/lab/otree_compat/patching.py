"""Makes the changes that the table lists. It can make no other."""

import inspect
import sys
from collections.abc import Callable
from functools import reduce, wraps
from importlib import import_module
from typing import Any

from coordlab.lab.otree_compat.table import Patch

Original = Callable[..., Any]


def replace(patch: Patch, value: object) -> None:
    setattr(*_place(patch), value)


def wrap(patch: Patch, replacement: Callable[..., object]) -> None:
    """Replace a function with one that gets the original as its first argument."""
    owner, name = _place(patch)
    original = getattr(owner, name)
    wrapped = wraps(original)(lambda *args, **keys: replacement(original, *args, **keys))
    setattr(owner, name, wrapped)
    if inspect.ismodule(owner):
        # oTree's modules import each other's functions by name, and would keep the original.
        for module_name, module in list(sys.modules.items()):
            if module_name.startswith("otree.") and vars(module).get(name) is original:
                setattr(module, name, wrapped)


def _place(patch: Patch) -> tuple[object, str]:
    module, _, path = patch.value.target.partition(":")
    *owners, name = path.split(".")
    return reduce(getattr, owners, import_module(module)), name
