"""The variables of `formula/table.html`: payoff tables with their headings, or a calculator."""

import math
from collections.abc import Mapping, Sequence
from html import escape

from coordlab.design import Block
from coordlab.texts import calculator
from coordlab.texts.formulas import members, naming, plain
from coordlab.texts.formulas.payoff_tables import Case, Grid, NoTableError, Tables, tables_of
from coordlab.texts.formulas.quantities import ROUND, Payoff, Quantity, Value, payoff_of
from coordlab.texts.game_texts import Variables
from coordlab.texts.language import show

_WIDEST_STRIP, _FEW_ROWS = 10, 4  # a wide table of few rows is cut into strips


def for_seat(payoff: Payoff, known: Mapping[Quantity, Value], most_tables: int) -> Variables:
    """The seat's tables, and a calculator unless they hold every case."""
    try:
        tables = tables_of(payoff, known)
    except NoTableError:
        tables = None
    if tables is None or len(tables.grids) > most_tables:
        return {"heading": "", "tables": [], "calculator": calculator.fields(payoff, known)}
    return {
        "heading": "",
        "tables": [_table(payoff, tables, grid, known) for grid in tables.grids],
        "calculator": calculator.fields(payoff, known) if tables.is_sample else None,
    }


def sides(block: Block) -> list[tuple[list[int], Payoff]]:
    """The seats that the rules pay alike, each lot with the payoff of its first seat."""
    found: dict[object, tuple[list[int], Payoff]] = {}
    game = block.game
    by_side: dict[int, Payoff] = {}
    for seat, side in enumerate(game.structure.place_at["side"].tolist(), 1):
        # On a network, seats of one side may still have neighbours of different roles.
        if side not in by_side or (game.neighbours and game.role):
            by_side[side] = payoff_of(block, seat)
        payoff = by_side[side]
        found.setdefault(_likeness(payoff), ([], payoff))[0].append(seat)
    return list(found.values())


def for_everyone(block: Block, most_tables: int) -> list[Variables]:
    """Each side's tables, under the name of its members."""
    lots = sides(block)
    shown = []
    for seats, payoff in lots:
        heading = plain.say("For {who}", who=members.full_name(block.game, seats))
        own = for_seat(payoff, {}, most_tables)
        shown.append(own | {"heading": escape(heading) if len(lots) > 1 else ""})
    return shown


def _likeness(payoff: Payoff) -> object:
    """It is equal for two seats whose tables or calculators would read and work the same."""
    game, formula = payoff.game, payoff.game.payoffs.payoff_formula(payoff.game.role)
    quantities = tuple((naming.name_of(payoff, q), q.values) for q in payoff.quantities)
    try:
        grids = tables_of(payoff, {}).grids
    except NoTableError:
        grids = {}
    if not grids or any(grid.is_sample for grid in grids):
        return quantities, formula.root, formula.root.uses("seat") and game.seat
    cases = (tuple(tuple(v for _, v in case) for case in cases) for cases in grids.values())
    return quantities, tuple(grids), tuple(cases)


def _table(
    payoff: Payoff, tables: Tables, grid: Grid, known: Mapping[Quantity, Value]
) -> Variables:
    game, rows, columns = payoff.game, tables.rows, tables.columns
    shown = {quantity: value for quantity, value in known.items() if quantity.column != ROUND}
    cases = [naming.suppose(payoff, shown)]
    cases += [_cases(payoff, tables.grids[grid])] if len(tables.grids) > 1 else []
    case = escape("; ".join(filter(None, cases)))
    if grid.flat is not None:
        return {"case": case, "flat": show(grid.flat)}

    def word(quantity: Quantity | None, value: Value) -> str:
        return escape(naming.value_word(game, quantity, value)) if quantity else ""

    headings = [
        word(columns, low) if low == high else f"{word(columns, low)} – {word(columns, high)}"
        for low, high in grid.columns
    ]
    strips = math.ceil(len(headings) / _WIDEST_STRIP) if len(grid.rows) <= _FEW_ROWS else 1
    width = math.ceil(len(headings) / strips)
    return {
        "case": case,
        "flat": "",
        "stage": rows.column if rows else "",
        "down": escape(naming.name_of(payoff, rows)) if rows else "",
        "across": escape(naming.name_of(payoff, columns)) if columns else "",
        "strips": [
            {
                "columns": headings[start : start + width],
                "rows": [
                    (value, word(rows, value), cells[start : start + width])
                    for value, cells in zip(grid.rows, grid.cells, strict=True)
                ],
            }
            for start in range(0, len(headings), width)
        ],
        "legend": escape(naming.legend(game, columns)) if columns else "",
        "is_sample": grid.is_sample,
    }


def _cases(payoff: Payoff, cases: Sequence[Case]) -> str:
    if not cases[0]:
        return ""
    if len(cases[0]) > 1:
        each = [naming.suppose(payoff, dict(case)) for case in cases]
        return plain.either([f"[{text}]" for text in each]) if len(each) > 1 else each[0]
    quantity, values = cases[0][0][0], [value for ((_, value),) in cases]
    if quantity.column == ROUND:
        words = plain.runs(int(value or 1) for value in values)
    else:
        words = plain.either([naming.value_word(payoff.game, quantity, v) for v in values])
    return f"{naming.name_of(payoff, quantity)}: {words}"
