"""What can be said about a draw before it is made: its values with their chances, and its range."""

from collections import defaultdict
from functools import lru_cache

from agents.formulas.cases import Cases, Cell, without_talk
from agents.formulas.outcomes import has_ends, outcomes
from agents.games import Game

_MOST_VALUES = 200  # of one draw
_MOST_TABLES = 5000


def chances_of(game: Game, name: str) -> dict[float, float] | None:
    """By value, for the game's seat and round. None unless the values make a short list."""
    chances, complete = _tried(without_talk(game), name)
    return dict(chances) if complete and len(chances) <= _MOST_VALUES else None


def range_of(game: Game, name: str) -> tuple[float, float] | None:
    """The lowest and the highest value. None if there is no bound, or if it cannot be found."""
    cases = Cases(without_talk(game), _MOST_VALUES, exact=False)
    chances, complete = _tried(cases.game, name)
    formulas = map(cases.formula_of, _with_causes(cases, name))
    is_found = complete or all(formula and has_ends(formula.root) for formula in formulas)
    return (min(chances), max(chances)) if chances and is_found else None


def _with_causes(cases: Cases, name: str) -> list[Cell]:
    cell = cases.cell(cases.game.structure.column(name), cases.game.seat)
    assert cell, "Every seat has every draw."
    return [*sorted(cases.causes_of([cell])), cell]


@lru_cache(maxsize=1024)
def _tried(game: Game, name: str) -> tuple[dict[float, float], bool]:
    structure, found, complete = game.structure, [(game.table, 1.0)], True
    for cell in _with_causes(Cases(game, _MOST_VALUES, exact=False), name):
        draw, grown = structure.draws[cell.column - structure.first_draw], []
        for table, chance in found:
            possible = outcomes(game._replace(table=table), draw, _MOST_VALUES)
            complete &= possible.complete
            for value, share in possible.chances.items():
                grown.append((table.copy(), chance * share))
                grown[-1][0][cell.column] = value
            if len(grown) > _MOST_TABLES:
                return {}, False
        found = grown
    chances: dict[float, float] = defaultdict(float)
    for table, chance in found:
        chances[float(table[structure.column(name), 0])] += chance
    return dict(sorted(chances.items())), complete
