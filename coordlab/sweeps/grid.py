"""Crosses settings and learner parameters into the cells of a sweep."""

import itertools
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from agents import Learner
from agents.custom import Custom
from agents.registry import nearest
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.loading.designs import load_design, spell
from coordlab.loading.learners import resolve_learner
from coordlab.simulation.request import Agents, listed, prepare
from coordlab.simulation.runs import Simulation
from coordlab.sweeps.values import MAX_CELLS, values_of

_ALSO_SHAPE_PLAY = ("agent", "continuous", "seed", "treatment")


class Cell(NamedTuple):
    values: dict[str, Any]  # of the varied keys, as the table shows them
    simulation: Simulation


def cross(design: Design, agents: Agents, vary: Mapping[str, Any], inner_state: bool) -> list[Cell]:
    """One checked cell for each combination, with the last key changing fastest."""
    axes = _axes(design, vary)
    if len(design.arms) > 1:  # treatments are never pooled in one cell
        axes.setdefault("treatment", list(design.arms))
    if "agent" in axes and agents:
        raise InputError("agent is both given and varied. Keep one of the two.")
    if (count := math.prod(map(len, axes.values()))) > MAX_CELLS:
        raise InputError(
            f"This sweep has {count:,} cells, and the limit is {MAX_CELLS:,}. Try fewer values."
        )
    _check_parameters(design, axes.get("agent", [agents]), axes)
    cells = []
    for values in itertools.product(*axes.values()):
        chosen = dict(zip(axes, values, strict=True))
        try:
            cells.append(_cell(design, agents, chosen, inner_state))
        except InputError as error:
            where = ", ".join(f"{key}={_as_text(value)}" for key, value in chosen.items())
            raise InputError(f"At {where}: {error}") from None
    return _with_one_type_per_key(cells, axes)


def _axes(design: Design, vary: Mapping[str, Any]) -> dict[str, list[Any]]:
    if not isinstance(vary, Mapping) or not (vary or len(design.arms) > 1):
        raise InputError(
            'Nothing is varied. Try --vary rounds=10,20, or in Python vary={"rounds": [10, 20]}.'
        )
    axes = {}
    for typed, given in vary.items():
        key = str(typed).strip().lower().replace("-", "_")
        if key in axes:
            raise InputError(f"{key} is varied twice. Give all its values at once.")
        if key in design.setting_keys and key not in design.game_keys + _ALSO_SHAPE_PLAY:
            raise InputError(
                f"{key} does not change this simulation. These do: "
                f"{', '.join(design.game_keys + _ALSO_SHAPE_PLAY)}, and the learners' parameters."
            )
        axes[key] = values_of(key, given)
    return axes


def _keys_of(learner: Learner, design: Design) -> dict[str, str]:
    """The learner's parameters under each key that reaches them: `memory`, `hmm_em_max.memory`."""
    owner = learner.cls.__name__ if isinstance(learner, Custom) else learner.name
    return {
        key.lower(): name
        for name in learner.parameter_names()
        for key in (name, f"{owner}.{name}")
        if key.lower() not in design.setting_keys
    }


def _check_parameters(design: Design, line_ups: list[Agents], axes: Mapping[str, Any]) -> None:
    specs = [spec for line_up in line_ups for spec in listed(line_up, design)]
    known = [*design.game_keys, *_ALSO_SHAPE_PLAY]
    known += [key for spec in specs for key in _keys_of(resolve_learner(spec, design), design)]
    for key in axes:
        if key not in known:
            raise InputError(
                f"{key!r} is neither a setting nor a parameter of these learners. "
                + nearest(key, known)
            )


def _cell(design: Design, agents: Agents, chosen: dict[str, Any], inner_state: bool) -> Cell:
    settings = {key: chosen[key] for key in chosen if key in design.setting_keys and key != "agent"}
    design = load_design(design, **settings).arm()
    shown = {key: getattr(design, key) for key in settings}
    plain = [resolve_learner(spec, design) for spec in listed(chosen.get("agent", agents), design)]
    shown["agent"] = "+".join(learner.label for learner in plain)
    learners = [_with_parameters(learner, chosen, design) for learner in plain]
    values = {key: _plain(shown.get(key, value)) for key, value in chosen.items()}
    return Cell(values, prepare(design, learners, None, inner_state))


def _with_parameters(learner: Learner, chosen: dict[str, Any], design: Design) -> Learner:
    changes = {
        name: chosen[key] for key, name in _keys_of(learner, design).items() if key in chosen
    }
    if isinstance(learner, Custom):
        return learner.with_options(changes)
    # Going through the learner's name checks each value as if it had been typed there.
    values = {name: getattr(learner, name) for name in learner.parameter_names()} | changes
    pairs = ",".join(f"{name}={spell(value)}" for name, value in values.items())
    return resolve_learner(f"{learner.name}:{pairs}", design) if changes else learner


def _plain(value: Any) -> Any:
    """A number where the value is one, and otherwise the value as typed."""
    text = _as_text(value)
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            continue
    return text


def _as_text(value: Any) -> str:
    if isinstance(value, list | tuple) and not any(isinstance(i, tuple | dict) for i in value):
        numbers = all(isinstance(item, int | float) for item in value)
        return ("|" if numbers else "+").join(map(_as_text, value))
    return value.label if isinstance(value, Learner) else getattr(value, "__name__", spell(value))


def _with_one_type_per_key(cells: list[Cell], axes: Mapping[str, list[Any]]) -> list[Cell]:
    for key, given in axes.items():
        shown = [cell.values[key] for cell in cells]
        if len(set(shown)) < len(given):
            raise InputError(f"{key} has the same value twice. Give each value once.")
        kind = next(kind for kind in (str, float, int) if kind in set(map(type, shown)))
        for cell in cells:
            cell.values[key] = kind(cell.values[key])
    return cells
