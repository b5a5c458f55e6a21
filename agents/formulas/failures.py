"""Finds the term at which a formula fails, and says why in words."""

import math

from agents.formulas.kernels import alone, as_function
from agents.formulas.names import Scope
from agents.formulas.terms import Aggregate, Formula, Scalar, Term
from agents.formulas.writing import Program
from agents.games import Game
from agents.kernels import TIE

_REASONS = {
    "quotient": "divides by zero",
    "whole_quotient": "divides by zero",
    "remainder": "divides by zero",
    "sqrt": "takes the root of a negative number",
    "log": "takes the logarithm of a number that is not above 0",
    "power": "is too large, or is no real number",
    "draw_uniform": "has its higher bound first",
    "draw_normal": "has a negative standard deviation",
}


def why_failed(formula: Formula, scope: Scope, game: Game) -> str:
    program = Program([formula], scope, noting=True)
    values: dict[Term, float] = {}
    failed_with: dict[Term, dict[Term, float]] = {}  # the values at each term's first failure

    def note(number: int, value: float) -> float:
        values[program.terms[number]] = value
        if math.isnan(value):
            failed_with.setdefault(program.terms[number], dict(values))
        return value

    as_function(alone(formula, scope, program), note)(game)
    term, opening = formula.root, f'{formula.key} = "{formula.text}" has no value:'
    if term not in failed_with:
        return f"{opening} it is too large, or a draw in it went wrong."
    while cause := _failed_argument(term, failed_with):
        term = cause
    return f"{opening} {_reason(term, failed_with[term], game)}."


def _failed_argument(term: Term, failed_with: dict[Term, dict[Term, float]]) -> Term | None:
    arguments, values = term.arguments, failed_with[term]
    if isinstance(term, Aggregate):  # a figure's body is also tried on an action that is missing
        body = term.body
        is_cause = body in failed_with and not math.isnan(
            failed_with[body].get(Term("member"), 0.0)
        )
        return body if is_cause else None
    if term.operation == "either" and not math.isnan(test := values[arguments[0]]):
        arguments = arguments[1:2] if abs(test) > TIE else arguments[2:]
    return next((each for each in arguments if math.isnan(values[each])), None)


def _reason(term: Term, values: dict[Term, float], game: Game) -> str:
    if term.operation == "item":
        start, index = (values[each] for each in term.arguments)
        if abs(index - round(index, 0)) > TIE:
            return f"{term.text} asks for item {index:g}, which is no whole number. Try floor(...)"
        return (
            f"{term.text} asks for item {index:g} of a list that has the items 1 to "
            f"{game.payoffs.lists[int(start)]:g}. Lengthen the list, or shift the index"
        )
    if isinstance(term, Aggregate):
        members = term.set if term.column == "action" else f"{term.set}.{term.column}"
        cure = f'Try "... if count({members}) else 0"'
        return f"{term.text} needs an answer, and nobody gave one. {cure}"
    if isinstance(term, Scalar):
        return f'nobody was asked for {term.text}. Try "... if count(group.{term.value}) else 0"'
    if term.operation == "own":
        return 'this seat was asked for no action. Try "... if plays else 0"'
    return f"{term.text or 'a part of it'} {_REASONS.get(term.operation, 'is too large')}"
