"""The tables, worked examples and quiz of the order-statistic games, computed from the design."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from agents import Game, forms
from coordlab.design import Block, Design
from coordlab.texts.game_texts import Facts, GameTexts, Played, Variables
from coordlab.texts.language import Html, say, show
from coordlab.texts.outline import rules_may_change
from coordlab.texts.quiz import QuizQuestion
from coordlab.texts.tables import formula, landmarks, uses_slider

MINIMUM, MEDIAN, MAXIMUM = "minimum", "median", "maximum"
_STATISTICS: dict[str, Callable[[list[float]], float]] = {
    MINIMUM: min,
    MEDIAN: statistics.median,
    MAXIMUM: max,
}


@dataclass(frozen=True)
class Texts(GameTexts):
    sample: bool = False  # whether the payoffs are made up for practice

    @classmethod
    def example(cls, design: Design, block: Block) -> Self:
        """People learn on their real table, unless costs are dealt and it is not yet known.

        Plain minimum effort is then taught as Myung and Romero taught it: on a practice table,
        4 min - 2 own + 11, which is fitted here to the range of efforts.
        """
        real, game = cls(design, block.game), block.game
        is_plain = real.statistic == MINIMUM and not game.payoffs.penalty
        if len(real.costs) == 1 or not is_plain or rules_may_change(design):
            return real
        practice = forms.order_statistic(
            lowest=game.lowest,
            highest=game.highest,
            continuous=not game.levels,
            benefit=4,
            cost=2,
            constant=2 * game.highest - 4 * game.lowest + 1,
        )
        sample = Game.of(practice, game.players, beliefs=game.beliefs, terms=game.terms)
        return cls(design, sample._replace(block=game.block), sample=True)

    @property
    def statistic(self) -> str:
        return self.game.payoffs.statistic_name

    @property
    def rank(self) -> str:
        """The word for the statistic in "the lowest number"."""
        return {MINIMUM: say("lowest"), MEDIAN: say("median"), MAXIMUM: say("highest")}[
            self.statistic
        ]

    @property
    def costs(self) -> list[float]:
        """One for each of the block's tables, in the order of their numbers."""
        return list(dict.fromkeys(self.block.costs))

    def points(self, own: float, statistic: float) -> float | None:
        """None where the group cannot have that statistic with `own` in it."""
        possible = {MINIMUM: statistic <= own, MEDIAN: True, MAXIMUM: statistic >= own}
        return self.game.payoff(own, [statistic]) if possible[self.statistic] else None

    def table(self) -> Variables:
        """Points by own number and the group's statistic, from the lowest up as the buttons run."""
        game, marks = self.game, landmarks(self.game)
        statistic, own = say("{rank} number", rank=self.rank), say("your number")
        terms = [
            (game.payoffs.benefit, statistic),
            (-game.cost, own),
            (-game.payoffs.penalty, f"({own} − {statistic})²"),
            (game.payoffs.constant, ""),
        ]
        numbered = len(self.costs) > 1 and not self.sample
        return {
            "sample": self.sample,
            "number": self.costs.index(game.cost) + 1 if numbered else None,
            "rank": self.rank,
            "marks": marks,
            "rows": [(mark, [self.points(mark, column) for column in marks]) for mark in marks],
            "formula": formula(terms) if uses_slider(game) else "",
        }

    def all_tables(self) -> list[Variables]:
        return [replace(self, game=self.game._replace(cost=cost)).table() for cost in self.costs]

    def rules(self) -> Variables:
        marks = self._marks_from_decisive_end()
        middle, upper = marks[len(marks) // 2], marks[-3 if len(marks) > 5 else -1]
        cases = [(upper, upper), (middle, marks[0]), (marks[-1], marks[len(marks) // 3])]
        if len(marks) == 2:
            cases.append((marks[0], marks[0]))
        examples = (
            say(
                "You choose {own}, and the {rank} number is {column}. Your points: {points}.",
                own=own,
                rank=self.rank,
                column=column,
                points=self.points(own, column),
            )
            for own, column in dict.fromkeys(cases)
        )
        return {
            "rank": self.rank,
            "statistic": self.statistic,
            "lowest": self.game.lowest,
            "highest": self.game.highest,
            "middle_place": (self.game.players + 1) // 2,
            "payoff_examples": Html(f"<ul>{''.join(f'<li>{each}</li>' for each in examples)}</ul>"),
        }

    def arrangements(self) -> Variables:
        block = self.block
        stays = not (block.regroup or block.merges or self.game.rematched)
        return super().arrangements() | {
            "keeps_table": stays and not self.game.changed,
            "table_stays": True,
            "has_practice_table": self.sample,
        }

    def quiz(self) -> list[QuizQuestion]:
        marks, rank = self._marks_from_decisive_end(), self.rank
        case = {"own": marks[1], "column": marks[0]}
        own, other = marks[(len(marks) - 1) // 2], marks[-1]
        if self.statistic == MEDIAN:
            hint = say(
                "More than half of the group chose {other}, so that is the median.", other=other
            )
        else:
            hint = say(
                "Your own number counts too, so here it is the {rank} in the group.", rank=rank
            )
        questions = [
            QuizQuestion(
                say(
                    "You choose {own}, and the {rank} number in your group is {column}. "
                    "How many points do you get?",
                    rank=rank,
                    **case,
                ),
                self.game.payoff(marks[1], [marks[0]]),
                say("Look in row {own} and column {column}.", **case),
                recipe={"answer": "payoff", "given": {"own": marks[1], "others": marks[0]}},
            ),
            QuizQuestion(
                say(
                    "You choose {own}, and everyone else in your group chooses {other}. "
                    "How many points do you get?",
                    own=own,
                    other=other,
                ),
                self.game.payoff(own, [other]),
                hint,
                recipe={"answer": "payoff", "given": {"own": own, "others": other}},
            ),
        ]
        return questions + ([self._question_on_median()] if self.statistic == MEDIAN else [])

    def given(self) -> str:
        if self.game.players == 2:
            return super().given()
        if self.statistic == MEDIAN:  # the others alone have no one median
            return say("If the median number in your group is")
        return say("If the {rank} of the others' numbers is", rank=self.rank)

    def guess_prompt(self) -> str:
        if self.game.players == 2:
            return say("What do you think the other member will choose?")
        return say(
            "What do you think will be the {rank} of the other members' numbers?", rank=self.rank
        )

    def guess_rule(self) -> str:
        if self.game.players == 2:
            return say("Before each choice, you guess the other member's number.")
        rule = say(
            "Before each choice, you guess the {rank} of the other members' numbers. "
            "Your own number is left out.",
            rank=self.rank,
        )
        between = say(
            "The others' numbers have two in the middle. "
            "Both count as right, and so does anything between them."
        )
        return f"{rule} {between}" if self.statistic == MEDIAN else rule

    def seen(self, played: Played) -> Facts:
        seen = {say("Your number"): [played.own]}
        others = list(played.others)
        if self.game.structure.feedback.actions == "all":
            heading = say("The other {count:member's number|members' numbers}", count=len(others))
            seen[heading] = others
            others = [_STATISTICS[self.statistic]([played.own, *others])]
        if others:
            seen[say("The {rank} number in your group", rank=self.rank)] = others
        return {heading: list(map(show, numbers)) for heading, numbers in seen.items()}

    def _marks_from_decisive_end(self) -> list[float]:
        """In this order, an earlier mark can be the statistic while one's own is a later one."""
        marks = landmarks(self.game)
        return marks[::-1] if self.statistic == MAXIMUM else marks

    def _question_on_median(self) -> QuizQuestion:
        """The answer is neither the mean nor the number that is listed in the middle."""
        marks = landmarks(self.game)
        second = marks[min(1, len(marks) - 2)]
        numbers = [second, marks[-1], marks[0]]
        return QuizQuestion(
            say("What is the median of these numbers? {list}", list="; ".join(map(show, numbers))),
            second,
            say("Put them in order, and take the one in the middle."),
        )
