"""The sections on the minimum effort game."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from coordlab import analysis
from coordlab.analysis.convergence import V_BOUND, summarise_convergence
from coordlab.analysis.effort import EARLY_ROUNDS, LATE_ROUNDS
from coordlab.analysis.hypotheses import Outcomes, judge
from coordlab.analysis.samples import GROUP
from coordlab.columns import HUMAN
from coordlab.design import Design
from coordlab.report import effort_figures, published
from coordlab.report.document import Document
from coordlab.report.opening import count
from coordlab.report.path_figures import draw_paths

_MEASURES = Outcomes._fields
_GROUP_COLUMNS = ("late_effort", "convergence_round", "agreement", "early_payoff", "block_payoff")
_COMPARED = "each cost against the next: the preferred test, then the paper's naive one."


class _Sample(NamedTuple):
    suffix: str  # of its files
    label: str
    decisions: pd.DataFrame
    outcomes: Outcomes

    def caption(self, text: str) -> str:
        return f"{self.label}. {text}" if self.label else text


def save_headline_tables(document: Document, decisions: pd.DataFrame, suffix: str = "") -> None:
    """The two tables whose columns scripts rely on."""
    effort = analysis.effort_by_cost(decisions)[["cost", "mean", "se"]]
    payoff = analysis.payoff_by_cost(decisions)[["cost", "rounds", "mean", "se"]]
    document.save(f"effort_by_cost{suffix}", effort, f"Effort in the last {LATE_ROUNDS} rounds.")
    document.save(f"payoff_by_cost{suffix}", payoff, "Payoff in the first rounds and the block.")


class EffortReport:
    def __init__(
        self, document: Document, decisions: pd.DataFrame, design: Design, as_published: bool
    ) -> None:
        self.document, self.page = document, document.page
        self.decisions, self.design = decisions, design
        as_published &= bool(decisions["cost"].isin(published.COSTS).any())
        self.means = published.MEANS if as_published else {}
        self.tests = published.TESTS if as_published else {}
        self.costs = decisions["cost"].nunique()
        self.samples: list[_Sample] = []

    def add(self) -> list[str]:
        """Returns the verdicts, in lines for a terminal."""
        self._choose_samples()
        findings = self._cut_short() + self._verdicts()
        self.page.heading("Each group's path", 3)
        self.document.figure("group_paths", *draw_paths(self.decisions, self.design))
        self._effort()
        self._convergence()
        self._similarness()
        self._payoff()
        with self.page.folded("The trend tests, and each group's outcomes"):
            if self.costs > 1:
                self._tables("trends", _trends, "Mean change from each cost to the next.")
            self._tables("groups", _groups, "The outcomes that the tests compare.")
        for sample in self.samples:
            save_headline_tables(self.document, sample.decisions, sample.suffix)
        return findings

    def _choose_samples(self) -> None:
        human = self.decisions["source"] == HUMAN
        if human.all() or not human.any():
            self.samples.append(_Sample("", "", self.decisions, Outcomes.of(self.decisions)))
            if human.all():
                self.page.text("No agent moved in any group, so there is one set of results.")
            return
        clean = analysis.without_agents(self.decisions)
        self.samples.append(_Sample("", "All groups", self.decisions, Outcomes.of(self.decisions)))
        if len(clean):
            label = "Groups without agents"
            self.samples.append(_Sample("_without_agents", label, clean, Outcomes.of(clean)))
        keys = GROUP if self.design.matching == "block" else [*GROUP, "round"]
        groups, kept = (rows.groupby(keys).ngroups for rows in (self.decisions, clean))
        self.page.notice(
            f"Agents moved in {groups - kept:,} of the {count(groups, 'group')}. Their moves enter "
            "no statistic, but people reacted to them. "
            + (
                "So each result is given for all groups, and again for the groups without agents."
                if kept
                else "No group is free of agents, so there are no results without them."
            )
        )

    def _cut_short(self) -> list[str]:
        rounds, redrawn = self.design.rounds, self.design.matching == "round"
        ends = self.decisions.groupby(["session", "block"] if redrawn else GROUP)["round"].max()
        if not (short := int((ends < rounds).sum())):
            return []
        gist = f"{count(short, 'block' if redrawn else 'group')} stopped before round {rounds}."
        self.page.notice(
            f"{gist} Late effort is that of rounds {max(1, rounds - LATE_ROUNDS + 1)} to {rounds}, "
            f"which {int((ends <= rounds - LATE_ROUNDS).sum()):,} of them never reached. Payoffs "
            "and similarness cover the rounds that were played."
        )
        return [gist]

    def _verdicts(self) -> list[str]:
        self.page.heading("Verdicts", 3)
        if self.costs == 1:
            self.page.text("The hypotheses compare costs, and these data have only one.")
            return ["There is one cost, so the hypotheses cannot be tested."]
        findings = []
        for sample in self.samples:
            verdicts = judge(sample.outcomes)
            caption = sample.caption("The hypotheses, by the preferred test (see Methods).")
            self.document.table(f"verdicts{sample.suffix}", verdicts, caption)
            findings += [
                sample.caption(f"{row.hypothesis}: {row.verdict}.") for row in verdicts.itertuples()
            ]
        if self.means:
            self.page.text(
                "This is Myung and Romero's design, so at their costs their published figures (60 "
                "people, 15 groups at each cost) stand beside these. They found support for all "
                "three hypotheses, the second by similarness alone."
            )
        return findings

    def _effort(self) -> None:
        last = min(LATE_ROUNDS, self.design.rounds)
        self.page.heading("Late effort", 3)
        titles = {"effort": f"Mean effort, last {last} rounds"}
        self._by_cost_figure("effort_by_cost", titles, (self.design.lowest, self.design.highest))
        self._means("late_effort", "effort", f"Effort in the last {last} rounds of each block.")
        self._comparisons("effort_tests", "effort", "Late effort")
        if self.means:
            self.page.text(
                "The paper's Table 2 is said to cover the last 5 rounds, but its means are "
                "multiples of 1/660, which points to rounds 5 to 15. That window follows. Its "
                "published t values are not those of Table 2, which gives −2.58, −30.89, −0.48 "
                "and −2.96."
            )
            self._tables(
                "late_effort_rounds_5_to_15",
                lambda sample: published.beside(
                    analysis.effort_by_cost(sample.decisions, published.TABLE_2_ROUNDS),
                    self.means["effort"],
                ),
                "Effort in rounds 5 to 15.",
            )
        for sample in self.samples:
            name, caption = f"effort_by_round{sample.suffix}", sample.caption("Effort by round.")
            table = analysis.effort_by_round(sample.decisions)
            self.document.save(name, table, caption)
            self.document.figure(name, effort_figures.by_round(table, self.design), caption)

    def _convergence(self) -> None:
        self.page.heading("Rounds to convergence", 3)
        if self.design.matching == "round":
            self.page.text("Groups were redrawn every round, so none had time to converge.")
            return
        rounds = self.design.rounds
        self.page.text(
            f"A group converges in the first round from which the sample variance of its efforts "
            f"stays at most {V_BOUND}, the last round aside. A group still apart in the round "
            f"before the last is censored and counts as {rounds}, which makes the mean a lower "
            "bound." + " Efforts are first put on a scale of 1 to 7." * self.design.continuous
        )
        titles = {"convergence": "Round of convergence"}
        self._by_cost_figure("convergence_by_cost", titles, (1, rounds))
        for sample in self.samples:
            groups = sample.outcomes.convergence
            if missing := len(sample.outcomes.payoff) - len(groups):
                omitted = f"Left out here: {count(missing, 'group')} that stopped early, or had"
                self.page.notice(
                    sample.caption(f"{omitted} a round with under two moves to count.")
                )
            if len(groups):
                self.document.figure(
                    f"convergence{sample.suffix}",
                    effort_figures.converged(groups, rounds),
                    sample.caption("Groups converged by each round. The rest are censored."),
                )
        self._tables(
            "convergence",
            lambda sample: summarise_convergence(sample.outcomes.convergence),
            "The round of convergence.",
        )
        self._comparisons("convergence_tests", "convergence", "The round of convergence")

    def _similarness(self) -> None:
        self.page.heading("Similarness", 3)
        self.page.text(
            "How many members of a group chose the same effort. A group is in agreement when all, "
            "or all but one, did. The shading gives the shares of groups. The line gives the share "
            "of members on their group's commonest effort, which says more about large groups."
            + " Efforts are first rounded to seven even levels." * self.design.continuous
            + " Only people count, so a group with agents is smaller." * bool(self.samples[0].label)
        )
        for sample in self.samples:
            name, caption = f"similarness{sample.suffix}", sample.caption("Similarness by round.")
            table = analysis.similarness(sample.decisions)
            if len(table):
                self.document.figure(name, effort_figures.similarness(table), caption)
            with self.page.folded("The shares as a table"):
                self.document.table(name, table, caption)
        self._comparisons("agreement_tests", "agreement", "The share of rounds in agreement")

    def _payoff(self) -> None:
        windows = {"payoff": "whole block"}
        if self.design.rounds > EARLY_ROUNDS:
            windows = {"early_payoff": f"first {EARLY_ROUNDS} rounds"} | windows
        self.page.heading("Payoff", 3)
        self._by_cost_figure(
            "payoff_by_cost", {key: f"Mean payoff, {window}" for key, window in windows.items()}
        )
        for measure, window in windows.items():
            name = _GROUP_COLUMNS[_MEASURES.index(measure)]
            self._means(name, measure, f"Payoff per round over the {window}.")
            self._comparisons(f"{name}_tests", measure, f"Payoff over the {window}")

    def _by_cost_figure(
        self, name: str, titles: dict[str, str], limits: tuple[float, float] | None = None
    ) -> None:
        panels = [
            effort_figures.Panel(
                title,
                {s.label or "These data": getattr(s.outcomes, measure) for s in self.samples},
                self.means.get(measure),
            )
            for measure, title in titles.items()
        ]
        if len(getattr(self.samples[0].outcomes, next(iter(titles)))):
            caption = (
                "Means with 95% intervals, clustered by group; a bar without a cap runs off the "
                "axis. Grey dots are groups."
            )
            self.document.figure(name, effort_figures.by_cost(panels, limits), caption)

    def _means(self, name: str, measure: str, caption: str) -> None:
        def means(sample: _Sample) -> pd.DataFrame:
            table = analysis.by_cost(getattr(sample.outcomes, measure))
            return published.beside(table, self.means.get(measure))

        self._tables(name, means, caption)

    def _comparisons(self, name: str, measure: str, subject: str) -> None:
        def comparisons(sample: _Sample) -> pd.DataFrame:
            table = analysis.compare_costs(getattr(sample.outcomes, measure))
            return published.beside(table, self.tests.get(measure))

        if self.costs > 1:
            self._tables(name, comparisons, f"{subject}, {_COMPARED}")

    def _tables(self, name: str, make: Callable[[_Sample], pd.DataFrame], caption: str) -> None:
        for sample in self.samples:
            self.document.table(name + sample.suffix, make(sample), sample.caption(caption))


def _trends(sample: _Sample) -> pd.DataFrame:
    tests = dict(zip(_GROUP_COLUMNS, map(analysis.cost_trend, sample.outcomes), strict=True))
    return pd.concat(tests, names=["measure"]).reset_index("measure")


def _groups(sample: _Sample) -> pd.DataFrame:
    keys = [*GROUP, "cost"]
    table = sample.outcomes.payoff[keys]
    for name, groups in zip(_GROUP_COLUMNS, sample.outcomes, strict=True):
        outcome = groups.drop(columns=["n", "variance"]).rename(columns={"mean": name})
        table = table.merge(outcome, how="left", on=keys)
    return table.astype({"censored": "Int64"})
