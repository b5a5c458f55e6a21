"""The variables of `formula/table.html`: payoff tables with their headings, or a calculator."""

import math
from collections.abc import Mapping, Sequence
from html import escape

from agents import Game
from agents.formulas.cases import first_alike, members_of
from coordlab.design import Block
from coordlab.texts.formulas import calculator_fields, members, naming, plain
from coordlab.texts.formulas.payoff_tables import (
    Case,
    Grid,
    NoTableError,
    Tables,
    may_be_missing,
    tables_of,
)
from coordlab.texts.formulas.quantities import (
    ROUND,
    Payoff,
    Quantity,
    Value,
    draw_named,
    payoff_of,
    stage_for,
)
from coordlab.texts.game_texts import Variables
from coordlab.texts.language import show

_WIDEST_STRIP, _FEW_ROWS = 10, 4  # a wide table of few rows is cut into strips

Box = tuple[tuple[Value, ...], ...]  # some values for each quantity, in every combination


def for_seat(payoff: Payoff, known: Mapping[Quantity, Value], most_tables: int) -> Variables:
    """The seat's tables, and a calculator unless they hold every case."""
    try:
        tables = tables_of(payoff, known)
    except NoTableError:
        tables = None
    if tables is None or len(tables.grids) > most_tables:
        return {"heading": "", "tables": [], "calculator": calculator_fields.fields(payoff, known)}
    return {
        "heading": "",
        "tables": [_table(payoff, tables, grid, known) for grid in tables.grids],
        "calculator": calculator_fields.fields(payoff, known) if tables.is_sample else None,
    }


def sides(block: Block) -> list[tuple[list[int], Payoff]]:
    """The seats that the rules pay alike, each lot with the payoff of its first seat."""
    found: dict[object, tuple[list[int], Payoff]] = {}
    lot_of: dict[int, list[int]] = {}
    for seat, first in first_alike(block.game.structure).items():
        if first not in lot_of:
            payoff = payoff_of(block, first)
            lot_of[first], _ = found.setdefault(_likeness(payoff), ([], payoff))
        lot_of[first].append(seat)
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
    named = tuple(
        (naming.name_of(payoff, each), each.values, may_be_missing(payoff, each))
        for each in (*payoff.deciding, *payoff.quantities)
    )
    try:
        grids = tables_of(payoff, {}).grids
    except NoTableError:
        grids = {}
    cases = tuple(tuple(tuple(v for _, v in case) for case in own) for own in grids.values())
    has_calculator = not grids or any(grid.is_sample for grid in grids)
    return named, tuple(grids), cases, has_calculator and _workings(payoff.game)


def _workings(game: Game) -> object:
    """What a calculator goes by, besides its fields: the formula, and the size of each set."""
    formula, sizes = game.payoffs.payoff_formula(game.role), []
    for term in formula.aggregates:
        seats = members_of(game, term.set, game.seat)
        asked = [
            s for s in seats if draw_named(game, term.column) or stage_for(game, term.column, s)
        ]
        sizes.append((len(asked), game.seat in asked))
    return formula.root, formula.root.uses("seat") and game.seat, tuple(sizes)


def _table(
    payoff: Payoff, tables: Tables, grid: Grid, known: Mapping[Quantity, Value]
) -> Variables:
    game, rows, columns = payoff.game, tables.rows, tables.columns
    shown = {quantity: value for quantity, value in known.items() if quantity.column != ROUND}
    cases = [naming.suppose(payoff, shown), _cases(payoff, tables, grid)]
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


def _cases(payoff: Payoff, tables: Tables, grid: Grid) -> str:
    """When a table applies. A quantity is left out where it makes no difference."""
    every = [case for cases in tables.grids.values() for case in cases]
    quantities = [quantity for quantity, _ in every[0]]
    possible = [{case[axis][1] for case in every} for axis in range(len(quantities))]
    each = [
        "; ".join(
            f"{naming.name_of(payoff, quantity)}: {_values(payoff, quantity, values)}"
            for quantity, values, all_values in zip(quantities, box, possible, strict=True)
            if set(values) != all_values
        )
        for box in _merged(tables.grids[grid])
    ]
    return plain.either([f"[{text}]" for text in each]) if len(each) > 1 else each[0]


def _merged(cases: Sequence[Case]) -> list[Box]:
    """Put together the cases that differ in one quantity only, for each quantity in turn."""
    boxes: list[Box] = [tuple((value,) for _, value in case) for case in cases]
    for axis in range(len(cases[0])):
        along: dict[tuple[Box, Box], tuple[Value, ...]] = {}
        for box in boxes:
            rest = box[:axis], box[axis + 1 :]
            along[rest] = along.get(rest, ()) + box[axis]
        boxes = [(*before, values, *after) for (before, after), values in along.items()]
    return boxes


def _values(payoff: Payoff, quantity: Quantity, values: Sequence[Value]) -> str:
    if quantity.column == ROUND:
        return plain.runs(int(value or 1) for value in values)
    return plain.either([naming.value_word(payoff.game, quantity, value) for value in values])
