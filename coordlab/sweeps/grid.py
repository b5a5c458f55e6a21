"""Makes a cell for each combination of the varied settings and learner parameters."""

import itertools
import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from agents import Learner
from agents.custom import Custom
from agents.spelling import nearest
from coordlab.analysis.scope import Scope
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.inputs.spelling import PARAMETER_PREFIX, plain_key, spell
from coordlab.loading.designs import load_design
from coordlab.loading.learners import LearnerSpec, resolve_learner
from coordlab.simulation.request import Agents, listed, prepare
from coordlab.simulation.runs import Simulation
from coordlab.simulation.unused import has_stand_ins
from coordlab.sweeps.values import MAX_CELLS, values_of

_ALSO_SHAPE_PLAY = ("agent", "agent_seats", "agent_placement", "continuous", "seed", "treatment")


class Cell(NamedTuple):
    values: dict[str, int | float | str]  # of the varied keys, as the table shows them
    simulation: Simulation
    scope: Scope  # the same for all treatments, as in a report


def cross(design: Design, agents: Agents, vary: Mapping[str, Any], inner_state: bool) -> list[Cell]:
    """One checked cell for each combination, with the last key changing fastest."""
    axes = _axes(design, vary)
    if len(design.arms) > 1:  # treatments are never pooled in one cell
        axes.setdefault("treatment", list(design.arms))
    # Where agents play beside people, `agents` stand in for the people, and the setting `agent`
    # fills the agents' own seats.
    stand_ins = has_stand_ins(design) or "agent_seats" in axes
    if "agent" in axes and agents and not stand_ins:
        raise InputError("agent is both given and varied. Keep one of the two.")
    if (count := math.prod(map(len, axes.values()))) > MAX_CELLS:
        raise InputError(
            f"This sweep has {count:,} cells, and the limit is {MAX_CELLS:,}. Try fewer values."
        )
    line_ups = [agents] if stand_ins else axes.get("agent", [agents])
    _check_parameters(
        design, [s for each in line_ups for s in listed(each, design, stand_ins)], axes
    )
    cells = []
    for values in itertools.product(*axes.values()):
        chosen = dict(zip(axes, values, strict=True))
        try:
            cells.append(_cell(design, agents, chosen, stand_ins, inner_state))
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
        key = plain_key(typed)
        key = key if key.startswith(PARAMETER_PREFIX) else key.lower()
        if key in axes:
            raise InputError(f"{key} is varied twice. Give all its values at once.")
        if key in design.setting_keys and key not in _shaping_play(design):
            raise InputError(
                f"{key} does not change this simulation. These do: "
                f"{', '.join(_shaping_play(design))}, and the learners' parameters."
            )
        takes_a_list = key != "costs" and isinstance(getattr(design, key, None), tuple)
        axes[key] = values_of(key, given, takes_a_list)
    return axes


def _shaping_play(design: Design) -> list[str]:
    """The settings that can change a simulation."""
    parameters = [key for key in design.setting_keys if key.startswith(PARAMETER_PREFIX)]
    return list(dict.fromkeys([*design.game_keys, *parameters, *_ALSO_SHAPE_PLAY]))


def _keys_of(learner: Learner, design: Design) -> dict[str, str]:
    """The learner's parameters under each key that reaches them: `memory`, `hmm_em_max.memory`."""
    owner = learner.cls.__name__ if isinstance(learner, Custom) else learner.name
    return {
        key.lower(): name
        for name in learner.parameter_names()
        for key in (name, f"{owner}.{name}")
        if key.lower() not in design.setting_keys
    }


def _check_parameters(design: Design, specs: list[LearnerSpec], axes: Iterable[str]) -> None:
    known = _shaping_play(design)
    known += [key for spec in specs for key in _keys_of(resolve_learner(spec, design), design)]
    for key in axes:
        if key not in known:
            raise InputError(
                f"{key!r} is neither a setting nor a parameter of these learners. "
                + nearest(key, known)
            )


def _cell(
    design: Design, agents: Agents, chosen: dict[str, Any], stand_ins: bool, inner_state: bool
) -> Cell:
    settings = {key: chosen[key] for key in chosen if key in design.setting_keys and key != "agent"}
    if stand_ins and "agent" in chosen:
        settings["agent"] = "; ".join(map(_as_text, listed(chosen["agent"], design)))
    elif "agent" in chosen:
        agents = chosen["agent"]
    treatments = load_design(design, **{k: v for k, v in settings.items() if k != "treatment"})
    design = load_design(design, **settings).arm()
    plain = [resolve_learner(spec, design) for spec in listed(agents, design, stand_ins)]
    shown = {"agent": "+".join(learner.label for learner in plain)}
    shown |= {key: getattr(design, key) for key in settings}
    learners = [_with_parameters(learner, chosen, design) for learner in plain]
    values = {key: _plain(shown.get(key, value)) for key, value in chosen.items()}
    scope = Scope.of([design, *treatments.arms.values()])
    return Cell(values, prepare(design, learners, None, inner_state), scope)


def _with_parameters(learner: Learner, chosen: dict[str, Any], design: Design) -> Learner:
    changes = {
        name: chosen[key] for key, name in _keys_of(learner, design).items() if key in chosen
    }
    if isinstance(learner, Custom):
        return learner.with_options(changes)
    # The values are written into the learner's name, so that they are checked like typed ones.
    values = {name: getattr(learner, name) for name in learner.parameter_names()} | changes
    pairs = ",".join(f"{name}={spell(value)}" for name, value in values.items())
    return resolve_learner(f"{learner.name}:{pairs}", design) if changes else learner


def _plain(value: object) -> int | float | str:
    """The value as a number if it is one, and otherwise as the text that a user would type."""
    text = _as_text(value)
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            continue
    return text


def _as_text(value: object) -> str:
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
