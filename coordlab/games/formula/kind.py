"""The settings of a formula game, and the definition that follows from them."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import ValidationInfo, field_serializer, field_validator

from agents.definitions import Definition
from agents.formulas import formula_game
from coordlab.design import Changes, Design, setting
from coordlab.errors import InputError
from coordlab.games.formula import actions as action_keys
from coordlab.games.formula import values
from coordlab.games.formula.draws import draws_of, read_draws
from coordlab.games.formula.networks import Neighbours, neighbours_of, read_network
from coordlab.games.formula.parameters import Parameter, read_parameters
from coordlab.games.formula.seats import read_seats
from coordlab.games.formula.stages import read_stages, stages_of
from coordlab.games.formula.values import OWN_KEYS, Key
from coordlab.inputs.spelling import PARAMETER_PREFIX, quoted, read_inline

MAX_FEEDBACK_FIGURES = 10

_PAYOFF = '"2 * min(group) - own"'


def _read_payoff(key: str, given: Any, example: str) -> str | Changes:
    if isinstance(given, str) and given.startswith("{"):
        given = read_inline(key, given, f"{{Worker = {example}}}")
    if not isinstance(given, Mapping):
        return "" if isinstance(given, str) and not given else values.formula(key, given, example)
    formulas = {
        values.tidy(role): values.formula(f"{key}.{role}", source, example)
        for role, source in given.items()
    }
    return Changes(formulas) or ""


def _read_feedback(key: str, given: Any, example: str) -> str | values.InOrder:
    given = read_inline(key, given, example)
    if not isinstance(given, Mapping):
        return str(values.one_of("all", "neighbours", "payoff", "none")(key, given, example))
    if not 0 < len(given) <= MAX_FEEDBACK_FIGURES:
        values.refuse(key, given, f"a table shows 1 to {MAX_FEEDBACK_FIGURES} figures", example)
    shown = {
        values.LABEL.read("A label in feedback", label, '"Lowest"'): values.formula(
            f"{key}.{label}", source, '"min(group)"'
        )
        for label, source in given.items()
    }
    return values.InOrder(shown)


_KEYS = {
    **{key: action_keys.KEYS[key] for key in ("actions", "lowest", "highest", "step")},
    "payoff": Key(_read_payoff, _PAYOFF),
    "parameters": Key(read_parameters, "{capacity = 4}"),
    "seats": Key(read_seats, '["Manager", "Worker", "Worker"]'),
    "network": Key(read_network, '"ring"'),
    "draws": Key(read_draws, '{state = {value = "uniform(10, 90)"}}'),
    "stages": Key(read_stages, '[{name = "action", in_turn = true}]'),
    "feedback": Key(_read_feedback, '{Lowest = "min(group)"}'),
}


class Formula(Design):
    game: str = "formula"
    actions: action_keys.Listed = setting(
        (), "A list of numbers or of labels, or a table of label = number"
    )
    lowest: float | None = setting(None, "The lowest action, if the actions are a range")
    highest: float | None = setting(None, "The highest action, if the actions are a range")
    step: float | None = setting(None, "The distance between a range's actions; if empty, 1")
    payoff: str | dict[str, str] = setting(
        "", "The formula of a seat's points, or a table with one for each role"
    )
    parameters: dict[str, Parameter] = setting(Changes(), "Numbers and lists for the formulas")
    seats: tuple[str, ...] = setting((), "Each seat's role, if seats have roles")
    network: str | Neighbours = setting("", "ring, star, lattice, or each seat's neighbours")
    draws: dict[str, dict[str, Any]] = setting(
        values.InOrder(), "The numbers that chance decides before each round"
    )
    stages: tuple[dict[str, Any], ...] = setting(
        (), "The questions of a round, in order; if empty, all choose an action at once"
    )
    feedback: str | dict[str, str] = setting(  # type: ignore[assignment]
        "all", "What a seat learns: all, neighbours, payoff, none, or a table of label = formula"
    )

    optional_keys: ClassVar[tuple[str, ...]] = (*OWN_KEYS, "continuous")

    @field_validator(*_KEYS, mode="plain")
    @classmethod
    def _read(cls, value: object, info: ValidationInfo) -> object:
        key = str(info.field_name)
        if value is None:
            return cls.model_fields[key].default
        return _KEYS[key].read(key, value, _KEYS[key].example)

    @field_serializer(*_KEYS)
    def _as_read(self, value: Any) -> Any:
        """A plain validator's own serializer warns about a field that has several types."""
        return value

    def lower(self) -> Definition:
        size, roles = self.group_size, self.seats
        if roles and len(roles) != size:
            raise InputError(
                f"seats lists {len(roles)} seats, but group_size = {size}. List one role for each "
                f"seat, or try group_size = {len(roles)}."
            )
        game_actions = {key: getattr(self, key) for key in action_keys.KEYS}
        if not self.payoff:
            raise InputError(f"A formula game needs a payoff. Try payoff = {_PAYOFF}.")
        return formula_game(
            players=size,
            payoff=self.payoff,
            stages=stages_of(self.stages, game_actions, roles, size),
            parameters=self.parameters,
            draws=draws_of(self.draws, roles, size),
            seats=roles,
            neighbours=neighbours_of(self.network, size),
            feedback=self.feedback,
        )

    @property
    def payoff_keys(self) -> tuple[str, ...]:
        return (*OWN_KEYS, "continuous")

    @property
    def setting_keys(self) -> tuple[str, ...]:
        return (*type(self).model_fields, *(PARAMETER_PREFIX + name for name in self.parameters))

    @property
    def idle_keys(self) -> set[str]:
        """The parameters that no formula mentions."""
        return {PARAMETER_PREFIX + name for name in self.parameters.keys() - self._mentioned()}

    def check_changes(self, changes: Mapping[str, Any]) -> None:
        changed = self.with_changes(changes)
        defined = {
            *changed.draws,
            *changed.parameters,
            *(stage["name"] for stage in changed.stages),
        }
        if lost := [name for name in self.draws if name in changed._mentioned() - defined]:
            raise InputError(
                f"This change to draws replaces all the draws, and leaves out {lost[0]}, which a "
                f"formula uses. Add draws.{lost[0]} = {quoted(self.draws[lost[0]])}."
            )

    def _mentioned(self) -> set[str]:
        """The words of all the formulas."""
        sources = [
            *([self.payoff] if isinstance(self.payoff, str) else self.payoff.values()),
            *([] if isinstance(self.feedback, str) else self.feedback.values()),
            *(draw["value"] for draw in self.draws.values()),
            *(stage.get("when", "") for stage in self.stages),
        ]
        return set(re.findall(r"\w+", " ".join(sources)))

    def implied(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        implied = action_keys.displaced_by(changes)
        if roles := changes.get("seats"):
            implied["group_size"] = len(roles)
        return implied

    def with_changes(self, changes: Mapping[str, Any], **more: Any) -> Self:
        """A change to some parameters, or to some roles' payoffs, keeps the others."""
        whole = dict(changes)
        if "parameters" in changes:
            whole["parameters"] = Changes(self.parameters | changes["parameters"])
        payoff, roles = changes.get("payoff", {}), changes.get("seats", self.seats)
        if isinstance(self.payoff, dict) and isinstance(payoff, dict) and roles:
            dropped = set(self.seats) - set(roles)
            kept = {role: self.payoff[role] for role in self.payoff if role not in dropped}
            whole["payoff"] = Changes(kept | payoff) or ""
        return super().with_changes(whole, **more)

    if not TYPE_CHECKING:  # a type checker would then accept any misspelt attribute

        def __getattr__(self, name: str) -> object:
            """`parameters.NAME` is a setting too, so `getattr` reads it like the others."""
            parameter = name.removeprefix(PARAMETER_PREFIX)
            if parameter != name and parameter in self.parameters:
                return self.parameters[parameter]
            return super().__getattr__(name)
