"""What the games for pairs share: a table of both partners' points, and results for both."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from coordlab.texts.game_texts import GameTexts, Played, Variables
from coordlab.texts.language import say
from coordlab.texts.quiz import QuizQuestion
from coordlab.texts.tables import landmarks


class PairTexts(GameTexts):
    def partner(self) -> Self:
        return replace(self, game=self.game._replace(seat=3 - self.game.seat))

    def marks(self) -> Sequence[float]:
        return self.actions() or landmarks(self.game)

    def points(self, own: float, other: float) -> tuple[float, float]:
        """This seat's and the partner's."""
        return self.game.payoff(own, [other]), self.partner().game.payoff(other, [own])

    def table(self) -> Variables:
        marks = self.marks()
        return {
            "role": self.role,
            "choices": [self.label(mark) for mark in marks],
            "rows": [
                (own, self.label(own), [self.points(own, other) for other in marks])
                for own in marks
            ],
        }

    def all_tables(self) -> list[Variables]:
        return [self.table()] if self.game.symmetric else [self.table(), self.partner().table()]

    def quiz(self) -> list[QuizQuestion]:
        first, *_, last = self.marks()
        choice, other = self.word(first), self.word(last)
        return [
            QuizQuestion(
                say("You both choose {choice}. How many points do you get?", choice=choice),
                self.points(first, first)[0],
                say("Your points are the first number in the cell."),
            ),
            self.question_on_partner(),
            QuizQuestion(
                say(
                    "You choose {own} and your partner chooses {other}. "
                    "How many points do you get?",
                    own=choice,
                    other=other,
                ),
                self.points(first, last)[0],
                say("Your choice is the row, and your partner's choice is the column."),
            ),
        ]

    def question_on_partner(self) -> QuizQuestion:
        """It takes the first cell in which the two numbers differ, so that a mix-up shows."""
        marks = self.marks()
        cells = [(own, other) for other in marks for own in marks]
        own, other = next((cell for cell in cells if len(set(self.points(*cell))) > 1), cells[0])
        text = say(
            "You choose {own} and your partner chooses {other}. "
            "How many points does your partner get?",
            own=self.word(own),
            other=self.word(other),
        )
        if own == other:
            text = say(
                "You both choose {choice}. How many points does your partner get?",
                choice=self.word(own),
            )
        hint = say("Your partner's points are the second number in the cell.")
        return QuizQuestion(text, self.points(own, other)[1], hint)

    def guess_prompt(self) -> str:
        return say("What do you think your partner will choose?")

    def seen(self, played: Played) -> dict[str, list[str]]:
        seen = {say("Your choice"): [self.label(played.own)]}
        if played.others:
            seen[say("Your partner's choice")] = [self.label(played.others[0])]
        return seen

    def outcome(self, past: Sequence[Played]) -> Variables:
        """Totals are the seats', whoever moved, so that both partners see the same figures."""
        last = past[-1]
        if not last.others:
            return {}
        # With one partner throughout, the roles stay as they are in this round.
        their_points = [self.points(played.own, played.others[0])[1] for played in past]
        return {
            "own": self.label(last.own),
            "theirs": self.label(last.others[0]),
            "their_points": their_points[-1],
            "total": math.fsum(played.points for played in past),
            "unpaid": math.fsum(played.points for played in past if played.taken_over),
            "their_total": None if self.game.rematched else math.fsum(their_points),
        }
