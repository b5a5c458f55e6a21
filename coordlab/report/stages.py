"""The sections that any game can have: its stages and payoffs, with all treatments side by side."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import pandas as pd

from agents.games import Game
from coordlab.analysis import efficiency, series, stages
from coordlab.analysis.measure import Measure
from coordlab.analysis.measures import EFFICIENCY
from coordlab.analysis.outcomes import round_means
from coordlab.analysis.rounds import Rounds, Values
from coordlab.analysis.rules import alike_blocks
from coordlab.analysis.scope import blocks_in_words
from coordlab.analysis.seats import EVERYONE, Question, questions, roles
from coordlab.analysis.shown import Cue, cues
from coordlab.analysis.stages import Summary, summaries
from coordlab.analysis.treatments import treatment_means
from coordlab.design import Block
from coordlab.report import course_figures, shown_figures
from coordlab.report.arms import Arm, groups_of
from coordlab.report.codebook import OVER_UNITS
from coordlab.report.comparison import Comparison
from coordlab.report.course_figures import Panel
from coordlab.report.document import Document
from coordlab.report.drawing import MOST_PANELS

_SHOWN = ["treatment", "blocks", "stage", "role", "answer", "shown", "label", "from", "to"]
_ALL_SEATS = "all"
_OF_DECISIONS = {"se": "Its standard error, clustered by unit; blank with one unit"}
_PAYOFF_MEANINGS = {"payoff": "The mean payoff of the round", "n": "The number of payoffs"}
_EFFICIENCY_MEANINGS = {
    "efficiency": "The groups' mean payoff, from 0 at the least possible to 1 at the most",
    "n": "The number of groups",
}


class Played(NamedTuple):
    """One arm's rounds in those of its blocks that have the same rules."""

    arm: Arm
    blocks: list[Block]
    rounds: list[Rounds]

    @property
    def game(self) -> Game:
        return self.blocks[0].game

    @property
    def place(self) -> dict[str, str]:
        numbers = ", ".join(str(block.number) for block in self.blocks)
        return {"treatment": self.arm.name, "blocks": numbers}

    def by_round(self, values: series.Series, **labels: str) -> pd.DataFrame:
        means = round_means(self.rounds, values, ["block"])
        return means.assign(treatment=self.arm.name, **labels)


class StageSections:
    def __init__(self, document: Document, comparison: Comparison, suffix: str, whose: str) -> None:
        """`suffix` ends each file's name, and `whose` each heading."""
        self.document, self.page, self.comparison = document, document.page, comparison
        self.suffix, self.whose = suffix, whose
        self.played = [
            Played(arm, blocks, rounds)
            for arm in comparison.arms
            for blocks in alike_blocks(arm.design)
            if (rounds := arm.rounds_in(blocks))
        ]
        self.paid = [each for each in self.played if each.blocks[0].paid]

    def add(self) -> None:
        if not self.paid:
            return
        self._answers()
        self._against(
            "Choices against what was shown",
            "choices_by_shown",
            lambda played, question: cues(played.game, question),
        )
        self._against("Choices against the parameters", "choices_by_parameter", self._parameters)
        self._payoffs()

    def _answers(self) -> None:
        self.page.heading(f"Answers by round{self.whose}")
        found = [
            (played, question, summary)
            for played in self.played
            for question, summary in _summaries(played.game)
        ]
        titles = dict.fromkeys(summary.title for *_, summary in found if summary.is_main)
        panels = [Panel(t, partial(_titled, t), partial(_range_of, t)) for t in titles]
        self._by_round("stages_by_round", panels)
        table = pd.concat(
            played.by_round(
                summary.series, stage=asked.name, role=asked.role, answer=summary.answer
            )
            for played, asked, summary in found
        ).rename(columns={"mean": "value"})
        caption = (
            "Each stage in each round: the mean answer where “answer” is blank, and otherwise the "
            "share of that answer. A seat that was not asked is left out."
        )
        with self.page.folded("The means and shares as a table"):
            names = ["stage", "role", "answer", "value", "n"]
            self._table("stages_by_round", self._in_order(table, names), caption)

    def _payoffs(self) -> None:
        self.page.heading(f"Payoffs{self.whose}")
        found = [(played, role) for played in self.played for role in _roles(played.game)]
        apart = list(dict.fromkeys(role for _, role in found if role))
        panels = [Panel(f"Payoff, {role}", partial(_payoff_of, role)) for role in apart]
        panels = panels or [Panel("Payoff", series.payoff)]
        with_range = [each for each in self.played if efficiency.is_known(each.game)]
        panels += (
            [Panel("Efficiency", efficiency.of_groups, EFFICIENCY.limits)] if with_range else []
        )
        self._by_round("payoffs_by_round", panels)
        means = pd.concat(_role_means(played, role) for played, role in found)
        self._table(
            "payoffs_by_role",
            means[["treatment", "blocks", "role", "units", "mean", "se"]],
            "Mean payoff in a round, over independent units.",
            OVER_UNITS,
        )
        if len(with_range) < len(self.played):
            self.page.text(
                f"Efficiency is left out{' of some blocks or treatments' if with_range else ''}, "
                "because the least and the most that a group can earn are not known."
            )
        with self.page.folded("Payoffs by round as a table"):
            table = pd.concat(
                played.by_round(partial(_payoff_of, role), role=role or _ALL_SEATS)
                for played, role in found
            ).rename(columns={"mean": "payoff"})
            table = self._in_order(table, ["role", "payoff", "n"])
            self._table("payoffs_by_round", table, "Payoffs by round.", _PAYOFF_MEANINGS)
            if with_range:
                table = pd.concat(each.by_round(efficiency.of_groups) for each in with_range)
                table = table.rename(columns={"mean": "efficiency"})
                table = self._in_order(table, ["efficiency", "n"])
                self._table("group_efficiency", table, "Efficiency by round.", _EFFICIENCY_MEANINGS)

    def _parameters(self, played: Played, question: Question) -> Iterator[Cue]:
        """The parameters that are single numbers, and differ between treatments or blocks."""
        for name, value in played.game.parameters.items():
            values = [each.game.parameters.get(name, value) for each in self.paid]
            if isinstance(value, int | float) and len(set(values)) > 1:
                yield stages.of_parameter(name, float(value))

    def _against(
        self, heading: str, name: str, cues_of: Callable[[Played, Question], Iterator[Cue]]
    ) -> None:
        cases: dict[tuple[str, ...], list[tuple[Played, Question, Cue]]] = defaultdict(list)
        for played in self.paid:
            for question in questions(played.game):
                for cue in cues_of(played, question):
                    cases[question.name, question.role, cue.title].append((played, question, cue))
        tables = [table for alike in cases.values() for table in self._answers_to(alike)]
        if not tables:
            return
        table = pd.concat(tables, ignore_index=True)
        self.page.heading(heading + self.whose)
        self.document.figure(name + self.suffix, *shown_figures.against(table[table["is_main"]]))
        caption = (
            "The mean answer where “answer” is blank, and otherwise the share of that answer, over "
            "all rounds of the paid blocks. An interval includes its lower end only."
        )
        with self.page.folded("These choices as a table"):
            self._table(name, table[[*_SHOWN, "value", "se", "units", "n"]], caption, _OF_DECISIONS)

    def _answers_to(self, alike: list[tuple[Played, Question, Cue]]) -> Iterator[pd.DataFrame]:
        """One question against one cue, with the same intervals in all treatments."""
        shown = [[cue.values(rounds) for rounds in played.rounds] for played, _, cue in alike]
        width = stages.interval_width([values for each in shown for values in each])
        for (played, question, cue), values in zip(alike, shown, strict=True):
            for summary in summaries(question):
                if len(table := stages.against(played.rounds, summary, values, width)):
                    yield table.assign(
                        **played.place,
                        stage=question.name,
                        role=question.role,
                        answer=summary.answer,
                        shown=cue.name,
                        label=[cue.labels.get(v, "") if not width else "" for v in table["from"]],
                        line=self._line(played),
                        panel=summary.title,
                        axis=cue.title,
                        is_main=summary.is_main,
                    )

    def _line(self, played: Played) -> str:
        if sum(each.arm is played.arm for each in self.paid) == 1:
            return played.arm.name
        blocks = blocks_in_words(played.blocks)
        several = len(self.comparison.arms) > 1
        return f"{played.arm.name}, {blocks}" if several else blocks.capitalize()

    def _by_round(self, name: str, panels: list[Panel]) -> None:
        figure, caption, _ = course_figures.of_treatments(self.comparison, panels[:MOST_PANELS])
        if len(panels) > MOST_PANELS:
            caption += f" These are the first {MOST_PANELS} of {len(panels)} panels."
        self.document.figure(name + self.suffix, figure, caption)

    def _table(
        self, name: str, table: pd.DataFrame, caption: str, meanings: dict[str, str] | None = None
    ) -> None:
        self.document.table(name + self.suffix, table, caption, meanings)

    def _in_order(self, table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
        """Sorted by treatment, block and round, which also become the first columns."""
        names = pd.Categorical(table["treatment"], [arm.name for arm in self.comparison.arms])
        keys = ["treatment", "block", "round"]
        return table.assign(treatment=names).sort_values(keys, kind="stable")[[*keys, *columns]]


def _summaries(game: Game) -> Iterator[tuple[Question, Summary]]:
    return ((question, summary) for question in questions(game) for summary in summaries(question))


def _roles(game: Game) -> list[str]:
    return [EVERYONE, *roles(game)]


def _role_means(played: Played, role: str) -> pd.DataFrame:
    groups = groups_of(played.rounds, Measure("", "", "", partial(_payoff_of, role)))
    return treatment_means(groups.assign(treatment="")).assign(
        **played.place, role=role or _ALL_SEATS
    )


# Each block of a figure may have other stages and roles, so these look them up in the block's game.


def _titled(title: str, rounds: Rounds) -> Values:
    found = (summary for _, summary in _summaries(rounds.game) if summary.title == title)
    return summary.series(rounds) if (summary := next(found, None)) else rounds.nothing()


def _range_of(title: str, block: Block) -> tuple[float, float]:
    asked, summary = next(each for each in _summaries(block.game) if each[1].title == title)
    return (0, 1) if summary.answer else (asked.actions.lowest, asked.actions.highest)


def _payoff_of(role: str, rounds: Rounds) -> Values:
    seats = {EVERYONE: (), **roles(rounds.game)}
    return series.mean_of("payoff", seats[role])(rounds) if role in seats else rounds.nothing()
