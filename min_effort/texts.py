"""The tables, worked examples and quiz of the order-statistic games, computed from the design."""

from dataclasses import dataclass, replace
from typing import Self

from agents.games import MAXIMUM, MEDIAN, MINIMUM, SHOW_ALL, decisive
from coordlab.design import Block, Design
from coordlab.texts.game_texts import GameTexts, Played, Variables
from coordlab.texts.language import say, show
from coordlab.texts.outline import rules_may_change
from coordlab.texts.quiz import QuizQuestion
from coordlab.texts.tables import formula, landmarks, uses_slider


@dataclass(frozen=True)
class Texts(GameTexts):
    sample: bool = False  # whether the payoffs are made up for practice

    @classmethod
    def example(cls, design: Design, block: Block) -> Self:
        """The plain minimum-effort game is taught as Myung and Romero taught it: on a practice
        table, 4 min - 2 own + 11, which is fitted here to the range of efforts."""
        game = block.game
        if game.statistic != MINIMUM or game.penalty or rules_may_change(design):
            return cls(design, game)
        constant = 2 * game.highest - 4 * game.lowest + 1
        return cls(design, game._replace(benefit=4.0, cost=2.0, constant=constant), sample=True)

    @property
    def rank(self) -> str:
        """The word for the statistic in "the lowest number"."""
        return (say("lowest"), say("median"), say("highest"))[self.game.statistic]

    @property
    def costs(self) -> list[float]:
        """One for each of the block's tables, in the order of their numbers."""
        return list(dict.fromkeys(self.block.costs))

    def points(self, own: float, statistic: float) -> float | None:
        """None where the group cannot have that statistic with `own` in it."""
        possible = {MINIMUM: statistic <= own, MEDIAN: True, MAXIMUM: statistic >= own}
        return self.game.payoff(own, [statistic]) if possible[self.game.statistic] else None

    def table(self) -> Variables:
        """Points by own number and the group's statistic, from the lowest up as the buttons run."""
        game, marks = self.game, landmarks(self.game)
        statistic, own = say("{rank} number", rank=self.rank), say("your number")
        terms = [
            (game.benefit, statistic),
            (-game.cost, own),
            (-game.penalty, f"({own} − {statistic})²"),
            (game.constant, ""),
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
        block = self.block
        stays = not (block.regroup or block.merges or self.game.rematched)
        return {
            "rank": self.rank,
            "statistic": self.game.statistic_name,
            "lowest": self.game.lowest,
            "highest": self.game.highest,
            "middle_place": (self.game.players + 1) // 2,
            "examples": [(*case, self.points(*case)) for case in dict.fromkeys(cases)],
            "keeps_table": stays and not self.game.changed,
        }

    def quiz(self) -> list[QuizQuestion]:
        marks, rank = self._marks_from_decisive_end(), self.rank
        case = {"own": marks[1], "column": marks[0]}
        own, other = marks[(len(marks) - 1) // 2], marks[-1]
        if self.game.statistic == MEDIAN:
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
            ),
        ]
        return questions + ([self._question_on_median()] if self.game.statistic == MEDIAN else [])

    def given(self) -> str:
        if self.game.players == 2:
            return super().given()
        if self.game.statistic == MEDIAN:  # the others alone have no one median
            return say("If the median number in your group is")
        return say("If the {rank} of the others' numbers is", rank=self.rank)

    def guess_prompt(self) -> str:
        if self.game.players == 2:
            return say("What do you think the other member will choose?")
        return say(
            "What do you think will be the {rank} of the other members' numbers?", rank=self.rank
        )

    def seen(self, played: Played) -> dict[str, list[str]]:
        seen = {say("Your number"): [played.own]}
        others = list(played.others)
        if self.game.feedback == SHOW_ALL:
            heading = say("The other {count:member's number|members' numbers}", count=len(others))
            seen[heading] = others
            others = [decisive(self.game, [played.own, *others])[0]]
        if others:
            seen[say("The {rank} number in your group", rank=self.rank)] = others
        return {heading: list(map(show, numbers)) for heading, numbers in seen.items()}

    def _marks_from_decisive_end(self) -> list[float]:
        """In this order, an earlier mark can be the statistic while one's own is a later one."""
        marks = landmarks(self.game)
        return marks[::-1] if self.game.statistic == MAXIMUM else marks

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
