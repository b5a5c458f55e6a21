"""A formula game's default quiz. Each answer is worked out from the game."""

import math
from collections.abc import Iterable, Iterator
from itertools import product

from agents.definitions import ACTION, BELIEF, MESSAGE
from agents.rounds import Round, RoundError
from agents.stages import PAYOFF
from coordlab.design import Block
from coordlab.texts.formulas import members, naming
from coordlab.texts.formulas.calculator_fields import example_values
from coordlab.texts.formulas.payoff_tables import NoTableError, Tables, tables_of
from coordlab.texts.formulas.quantities import ROUND, Payoff, Quantity, Value
from coordlab.texts.formulas.table_words import sides
from coordlab.texts.language import say
from coordlab.texts.quiz import QuizQuestion

_MOST_SIDES = 3
_MOST_GIVEN = 6  # numbers in a question for the calculator

Given = dict[Quantity, Value]


def quiz(block: Block) -> list[QuizQuestion]:
    game, lots = block.game, sides(block)
    questions = []
    for seats, payoff in lots[:_MOST_SIDES]:
        try:
            cases, hint = _cells(tables_of(payoff, {})), say("Look for these in the table.")
        except NoTableError:
            cases, hint = _entries(payoff), say("Enter these in the calculator.")
        who = ""
        if len(lots) > 1 and members.roles_of(game, seats):
            who = say("You have the role {role}.", role=members.short_name(game, _own(payoff)))
        elif len(lots) > 1:
            who = say("You are member {seat}.", seat=seats[0])
        # Two questions with one answer would let a person pass who has not understood.
        by_answer: dict[float, Given] = {}
        for case in cases:
            if (points := payoff.points(case)) is not None:
                by_answer.setdefault(points, case)
        best = sorted(by_answer, key=lambda points: points == 0)  # 0 is too easy to guess
        for points in best[: 2 if len(lots) < _MOST_SIDES else 1]:
            case = by_answer[points]
            told = _told(payoff, case)
            given = (
                say("Suppose this. {case}.", case=naming.suppose(payoff, told, ". "))
                if told
                else ""
            )
            text = " ".join(filter(None, [who, given, say("How many points do you get?")]))
            questions.append(QuizQuestion(text, points, hint, recipe=_recipe(payoff, case, points)))
    if game.neighbours:
        text = say("How many neighbours does member {seat} have?", seat=1)
        questions.append(
            QuizQuestion(
                text, len(game.neighbours), say("Read the instructions under “Your task”.")
            )
        )
    return questions


def _told(payoff: Payoff, case: Given) -> Given:
    """Where an earlier step leaves people out and so settles the points, it alone is named."""
    earlier = {quantity: value for quantity, value in case.items() if quantity.column != ACTION}
    if not earlier or None not in case.values():
        return case
    try:
        grid, *others = tables_of(payoff, earlier).grids
    except NoTableError:
        return case
    return case if others or grid.flat is None else earlier


def _own(payoff: Payoff) -> list[int]:
    return members.seats_by_role(payoff.game)[payoff.game.role]


def _cells(tables: Tables) -> Iterator[Given]:
    """Cells of the last and the first table in turn. Those off the diagonal show a mix-up."""
    grids = list(tables.grids)
    for number, (row, column) in enumerate(((0.7, 0.3), (0.3, 1), (1, 1), (0, 0), (1, 0)) * 2):
        grid = grids[0 if number % 2 else -1]
        down, across = (
            round(share * (len(marks) - 1))
            for share, marks in ((row, grid.rows), (column, grid.columns))
        )
        axes = {tables.rows: grid.rows[down], tables.columns: grid.columns[across][0]}
        case = dict(tables.grids[grid][-1])
        yield case | {quantity: value for quantity, value in axes.items() if quantity}


def _entries(payoff: Payoff) -> Iterator[Given]:
    """The others all give the same answer, so that any figures of them fit together."""
    if len(payoff.quantities) > _MOST_GIVEN:
        return
    for own, others in ((-1, -1), (-1, 0), (0, -1), (0, 0)):
        case: Given = {}
        for quantity in payoff.quantities:
            values = example_values(quantity, 3) or (0.0,)
            is_answer = bool(quantity.seats)
            place = (others if quantity.figure else own) if is_answer else len(values) // 2
            case[quantity] = values[place]
        yield case


def _recipe(payoff: Payoff, case: Given, points: float) -> dict[str, object]:
    """How quiz.toml would give a whole round with these points. It is empty if we find none."""
    game, wanted = payoff.game, _answers_for(payoff, case)
    fixed = {q.column: value for q, value in case.items() if not q.seats and value is not None}
    round = Round(game._replace(round=int(fixed.get(ROUND, 1))))
    asked: dict[str, list[float]] = {}
    try:
        for draw, seat in product(game.structure.draws, members.everyone(game)):
            round.put(draw.name, seat, fixed.get(draw.name, math.nan))
        while not round.complete:
            for question in filter(None, map(round.question, members.everyone(game))):
                stage, seat = question.stage, question.seat
                answer = wanted.get((stage, seat), question.lowest)
                round.put(stage, seat, answer)
                key = stage if stage != ACTION else "own" if seat == game.seat else "others"
                asked.setdefault(key, []).append(question.plain(answer))
        round.settle()
    except RoundError:
        return {}
    given: dict[str, object] = {"seat": game.seat, **fixed}
    for key, answers in asked.items():
        if key not in (MESSAGE, BELIEF):
            given[key] = answers if len(set(answers)) > 1 else answers[0]
    is_same = math.isclose(round.get(PAYOFF, game.seat) or 0, points, abs_tol=1e-6)
    return {"answer": "payoff", "given": given} if is_same else {}


def _answers_for(payoff: Payoff, case: Given) -> dict[tuple[str, int], float]:
    """Answers by stage and seat that give the case's values."""
    own = next((value for quantity, value in case.items() if quantity.is_own_action), None)
    found = {}
    for quantity, value in case.items():
        if value is None:
            continue
        profile: Iterable[float] = [value]
        if quantity.bundle:
            profile = quantity.bundle.actions(value, own or 0).values()
        elif quantity.figure:
            profile = quantity.figure.profile(value) or ()
        for seat, answer in zip(quantity.seats, profile, strict=False):
            if not math.isnan(answer):
                found[quantity.column, seat] = answer
    return found
