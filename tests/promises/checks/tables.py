"""The table that a person is shown is the table by which they are paid."""

from itertools import pairwise

from tests.promises.arithmetic import points_by_page, same_points
from tests.promises.record import without_formulas
from tests.support.formula_games import OTHER_STAGES
from tests.support.page_text import number


def stored_answers_are_those_sent(record):
    for diary in record.readers:
        for row in record.own_moves(diary):
            for column in ("message", "belief", "action", *OTHER_STAGES):
                sent = [
                    visit.sent[column] for visit in diary.asked(column, row.place) if visit.sent
                ]
                if sent or row.get(column):
                    stored = [number(row[column])] if row.get(column) else []
                    yield stored == list(map(number, sent)), f"P{diary.number} {row.place} {column}"


@without_formulas
def points_follow_the_decision_pages_table(record):
    for diary in record.readers:
        for row in record.own_moves(diary):
            page = diary.in_round("Decision", row.place)[-1].page
            shown = points_by_page(page, row.action, [other.action for other in record.others(row)])
            case = f"P{diary.number} {row.place}: the table gives {float(shown)}"
            yield same_points(shown, row["payoff"]), f"{case}, and the export {row['payoff']}"
            for visit in diary.in_round("Outcome", row.place):
                cells = visit.page.results.get("Your points") or visit.page.results.get("Points")
                if cells:
                    yield same_points(shown, number(cells[0])), f"{case}, and the result {cells[0]}"


@without_formulas
def a_round_has_one_table(record):
    for diary in record.readers:
        tables = {}
        for visit in diary.on("Message", "Chat", "Belief", "Decision"):
            place, cells = diary.terms.place_of(visit.page), visit.page.payoff_tables[0].cells
            yield tables.setdefault(place, cells) == cells, f"P{diary.number} {place}"


@without_formulas
def a_blocks_page_shows_the_table_that_follows(record):
    for diary in record.readers:
        for visit, _, after in _block_pages(diary):
            page = visit.page
            if page.payoff_tables and after and "Here is an example" not in page.text:
                shown = [table.cells for table in page.payoff_tables]
                yield after.cells in shown, f"P{diary.number}, {page.title}"


@without_formulas
def the_same_task_has_the_same_table(record):
    for diary in record.readers:
        for visit, before, after in _block_pages(diary):
            if before and after and "Your task is the same as before" in visit.page.text:
                yield before.cells == after.cells, f"P{diary.number}, {visit.page.title}"


@without_formulas
def table_and_buttons_run_in_one_order(record):
    for diary in record.readers:
        for visit in diary.on("Decision")[:1]:
            (table,), labels = visit.page.payoff_tables, list(visit.page.buttons.values())
            if labels:
                kept = table.rows == labels and (table.columns == labels or not table.is_square)
            else:  # a slider runs from the lowest number to the highest
                kept = all(number(left) < number(right) for left, right in pairwise(table.rows))
            yield kept, f"P{diary.number}: rows {table.rows}, buttons {labels}"


def _block_pages(diary):
    """Each block's page, with the tables of the decisions just before it and just after it."""
    for visit in diary.on("NewRules"):
        block, before, after = visit.page.block, None, None
        for decision in diary.on("Decision"):
            if decision.page.block == block - 1:
                before = decision.page.payoff_tables[0]
        later = diary.visits[diary.visits.index(visit) :]
        # If rounds were lost in between, the next table may be that of another group.
        ends = (v.page for v in later if v.page.name in ("Decision", "RoundsLost") or v.reopened)
        if (page := next(ends, None)) and page.name == "Decision" and page.block == block:
            after = page.payoff_tables[0] if page.round == 1 else None
        yield visit, before, after


PROMISES = [
    stored_answers_are_those_sent,
    points_follow_the_decision_pages_table,
    a_round_has_one_table,
    a_blocks_page_shows_the_table_that_follows,
    the_same_task_has_the_same_table,
    table_and_buttons_run_in_one_order,
]
