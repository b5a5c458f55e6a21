"""The possible answers: a list of numbers or labels, a table of both, or a range."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from agents.definitions import Actions
from coordlab.design import Changes
from coordlab.errors import InputError
from coordlab.games.formula import values
from coordlab.games.formula.values import Key

MAX_ACTIONS = 1001

Listed = tuple[float, ...] | tuple[str, ...] | Mapping[str, float]

_NO_RANGE = {"lowest": None, "highest": None, "step": None, "continuous": False}


def read_actions(key: str, given: Any, example: str) -> Listed:
    """Numbers are put in rising order. Labels without numbers keep their order."""
    listed = values.items(key, given, example)
    if not isinstance(listed, tuple | Mapping):
        values.refuse(key, listed, "it should be a list or a table", example)
    if len(listed) == 1 or len(listed) > MAX_ACTIONS:
        values.refuse(key, listed, f"there should be 2 to {MAX_ACTIONS:,} actions", example)
    if isinstance(listed, Mapping) and listed:
        labels = values.labels(key, listed, "{Out = 0, Enter = 1}")
        numbers = [values.number(f"{key}.{label}", listed[label], "1") for label in listed]
        _refuse_repeats(key, listed, numbers, "{Out = 0, Enter = 1}")
        return Changes(sorted(zip(labels, numbers, strict=True), key=lambda pair: pair[1]))
    if all(map(values.is_number, listed)):
        numbers = [values.number(key, item, example) for item in listed]
        _refuse_repeats(key, listed, numbers, example)
        return tuple(sorted(numbers))
    if not all(isinstance(item, str) for item in listed):
        reason = "it should hold numbers alone or labels alone, or be a table of label = number"
        values.refuse(key, listed, reason, example)
    return values.labels(key, listed, '["Left", "Right"]')


KEYS = {
    "actions": Key(read_actions, "[0, 10, 20]"),
    "lowest": Key(values.number, "0"),
    "highest": Key(values.number, "10"),
    "step": Key(values.number, "0.5"),
    "continuous": Key(values.switch, "true"),
}


def displaced_by(changes: Mapping[str, Any]) -> dict[str, Any]:
    """Actions that are stated in one way replace those that were stated in another."""
    if changes.get("actions"):
        return dict(_NO_RANGE)
    displaced: dict[str, Any] = {}
    if changes.get("lowest") is not None or changes.get("highest") is not None:
        displaced["actions"] = ()
    if changes.get("step") is not None:
        displaced["continuous"] = False
    if changes.get("continuous"):
        displaced["step"] = None
    return displaced


def actions_of(
    actions: Listed, lowest: float | None, highest: float | None, step: float | None,
    continuous: bool,
) -> Actions:  # fmt: skip
    if actions and ((lowest, highest, step) != (None, None, None) or continuous):
        raise InputError(
            "actions lists the actions, so lowest, highest, step and continuous do not apply. "
            "Remove those, or give lowest and highest in place of actions."
        )
    if isinstance(actions, Mapping):
        return Actions.among(tuple(actions.values()), tuple(actions))
    if labels := tuple(item for item in actions if isinstance(item, str)):
        return Actions.among(tuple(range(1, len(labels) + 1)), labels, ordered=False)
    if actions:
        return Actions.among(tuple(map(float, actions)))
    if lowest is None or highest is None:
        raise InputError(
            "The actions are missing. Try actions = [0, 10, 20], or both lowest = 0 and "
            "highest = 10."
        )
    if lowest >= highest:
        values.refuse("highest", highest, f"it is not above lowest = {lowest}", f"{lowest + 10:g}")
    if continuous and step is not None:
        raise InputError("With continuous = true, any number is an action. Remove step.")
    if continuous:
        return Actions(float(lowest), float(highest))
    return Actions.among(_steps(lowest, highest, 1 if step is None else step))


def _steps(lowest: float, highest: float, step: float) -> tuple[float, ...]:
    """Counted in decimals, so that the third step of 0.1 is exactly the 0.3 that people type."""
    first, last, size = (Decimal(repr(number)) for number in (lowest, highest, step))
    span = last - first
    if size <= 0:
        values.refuse("step", step, "it should be above 0", f"{span / 10:f}")
    if span / size >= MAX_ACTIONS:
        reason = f"it makes more than {MAX_ACTIONS:,} actions from {lowest} to {highest}"
        values.refuse("step", step, reason, f"{span / 100:f}, or continuous = true")
    if span % size:
        reason = f"steps of that size from lowest = {lowest} miss highest = {highest}"
        values.refuse("step", step, reason, f"{span / 10:f}")
    return tuple(float(first + size * count) for count in range(int(span / size) + 1))


def _refuse_repeats(key: str, given: object, numbers: list[float], example: str) -> None:
    if len(set(numbers)) < len(numbers):
        values.refuse(key, given, "two actions have the same number", example)
