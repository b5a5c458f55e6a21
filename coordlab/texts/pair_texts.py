"""What the games for pairs share: a table of both partners' points, and results for both."""

import math
from collections.abc import Sequence
from typing import Self

from coordlab.texts.game_texts import Facts, GameTexts, Played, Variables
from coordlab.texts.language import say
from coordlab.texts.quiz import QuizQuestion
from coordlab.texts.tables import landmarks


class PairTexts(GameTexts):
    result_template = "lab/pair_outcome.html"

    @property
    def sides_differ(self) -> bool:
        same_actions = self.choosing().game.question == self.partner().game.question
        return not (self.game.payoffs.symmetric and same_actions)

    def partner(self) -> Self:
        return self.choosing(3 - self.game.seat)

    def marks(self) -> Sequence[float]:
        """The actions that a table lists for this seat."""
        own = self.choosing()
        return own.actions() or landmarks(own.game)

    def points(self, own: float, other: float) -> tuple[float, float]:
        """This seat's and the partner's."""
        return self.game.payoff(own, [other]), self.partner().game.payoff(other, [own])

    def table(self) -> Variables:
        label, partner = self.choosing().label, self.partner()
        theirs = partner.marks()
        return {
            "role": self.role_name,
            "choices": [partner.label(mark) for mark in theirs],
            "rows": [
                (own, label(own), [self.points(own, other) for other in theirs])
                for own in self.marks()
            ],
        }

    def all_tables(self) -> list[Variables]:
        return [self.table(), self.partner().table()] if self.sides_differ else [self.table()]

    def arrangements(self) -> Variables:
        return super().arrangements() | {"has_sides": self.sides_differ and not self.role}

    def quiz(self) -> list[QuizQuestion]:
        own, theirs = self.marks(), self.partner().marks()
        return [
            self.question_on_self(
                own[0], theirs[0], say("Your points are the first number in the cell.")
            ),
            self.question_on_partner(),
            self.question_on_self(
                own[0],
                theirs[-1],
                say("Your choice is the row, and your partner's choice is the column."),
            ),
        ]

    def question_on_self(self, own: float, other: float, hint: str) -> QuizQuestion:
        words = {"own": self.word(own), "other": self.partner().word(other)}
        if words["own"] == words["other"]:
            text = say("You both choose {choice}. How many points do you get?", choice=words["own"])
        else:
            text = say(
                "You choose {own} and your partner chooses {other}. How many points do you get?",
                **words,
            )
        recipe = {"answer": "payoff", "given": {"own": own, "other": other}}
        return QuizQuestion(text, self.points(own, other)[0], hint, recipe=recipe)

    def question_on_partner(self) -> QuizQuestion:
        """It takes the first cell in which the two numbers differ, so that a mix-up shows."""
        cells = [(own, other) for other in self.partner().marks() for own in self.marks()]
        own, other = next((cell for cell in cells if len(set(self.points(*cell))) > 1), cells[0])
        words = {"own": self.word(own), "other": self.partner().word(other)}
        if words["own"] == words["other"]:
            text = say(
                "You both choose {choice}. How many points does your partner get?",
                choice=words["own"],
            )
        else:
            text = say(
                "You choose {own} and your partner chooses {other}. "
                "How many points does your partner get?",
                **words,
            )
        hint = say("Your partner's points are the second number in the cell.")
        recipe = {"answer": "other_payoff", "given": {"own": own, "other": other}}
        return QuizQuestion(text, self.points(own, other)[1], hint, recipe=recipe)

    def guess_rule(self) -> str:
        return say("Before each choice, you guess what your partner will choose.")

    def guess_prompt(self) -> str:
        return say("What do you think your partner will choose?")

    def seen(self, played: Played) -> Facts:
        seen = {say("Your choice"): [self.choosing().label(played.own)]}
        if played.others:
            seen[say("Your partner's choice")] = [self.partner().label(played.others[0])]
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
            "theirs": self.partner().label(last.others[0]),
            "their_points": their_points[-1],
            "total": math.fsum(played.points or 0 for played in past),
            "unpaid": math.fsum(played.points or 0 for played in past if played.taken_over),
            "their_total": None if self.game.rematched else math.fsum(their_points),
        }
