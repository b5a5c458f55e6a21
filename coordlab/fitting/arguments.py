"""The arguments of a researcher's own class that are estimated, and the values tried for each."""

import inspect
import math
from collections.abc import Collection
from numbers import Real

import numpy as np

from agents.custom import Custom
from coordlab.errors import InputError
from coordlab.fitting.search import STEPS, Axis

_WHOLE_VALUES = 41


def axes_of(learner: Custom, held: Collection[str]) -> list[Axis]:
    """An axis of the search for each argument whose default is a number, unless it is held."""
    arguments = inspect.signature(learner.cls).parameters
    defaults = {name: arguments[name].default for name in learner.parameter_names()}
    numbers = {
        name: default
        for name, default in defaults.items()
        if isinstance(default, int | float) and math.isfinite(default)
    }
    bounds = getattr(learner.cls, "bounds", {})
    if not isinstance(bounds, dict) or not all(
        name in numbers and _is_range(ends) for name, ends in bounds.items()
    ):
        example = {min(numbers, default="x"): (0.0, 2.0)}
        raise InputError(
            f"agent: {learner.label} has bounds = {bounds!r}. Give the lowest and highest value of "
            f"arguments whose defaults are numbers, as in bounds = {example}."
        )
    return [
        _axis(name, default, *bounds.get(name, _usual_bounds(default)))
        for name, default in numbers.items()
        if name not in held
    ]


def _is_range(ends: object) -> bool:
    match ends:
        case [Real() as low, Real() as high]:
            return 0 < float(high) - float(low) < math.inf
    return False


def _usual_bounds(default: float) -> tuple[float, float]:
    """A fraction is taken for a probability or a weight, and a whole number for a count."""
    if isinstance(default, int):
        return min(5 * default, default, 1), max(5 * default, 10)
    if 0 <= default < 1:
        return 0.0, 1.0
    return min(5 * default, 0.0), max(5 * default, 0.0)


def _axis(name: str, default: float, low: float, high: float) -> Axis:
    if isinstance(default, bool):
        return Axis(name, (False, True), default)
    whole = all(isinstance(number, int) for number in (default, low, high))
    if whole:
        values = np.unique(np.linspace(low, high, _WHOLE_VALUES).round().astype(int)).tolist()
    else:
        values = [float(f"{value:.6g}") for value in np.linspace(low, high, STEPS + 1)]
    if low <= default <= high:  # so that an argument which changes nothing can keep its default
        values[np.abs(np.subtract(values, default)).argmin()] = default
    return Axis(name, tuple(values), default, continuous=not whole)
