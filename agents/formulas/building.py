"""Builds a game from its formulas."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from types import ModuleType

import numpy as np

from agents.definitions import ACTION, Definition, Draw, Feedback, GameError, Stage
from agents.formulas import kernels
from agents.formulas.names import Scope, check_names
from agents.formulas.reading import read_formula
from agents.formulas.rules import FormulaRules, Recipe
from agents.formulas.scopes import formulas_of, scope_of
from agents.formulas.sight import figures_told
from agents.formulas.terms import MEMBER, Formula
from agents.formulas.units import measure_units
from agents.formulas.writing import Program
from agents.games import Game, new_space, refereed
from agents.stages import FIRST_RESULT, columns_of

_FEEDBACKS = {
    "all": Feedback(),
    "neighbours": Feedback("neighbours"),
    "payoff": Feedback("none"),
    "none": Feedback("none", points=False),
}
# A formula that has none of these is defined between two actions too.
_JUMPS = (
    "item",
    "equal",
    "unequal",
    "less",
    "greater",
    "at_least",
    "at_most",
    "either",
    "floor",
    "whole_quotient",
    "remainder",
)
_SUPPLIED = (
    "gather",
    "pay",
    "earned",
    "observe",
    "condition",
    "result",
    "drawn",
    "source_of",
    "level_of_others",
)


def formula_game(
    *,
    players: int,
    payoff: str | Mapping[str, str],
    stages: Sequence[Stage],
    parameters: Mapping[str, object] | None = None,
    draws: Sequence[Draw] = (),
    seats: Sequence[str] = (),
    neighbours: Sequence[Sequence[int]] = (),
    feedback: str | Mapping[str, str] = "all",
) -> Definition:
    """Raises `GameError` for a formula that cannot be read, or uses a name out of its reach."""
    recipe = Recipe(
        players=players,
        payoff=payoff if isinstance(payoff, str) else tuple(payoff.items()),
        stages=tuple(stages),
        parameters=tuple(
            (name, _frozen(name, value)) for name, value in (parameters or {}).items()
        ),
        draws=tuple(draws),
        seats=tuple(seats),
        neighbours=tuple(map(tuple, neighbours)),
        feedback=feedback if isinstance(feedback, str) else tuple(feedback.items()),
    )
    return _built(recipe)


def value_of(game: Game, key: str, text: str) -> float:
    """A further formula's value for one seat, with nothing hidden. It is NaN if it fails."""
    scope = game.payoffs.scope
    function = kernels.as_function(kernels.alone(formula := read_formula(key, text, scope), scope))
    size = Program([formula], scope).size(game.players + 1)
    space = new_space(game.structure)._replace(spare=np.zeros(size))
    with np.errstate(all="ignore"):
        return float(function(refereed(game._replace(space=space))))


@lru_cache(maxsize=256)
def _built(recipe: Recipe) -> Definition:
    _check(recipe)
    labels = () if isinstance(recipe.feedback, str) else tuple(dict(recipe.feedback))
    feedbacks = {"results": Feedback("none", results=labels)}
    if isinstance(recipe.feedback, str):
        feedbacks = {recipe.feedback: _FEEDBACKS[recipe.feedback]}
    parts = recipe.stages, feedbacks, labels, recipe.draws, recipe.seats, recipe.neighbours
    outline = Definition(None, *parts)
    names = set(outline.names)
    columns = {name: index for index, name in enumerate(columns_of(outline)) if name in names}
    scope = scope_of(recipe, columns)
    definition = Definition(_rules(recipe, outline, scope, formulas_of(recipe, scope)), *parts)
    return measure_units(definition, recipe.players)


def rules_of(recipe: Recipe) -> FormulaRules:
    return _built(recipe).payoffs


def _check(recipe: Recipe) -> None:
    draws, stages = [draw.name for draw in recipe.draws], [stage.name for stage in recipe.stages]
    check_names(dict(recipe.parameters), recipe.seats, draws, stages)
    if isinstance(recipe.feedback, str) and recipe.feedback not in _FEEDBACKS:
        raise GameError(f"feedback = {recipe.feedback} is unknown. Try {', '.join(_FEEDBACKS)}.")
    audiences = [recipe.feedback, *(stage.to for stage in recipe.stages)]
    if "neighbours" in audiences and not recipe.neighbours:
        raise GameError('"neighbours" in feedback or to needs a network. Try network = "ring".')
    if "team" in audiences and not recipe.seats:
        raise GameError('to = "team" needs roles. Try seats = ["A", "A", "B", "B"].')
    everyone = range(1, recipe.players + 1)
    # Compiled code checks no index, so a seat that does not exist would corrupt memory.
    lists = [*recipe.neighbours, *(stage.who for stage in recipe.stages)]
    lists += [stage.to for stage in recipe.stages if isinstance(stage.to, tuple)]
    lists += [draw.to for draw in recipe.draws]
    fit = all(len(each) in (0, recipe.players) for each in (recipe.seats, recipe.neighbours))
    if not fit or any(seat not in everyone for seats in lists for seat in seats or ()):
        raise GameError(
            f"The seats, the network and each who and to must fit {recipe.players} seats."
        )
    if any(
        seat in own or len(set(own)) < len(own) for seat, own in enumerate(recipe.neighbours, 1)
    ):
        raise GameError("network lists a seat twice, or as its own neighbour. List each link once.")
    asked: set[tuple[str, int]] = set()
    for stage in recipe.stages:
        if twice := asked & (own := {(stage.name, seat) for seat in stage.who or everyone}):
            raise GameError(
                f"Seat {min(twice)[1]} is asked for {stage.name} twice. Give one of those stages "
                "another name, or other seats in who."
            )
        asked |= own


def _frozen(name: str, value: object) -> object:
    if not isinstance(value, list | tuple):
        return float(value)  # type: ignore[arg-type]
    items = tuple(_frozen(name, item) for item in value)
    if len({isinstance(item, tuple) for item in items}) != 1 or _nests_deeply(items):
        raise GameError(
            f"parameters.{name} must be a number, a list of numbers, or a list of such lists, and "
            "no list may be empty. Try [[1, 2], [3, 4]]."
        )
    return items


def _nests_deeply(items: tuple[object, ...]) -> bool:
    return any(isinstance(row, tuple) and isinstance(row[0], tuple) for row in items)


def _rules(
    recipe: Recipe, outline: Definition, scope: Scope, formulas: Mapping[str, Formula]
) -> FormulaRules:
    by_role = [formulas.get(f"payoff.{role}") or formulas["payoff"] for role in scope.roles or [""]]
    by_role = by_role[:1] if isinstance(recipe.payoff, str) else by_role
    program, everything = Program(by_role, scope), Program(list(formulas.values()), scope)
    is_local = bool(recipe.neighbours) and not any(stage.when for stage in recipe.stages)
    is_local &= all(each.set == "neighbours" for each in everything.aggregates)
    is_local &= all(each.seat is None for each in everything.scalars)
    traits = {
        "seats_differ": any(formula.root.uses("seat") for formula in formulas.values()),
        "varies": any(formula.root.uses("round", "scalar") for formula in by_role),
        "varies_by_block": any(formula.root.uses("block") for formula in formulas.values()),
        "interpolates": not any(formula.root.uses(*_JUMPS) for formula in by_role),
        "is_local": is_local,
        "has_draws": bool(recipe.draws),
        "has_conditions": any(stage.when for stage in recipe.stages),
    }
    traits["is_steady"] = _all_act_at_once(recipe) and not (recipe.draws or traits["varies"])
    source = [*_source(recipe, outline, scope, formulas, program, by_role), f"traits = {traits}"]
    lists: list[float] = [0.0]
    numbers = tuple(packed(value, lists) for _, value in recipe.parameters) or (0.0,)
    list_size = 1 + (max(map(len, recipe.neighbours)) if is_local else recipe.players)
    usual = np.zeros((max(len(scope.roles), 1) + len(recipe.draws), 2))
    rules = _class_of(kernels.module_of("\n".join(source)))(
        numbers, np.array(lists), list_size, usual, np.array([-1])
    )
    rules.recipe, rules.formulas, rules.scope, rules.program = recipe, formulas, scope, program
    rules.size = everything.size(list_size)
    return rules


def _all_act_at_once(recipe: Recipe) -> bool:
    stages = recipe.stages
    plain = all(stage.name == ACTION and not (stage.when or stage.in_turn) for stage in stages)
    return plain and all(stage.shown != "before" for stage in stages[:-1])


def _source(
    recipe: Recipe, outline: Definition, scope: Scope, formulas: Mapping[str, Formula],
    program: Program, by_role: Sequence[Formula],
) -> Iterator[str]:  # fmt: skip
    results = {
        n: formulas[f"feedback.{name}"] for n, name in enumerate(outline.results, FIRST_RESULT)
    }
    conditions = {
        n: formulas[f"stages.{n + 1}.when"] for n, stage in enumerate(recipe.stages) if stage.when
    }
    draws = {
        scope.columns[draw.name]: (draw, formulas[f"draws.{draw.name}.value"])
        for draw in recipe.draws
    }
    yield from kernels.payoff_source(program, by_role)
    yield from kernels.paying_source(by_role, results, scope)
    yield from kernels.cases_source("result", results, scope)
    yield from kernels.cases_source("condition", conditions, scope)
    yield from kernels.draws_source(draws, scope)
    # Otherwise a learner must search for a round that explains what it is shown.
    if (told := figures_told(outline, recipe.players, program, results)) is not None:
        yield from kernels.observing_source(program, by_role, told)
        figure = program.figure
        if figure and figure.function not in ("sum", "count") and figure.body == MEMBER:
            yield "level_of_others = level_of_figure"


def packed(value: object, lists: list[float]) -> float:
    """A number itself, or where a list starts once it has been added to `lists`."""
    if not isinstance(value, tuple):
        return value  # type: ignore[return-value]
    items = [packed(item, lists) for item in value]
    lists += [len(items), *items]
    return float(len(lists) - len(items) - 1)


def _class_of(module: ModuleType) -> type[FormulaRules]:
    """Games whose formulas differ only in their parameters' values share a class."""
    name = f"Formulas{module.__name__.rpartition('_')[2]}"
    if not hasattr(module, name):
        supplied = {each: getattr(module, each) for each in _SUPPLIED if hasattr(module, each)}
        supplied |= {"rebuild": rules_of}
        members = {each: staticmethod(function) for each, function in supplied.items()}
        kind = type(
            name, (FormulaRules,), members | module.traits | {"__module__": module.__name__}
        )
        vars(module).setdefault(name, kind)
    return getattr(module, name)
