"""The tables, worked examples and quiz, computed from the design so that they stay true."""

from typing import Any

from agents import Game
from coordlab.design import Design
from coordlab.lab.language import say
from coordlab.lab.pages import Question
from coordlab.lab.tables import formula, landmarks, slider, uses_slider


def table(game: Game) -> dict[str, Any]:
    """Payoffs by own number and the group's lowest, both from the top down."""
    marks = landmarks(game)[::-1]
    rows = [
        (own, [game.payoff(own, [lowest]) if lowest <= own else None for lowest in marks])
        for own in marks
    ]
    return {
        "game": game,
        "marks": marks,
        "rows": rows,
        "formula": formula(
            [
                (game.benefit, say("lowest number")),
                (-game.cost, say("your number")),
                (game.constant, ""),
            ]
        ),
        "slider": slider(game) if uses_slider(game) else None,
    }


def numbered_table(design: Design, cost: float) -> dict[str, Any]:
    number = list(dict.fromkeys(design.costs)).index(cost) + 1
    return table(design.rules._replace(cost=cost)) | {"number": number}


def sample_game(design: Design) -> Game:
    """Myung and Romero's practice table, 4 min - 2 own + 11, fitted to the range of efforts."""
    constant = 2 * design.highest - 4 * design.lowest + 1
    return design.rules._replace(benefit=4.0, cost=2.0, constant=constant)


def instructions(design: Design) -> dict[str, Any]:
    game = sample_game(design)
    marks = landmarks(game)
    middle, upper = marks[len(marks) // 2], marks[-3 if len(marks) > 5 else -1]
    cases = dict.fromkeys([(upper, upper), (middle, marks[0]), (marks[-1], marks[len(marks) // 3])])
    examples = [(own, minimum, game.payoff(own, [minimum])) for own, minimum in cases]
    return {
        "table": table(game),
        "examples": examples,
        "groups": design.groups,
        "other_members": design.group_size - 1,
    }


def handout(design: Design) -> dict[str, Any]:
    tables = [numbered_table(design, cost) for cost in dict.fromkeys(design.costs)]
    return instructions(design) | {"all_tables": tables}


def quiz(design: Design) -> list[Question]:
    game = sample_game(design)
    marks = landmarks(game)
    middle, top = marks[(len(marks) - 1) // 2], marks[-1]
    return [
        Question(
            say(
                "You choose {own}, and the lowest number in your group is {minimum}. "
                "How many points do you get?",
                own=marks[1],
                minimum=marks[0],
            ),
            game.payoff(marks[1], [marks[0]]),
            say("Look in row {own} and column {minimum}.", own=marks[1], minimum=marks[0]),
        ),
        Question(
            say(
                "You choose {own}, and everyone else in your group chooses {top}. "
                "How many points do you get?",
                own=middle,
                top=top,
            ),
            game.payoff(middle, [top]),
            say("Your own number counts too, so here it is the lowest in the group."),
        ),
    ]
