"""Reads each formula of a game, with the names that it may use at its place in the round."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from agents.definitions import ACTION, Draw, GameError
from agents.formulas.names import CHANCES, SETS, Scope
from agents.formulas.reading import read_formula
from agents.formulas.rules import Recipe
from agents.formulas.terms import Formula

_FINENESS = {"matching_group": 0, "group": 1, "seat": 2}
_ONLY_IN_DRAWS = {name: f"{name} belongs in a draw, under [draws]." for name in CHANCES}


def scope_of(recipe: Recipe, columns: Mapping[str, int]) -> Scope:
    """The scope of a formula that is worked out when the round is over."""
    only_seat = {}
    for name in {stage.name for stage in recipe.stages}:
        asked = [stage.who or (0, 0) for stage in recipe.stages if stage.name == name]
        if len(seats := [seat for who in asked for seat in who]) == 1:
            only_seat[name] = seats[0]
    parameters = {name: (n, _depth(value)) for n, (name, value) in enumerate(recipe.parameters)}
    has_network = bool(recipe.neighbours)
    return Scope(
        recipe.players, recipe.seats, has_network, parameters, columns, only_seat, _ONLY_IN_DRAWS
    )


def _depth(value: object) -> int:
    return 1 + _depth(value[0]) if isinstance(value, tuple) else 0


def formulas_of(recipe: Recipe, scope: Scope) -> dict[str, Formula]:
    return {key: read_formula(key, text, own) for key, text, own in _texts(recipe, scope)}


def _texts(recipe: Recipe, scope: Scope) -> Iterator[tuple[str, str, Scope]]:
    for index, draw in enumerate(recipe.draws):
        barred = _barred_in_draw(recipe, draw, recipe.draws[index:])
        yield f"draws.{draw.name}.value", draw.value, replace(scope, barred=barred)
    for index, stage in enumerate(recipe.stages):
        if stage.when:
            yield (
                f"stages.{index + 1}.when",
                stage.when,
                replace(scope, barred=_barred_in_when(recipe, index)),
            )
    if isinstance(recipe.payoff, str):
        yield "payoff", recipe.payoff, scope
    else:
        _check_roles(dict(recipe.payoff), scope.roles)
        yield from ((f"payoff.{role}", text, scope) for role, text in recipe.payoff)
    if not isinstance(recipe.feedback, str):
        yield from ((f"feedback.{label}", text, scope) for label, text in recipe.feedback)


def _check_roles(payoff: Mapping[str, str], roles: list[str]) -> None:
    for role in payoff.keys() - set(roles):
        cure = f"The roles are {', '.join(roles)}." if roles else f'Try seats = ["{role}", ...].'
        raise GameError(f"payoff.{role} is for a role that no seat has. {cure}")
    for role in (role for role in roles if role not in payoff):
        raise GameError(f'The role {role} has no payoff. Try payoff.{role} = "0".')


def _barred_in_draw(recipe: Recipe, draw: Draw, later: tuple[Draw, ...]) -> dict[str, str]:
    answers = (
        *SETS,
        *recipe.seats,
        *(stage.name for stage in recipe.stages),
        "own",
        "other",
        "plays",
    )
    barred = {
        name: f"a draw comes before every answer, so it cannot use {name}. Try uniform(0, 10)."
        for name in answers
    }
    by_seat = f'differs between seats, and {draw.name} does not. Try each = "seat" for {draw.name}.'
    by_round = (
        f'changes in each round, and {draw.name} does not. Try every = "round" for {draw.name}.'
    )
    if draw.each != "seat":
        barred["seat"] = f"seat {by_seat}"
    if draw.every == "block":
        barred["round"] = f"round {by_round}"
    for other in recipe.draws:
        if other in later:
            barred[other.name] = f"{other.name} is not drawn yet. List it before {draw.name}."
        elif _FINENESS[other.each] > _FINENESS[draw.each]:
            barred[other.name] = (
                f"{other.name} is drawn for each {other.each}, and {draw.name} is not. "
                f'Try each = "{other.each}" for {draw.name}.'
            )
        elif (other.every, draw.every) == ("round", "block"):
            barred[other.name] = f"{other.name} {by_round}"
    return barred


def _barred_in_when(recipe: Recipe, index: int) -> dict[str, str]:
    own = recipe.stages[index]
    answered = {stage.name for stage in recipe.stages[: index + own.in_turn]}
    barred = dict(_ONLY_IN_DRAWS)
    for name in {stage.name for stage in recipe.stages} - answered:
        reason = (
            f"this uses {name}, which has not been answered when stage {index + 1} is asked. Use "
            'an earlier stage, a draw, seat or round, as in when = "seat <= round".'
        )
        barred |= dict.fromkeys((name, "own", "plays") if name == ACTION else (name,), reason)
    return barred
