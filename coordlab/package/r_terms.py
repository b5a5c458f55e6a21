"""Writes an outcome in R, so that the R script works it out from the decisions themselves.

Each expression is about the columns of decisions.csv, and gives a value for every row. It may use
`over_group`, which the script defines.
"""

from agents.formulas.measures import is_of_group, read_measure
from agents.formulas.terms import Aggregate, Scalar, Term
from agents.games import Game
from coordlab.analysis import series
from coordlab.analysis.measure import Measure
from coordlab.analysis.series import SeatMean

_OPERATIONS = {
    "own": "action",
    "plays": "(!is.na(action))",
    "seat": "seat",
    "round": "round",
    "block": "block",
    "+": "({} + {})",
    "-": "({} - {})",
    "*": "({} * {})",
    "quotient": "({} / {})",
    "power": "({} ^ {})",
    "abs": "abs({})",
    "lesser": "pmin({}, {})",
    "larger": "pmax({}, {})",
    "either": "ifelse({} != 0, {}, {})",
    # Formulas compare numbers without their rounding error.
    "equal": "(round({} - {}, 9) == 0)",
    "unequal": "(round({} - {}, 9) != 0)",
    "less": "(round({} - {}, 9) < 0)",
    "at_most": "(round({} - {}, 9) <= 0)",
    "greater": "(round({} - {}, 9) > 0)",
    "at_least": "(round({} - {}, 9) >= 0)",
}


class _NotInR(Exception):
    """The formula has a term that is not translated here."""


def in_r(measure: Measure, game: Game, formula: str | None) -> str | None:
    """A call of `of_moves` or `of_groups`, or None if R is to take coordlab's values."""
    values = measure.series
    if formula:
        read = read_measure(game, measure.name, formula)
        try:
            return f"of_{'groups' if is_of_group(read) else 'moves'}({_term(read.root, game)})"
        except _NotInR:
            return None
    if isinstance(values, SeatMean) and values.column:
        value = _name(values.column)
        value = value if values.chosen is None else f"{value} == {values.chosen:.15g}"
        return f"of_moves({_of_seats(value, values.seats)})"
    if values is series.wasted_effort:
        return "of_moves(action - minimum)"
    if values in (series.minimum, series.statistic):
        return f"of_groups({'minimum' if values is series.minimum else 'statistic'})"
    if values is series.equilibrium:
        first, second = (f"over_group({_of_seats('action', (seat,))}, max)" for seat in (1, 2))
        cells = ", ".join(f'"{one} {other}"' for one, other in series.pure_equilibria(game))
        return f"of_groups(paste({first}, {second}) %in% c({cells}))"
    everyone_acts = game.levels and game.structure.has_one_stage
    if values in (series.unanimity, series.coordination) and everyone_acts:
        return "of_groups(over_group(action, min) == over_group(action, max))"
    return None


def _term(term: Term, game: Game, member: str = "") -> str:
    if isinstance(term, Aggregate):
        roles = game.structure.definition.seats
        if not term.is_figure or term.body.uses("seat") or term.set not in ("group", *roles):
            raise _NotInR
        seats = tuple(seat for seat, role in enumerate(roles, 1) if role == term.set)
        column = _name(term.column)
        body = _term(term.body, game, column)
        body = body if body == column else f"ifelse(is.na({column}), NA, {body})"
        function = "length" if term.function == "count" else term.function
        return f"over_group({_of_seats(body, seats)}, {function})"
    if isinstance(term, Scalar):
        column = _name(str(term.value))
        return f"over_group({_of_seats(column, (term.seat,))}, max)" if term.seat else column
    if term.operation == "member":
        return member
    if term.operation in ("number", "parameter"):
        value = term.value if term.operation == "number" else game.parameters[str(term.value)]
        if isinstance(value, tuple):
            raise _NotInR
        return f"{value:.15g}"
    if term.operation not in _OPERATIONS:
        raise _NotInR
    return _OPERATIONS[term.operation].format(
        *(_term(each, game, member) for each in term.arguments)
    )


def _of_seats(value: str, seats: tuple[int, ...]) -> str:
    return f"ifelse(seat %in% c({', '.join(map(str, seats))}), {value}, NA)" if seats else value


def _name(column: str) -> str:
    """A design's own names are identifiers, but may be words that R reserves."""
    return column if column in ("action", "payoff", "message") else f"`{column}`"
