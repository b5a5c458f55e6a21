"""Turns a game's formulas into the kernels that `agents.payoffs` asks of a game."""

import hashlib
import math
import sys
import zlib
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from types import FunctionType, ModuleType

import numpy as np

from agents.definitions import Draw
from agents.formulas import operations
from agents.formulas.names import Scope
from agents.formulas.terms import Aggregate, Formula
from agents.formulas.writing import Lines, Program, Summary, indented
from agents.games import known, own_action, seated
from agents.imagining import step_of
from agents.kernels import unsigned
from agents.payoffs import as_points, enter
from agents.randomness import integer
from agents.situations import level_of_figure
from agents.stages import EACH_GROUP, EACH_MATCHING_GROUP, EACH_SEAT, PAYOFFS, REFEREE

_EACH = {"group": EACH_GROUP, "seat": EACH_SEAT, "matching_group": EACH_MATCHING_GROUP}
_CALLED: tuple[object, ...] = (
    *vars(operations).values(), known, own_action, seated, step_of, unsigned, integer, as_points,
    enter, level_of_figure,
)  # fmt: skip
_WORDS = {each.__name__: each for each in _CALLED if isinstance(each, FunctionType)}
_ROLE = "role_of(game, index)"
_OPENING = "index, plays = game.seat - 1, not math.isnan(own)"
# Outside a payoff, `own` is the action that the seat has chosen by then, if any.
_ALONE = ["situation, own = game.space.spare, known(game, 0, game.seat - 1)", _OPENING]


def payoff_source(program: Program, by_role: Sequence[Formula]) -> Lines:
    gathering = ["index = game.seat - 1", *program.gathering(), *_figure_bounds(program, by_role)]
    cases = {role: program.valuing(formula.root) for role, formula in enumerate(by_role)}
    valuing = _cases(_ROLE, cases)
    return [
        *_function("gather(game, situation)", gathering),
        *_function("earned(game, own, situation)", [_OPENING, *valuing]),
    ]


def paying_source(
    by_role: Sequence[Formula], results: Mapping[int, Formula], scope: Scope
) -> Lines:
    """What is the same for all seats is worked out once for the group."""
    formulas = [*by_role, *results.values()]
    shared = list(dict.fromkeys(a for each in formulas for a in each.aggregates if a.is_shared))
    common = Program([Formula("", "", term) for term in shared], scope)
    lines = ["game, sound = seated(group, 1, REFEREE), True", *_ALONE, *common.gathering()]
    for number, term in enumerate(shared):
        lines += common.valuing(term, f"shared_{number} = {{}}")
    own = Program([each.sharing(shared) for each in formulas], scope)
    each_seat = ["game = seated(group, seat + 1, REFEREE)", *_ALONE, *own.gathering()]
    for role, formula in enumerate(by_role):
        paying = own.valuing(
            formula.sharing(shared).root, f"sound &= enter(game, {PAYOFFS}, as_points({{}}))"
        )
        each_seat += paying if len(by_role) == 1 else [f"if {_ROLE} == {role}:", *indented(paying)]
    for column, formula in results.items():
        each_seat += own.valuing(
            formula.sharing(shared).root, f"sound &= enter(game, {column}, {{}})"
        )
    lines += ["for seat in range(group.structure.players):", *indented(each_seat), "return sound"]
    return _function("pay(group)", lines)


def observing_source(
    program: Program, by_role: Sequence[Formula], told: Mapping[int, Aggregate]
) -> Lines:
    """For a game whose seats are shown each figure: from the answers, or in one of `told`."""
    lines = ["own = own_action(game)", _OPENING]
    lines += program.gathering(leaving_out=[Summary.behind(each) for each in told.values()])
    for column, aggregate in told.items():
        lines += program.recovering(aggregate, column)
    return _function("observe(game, situation)", [*lines, *_figure_bounds(program, by_role)])


def _figure_bounds(program: Program, by_role: Sequence[Formula]) -> Lines:
    cases = {role: [*program.figure_bounds(each), "return"] for role, each in enumerate(by_role)}
    return _cases(_ROLE, cases)


def cases_source(name: str, formulas: Mapping[int, Formula], scope: Scope) -> Lines:
    """A kernel that gives the value of one of several formulas, by its number."""
    cases = {number: alone(formula, scope) for number, formula in formulas.items()}
    return _function(f"{name}(game, which)", _cases("which", cases)) if cases else []


def draws_source(draws: Mapping[int, tuple[Draw, Formula]], scope: Scope) -> Lines:
    values, sources = {}, {}
    for column, (draw, formula) in draws.items():
        values[column] = alone(formula, scope, use=f"return rounded({{}}, {10.0**draw.decimals})")
        name = zlib.crc32(draw.name.encode())  # so that adding a draw changes no other
        sources[column] = [f"return {name}, {_EACH[draw.each]}, {draw.every == 'block'}"]
    if not draws:
        return []
    return [
        *_function("drawn(game, which)", _cases("which", values)),
        *_function("source_of(game, which)", _cases("which", sources)),
    ]


def alone(
    formula: Formula, scope: Scope, program: Program | None = None, use: str = "return {}"
) -> Lines:
    program = program or Program([formula], scope)
    return [*_ALONE, *program.gathering(), *program.valuing(formula.root, use)]


def _function(signature: str, body: Lines) -> Lines:
    return [f"def {signature}:", *indented(body)]


def _cases(subject: str, cases: Mapping[int, Lines]) -> Lines:
    *earlier, last = cases
    lines = [[f"if {subject} == {case}:", *indented(cases[case])] for case in earlier]
    return [line for case in (*lines, cases[last]) for line in case]


@cache
def module_of(source: str) -> ModuleType:
    """The source as a module. It is listed with Python, since the compiler's cache looks it up."""
    module = ModuleType(f"{__name__}_{hashlib.sha256(source.encode()).hexdigest()[:16]}")
    vars(module).update(_WORDS, math=math, np=np, REFEREE=REFEREE)
    exec(compile(source, "<formula>", "exec"), vars(module))  # our own words alone: see `writing`
    return sys.modules.setdefault(module.__name__, module)


def as_function(
    lines: Lines, note: Callable[[int, float], float] | None = None
) -> Callable[..., float]:
    """A function of the game, for plain Python."""
    function = module_of("\n".join(_function("value(game, note)", lines))).value
    return lambda game: function(game, note)
