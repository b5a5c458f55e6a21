"""Points worked out from a page alone, in exact fractions."""

import re
from fractions import Fraction

from tests.promises.pages import NUMBER
from tests.support.page_text import number

_SHOWN_DECIMALS = Fraction(1, 10**4)


def same_points(first, second):
    return abs(Fraction(first) - Fraction(second)) <= _SHOWN_DECIMALS


def ranked(rank, numbers):
    """The lowest, median or highest number, as a range: an even count has two in the middle."""
    ordered, count = sorted(numbers), len(numbers)
    if rank == "median":
        return ordered[(count - 1) // 2], ordered[count // 2]
    return (ordered[-1 if rank == "highest" else 0],) * 2


def points_by_page(page, own, others):
    """What a decision page says that these choices earn."""
    (table,) = page.payoff_tables
    column = ranked(table.rank, [own, *others] if table.rank else others)[0]
    if page.buttons:
        return table.cells[page.label(own), page.partners_label(column)]
    if table.formula:
        return _by_formula(table.formula, own, column)
    # The continuous battle: "Between these ends the points change evenly."
    return sum(
        table.cells[row_end, column_end] * row_weight * column_weight
        for row_end, row_weight in (("0", 1 - own), ("1", own))
        for column_end, column_weight in (("0", 1 - column), ("1", column))
    )


def surest_points(table):
    """The most that a player can make sure of, whatever the others choose."""
    return max(
        min(points for (row, _), points in table.cells.items() if row == own) for own in table.rows
    )


def _by_formula(formula, own, column):
    formula = re.sub(r"\(your number − \w+ number\)²", "square", formula).replace(
        "your number", "own"
    )
    values = {"square": (own - column) ** 2, "own": own, "column": column, "": 1}
    total = 0
    for term in re.sub(r"\w+ number", "column", formula).replace(" − ", " + −").split(" + "):
        sign, factor, name = re.fullmatch(rf"(−?)({NUMBER})?(?: × )?([a-z]*)", term).groups()
        total += (-1 if sign else 1) * number(factor or "1") * values[name]
    return total
