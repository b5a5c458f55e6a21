"""Works out a formula in a researcher's instructions or quiz, from the game that is played."""

import ast
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from decimal import Decimal
from keyword import kwlist
from typing import Any

from agents import Game, formulas
from agents.definitions import Draw, GameError
from agents.formulas.names import RESERVED
from agents.rounds import Round, RoundError
from coordlab.errors import InputError
from coordlab.texts.game_texts import GameTexts
from coordlab.texts.wording_cases import Case
from coordlab.texts.wording_files import straightened
from coordlab.texts.wording_tags import why_unknown

Lookup = Callable[[str], Any]  # gives a variable of the text, or None

_PAYOFFS = ("payoff", "other_payoff")
_SIGNS = str.maketrans("−–×·÷", "--**/")  # as Word writes them


def value_of(reader: GameTexts, placeholder: str, variable: Lookup) -> float:
    """Such as `group_size - 1`, or `payoff(own=3, others=2)` with the case in the brackets."""
    call = re.fullmatch(rf"({'|'.join(_PAYOFFS)})\s*(\(.*\))", placeholder, re.DOTALL)
    if not call:
        try:
            ast.parse(placeholder.translate(_SIGNS), mode="eval")
        except SyntaxError:
            raise InputError(f"{{{{ {placeholder} }}}} is neither a name nor a formula.") from None
        return answer(reader, placeholder, {}, variable)
    try:
        parsed = ast.parse(placeholder.translate(_SIGNS), mode="eval").body
        if not isinstance(parsed, ast.Call) or parsed.args:
            raise ValueError
        given = {str(each.arg): _argument(each.value, variable) for each in parsed.keywords}
    except (SyntaxError, ValueError):
        raise InputError(f"Write the case as in {call[1]}(own=3, others=[2, 4]).") from None
    return answer(reader, call[1], given, variable)


def answer(reader: GameTexts, formula: str, given: Mapping[str, object], variable: Lookup) -> float:
    """The formula may use the text's numbers and, in the case that is `given`, all of a round's."""
    formula = straightened(formula).translate(_SIGNS).strip()
    names = set(re.findall(r"\b[^\W\d]\w*", formula))
    names -= set(re.findall(r"\bfor\s+(\w+)", formula))
    case = Case(reader, given, knows_role=bool(variable("role")))
    of_round = {*RESERVED, *case.game.structure.columns, *case.game.structure.definition.seats}
    numbers = {name: _as_numbers(variable(name)) for name in names - of_round}
    numbers = {name: value for name, value in numbers.items() if value is not None}
    for name in sorted(names - of_round - numbers.keys() - {*_PAYOFFS, *kwlist}):
        raise InputError(why_unknown(name) if variable(name) is None else f"`{name}` is no number.")
    try:
        played = case.played() if given or names.intersection(_PAYOFFS) else Round(case.game)
        if formula in _PAYOFFS:
            return case.payoff(played, formula == "payoff")
        for name in names.intersection(_PAYOFFS):
            numbers[f"the_{name}"] = case.payoff(played, name == "payoff")
            formula = re.sub(rf"\b{name}\b", f"the_{name}", formula)
        value = formulas.value_of(_holding(case.game, played, numbers), "formula", formula)
    except (GameError, RoundError) as error:
        raise InputError(str(error)) from None
    if math.isnan(value):
        raise InputError(f"{formula} has no value, or needs answers or draws that are not given.")
    return value


def _argument(node: ast.expr, variable: Lookup) -> object:
    """A literal, or a variable such as that of a `for`."""
    if isinstance(node, ast.List):
        return [_argument(item, variable) for item in node.elts]
    if isinstance(node, ast.Name):
        return node.id if variable(node.id) is None else variable(node.id)
    return ast.literal_eval(node)


def _as_numbers(value: object) -> Any:
    """A number or a list of numbers, as a formula's parameter. Anything else is None."""
    if isinstance(value, tuple):
        items = tuple(map(_as_numbers, value))
        return items if items and None not in items else None
    return float(value) if isinstance(value, int | float | Decimal) else None


def _holding(game: Game, played: Round, numbers: Mapping[str, object]) -> Game:
    """The same round in a formula game whose parameters are `numbers`, whatever `game` is."""
    declared = game.structure.definition
    definition = formulas.formula_game(
        players=game.players,
        payoff="0",
        stages=tuple(replace(stage, when="") for stage in declared.stages),
        parameters=dict(sorted(numbers.items())),
        draws=tuple(Draw(draw.name, "0", draw.each) for draw in declared.draws),
        seats=declared.seats,
        neighbours=declared.neighbours,
    )
    twin = Game.of(definition, game.players, block=game.block)._replace(round=game.round)
    for name in {stage.name for stage in declared.stages} | {draw.name for draw in declared.draws}:
        twin.table[twin.structure.column(name)] = played.table[game.structure.column(name)]
    return twin.for_seat(game.seat)
