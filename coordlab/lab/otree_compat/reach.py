"""The ways to change oTree. Each fails at start if its target is gone, and never does nothing."""

import inspect
import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

Original = Callable[..., Any]


class TargetGone(RuntimeError):
    def __init__(self, target: str) -> None:
        super().__init__(
            f"coordlab relies on {target}, which this installation does not have. "
            "Install the pinned versions: pip install -r requirements.txt"
        )


def require(owner: Any, *names: str) -> None:
    """For names that a subclass overrides, or that are read later, in the middle of a session."""
    for name in names:
        if not hasattr(owner, name) and name not in getattr(owner, "__annotations__", ()):
            raise TargetGone(f"{getattr(owner, '__name__', type(owner).__name__)}.{name}")


def replace(owner: Any, name: str, value: Any) -> None:
    """Set an attribute that oTree already has."""
    require(owner, name)
    setattr(owner, name, value)


def wrap(owner: Any, name: str, replacement: Callable[..., Any]) -> None:
    """Replace a function with one that is given the original as its first argument."""
    require(owner, name)
    original = getattr(owner, name)
    wrapped = wraps(original)(lambda *a, **k: replacement(original, *a, **k))
    setattr(owner, name, wrapped)
    if inspect.ismodule(owner):
        # oTree's modules import each other's functions by name, and would keep the original.
        for module_name, module in list(sys.modules.items()):
            if module_name.startswith("otree.") and vars(module).get(name) is original:
                setattr(module, name, wrapped)
