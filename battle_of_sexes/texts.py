"""The colours, tables and quiz, computed from the design so that they stay true."""

from typing import Any

from agents import Game
from agents.games import favourite
from coordlab.design import Design
from coordlab.lab.language import say, show
from coordlab.lab.pages import Question
from coordlab.lab.tables import landmarks, slider
from coordlab.lab.view import SeatView


def red_action(view: SeatView) -> int:
    """Which action is red: 1 in half of the pairs, or the same for all if pairs keep changing."""
    pair = 0 if view.game.rematched else view.group
    return 1 + (view.play.seed + pair) % 2


def partner(game: Game) -> Game:
    return game._replace(seat=3 - game.seat)


def choice(game: Game, action: float, red: int = 1) -> str:
    """An action as people see it: a number, or a colour with its shape and its word."""
    if not game.levels:
        return show(action)
    colour = "red" if action == red else "green"
    return f'<span class="colour {colour}">{_word(colour)}</span>'


def _word(colour: str) -> str:
    return say("Red") if colour == "red" else say("Green")


def table(game: Game, red: int = 1) -> dict[str, Any]:
    """Both partners' points, by own choice and the partner's. Red always comes first."""
    marks = [red, 3 - red] if game.levels else landmarks(game)
    rows = [
        (
            choice(game, own, red),
            [(game.payoff(own, [other]), partner(game).payoff(other, [own])) for other in marks],
        )
        for own in marks
    ]
    words = [_word("red"), _word("green")]
    keys = [word[0].upper() for word in words]
    return {
        "choices": [heading for heading, _ in rows],
        "rows": rows,
        "buttons": list(zip(marks, words, keys if keys[0] != keys[1] else "FJ", strict=False)),
        "slider": None if game.levels else slider(game),
    }


def sample_game(design: Design) -> Game:
    """The game from the seat that prefers the first choice in the table."""
    game = design.rules
    return game if favourite(game, game.seat) == game.lowest else partner(game)


def instructions(design: Design) -> dict[str, Any]:
    game = sample_game(design)
    return {"table": table(game), "game": game}


def handout(design: Design) -> dict[str, Any]:
    sample = sample_game(design)
    return instructions(design) | {"all_tables": [table(sample), table(partner(sample))]}


def quiz(design: Design) -> list[Question]:
    game = sample_game(design)
    first, second = (_word("red"), _word("green")) if game.levels else (game.lowest, game.highest)
    return [
        Question(
            say("You both choose {choice}. How many points do you get?", choice=first),
            game.high,
            say("Your points are the first number in the cell."),
        ),
        Question(
            say("You both choose {choice}. How many points does your partner get?", choice=first),
            game.low,
            say("Your partner's points are the second number in the cell."),
        ),
        Question(
            say(
                "You choose {own} and your partner chooses {other}. How many points do you get?",
                own=first,
                other=second,
            ),
            game.miss,
            say("Your choice is the row, and your partner's choice is the column."),
        ),
    ]
