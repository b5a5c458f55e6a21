"""The sections on games of effort: the minimum effort game and its kin."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from agents.games import ORDER_STATISTIC
from coordlab import analysis
from coordlab.analysis import published
from coordlab.analysis.convergence import summarise_convergence
from coordlab.analysis.effort import EARLY_ROUNDS
from coordlab.analysis.hypotheses import CostOutcomes, judge
from coordlab.analysis.measures import LATE_ROUNDS, end_rounds
from coordlab.analysis.rounds import Rounds
from coordlab.analysis.samples import GROUP, rounds_of
from coordlab.analysis.series import V_BOUND
from coordlab.analysis.significance import MANY_SESSIONS
from coordlab.play.columns import HUMAN
from coordlab.report import effort_figures
from coordlab.report.details import Details
from coordlab.report.document import Document
from coordlab.report.parts import Part
from coordlab.report.path_figures import draw_paths
from coordlab.report.words import count

_MEASURES = CostOutcomes._fields
_GROUP_COLUMNS = ("late_effort", "convergence_round", "agreement", "early_payoff", "block_payoff")
_COMPARED = "each cost against the next: the preferred test, then the paper's naive one."
_COST_TESTS = (
    "Between costs, the preferred test takes one number from each group and compares groups "
    "within their block "
    "and session, by least squares with a fixed effect for each block. With one group at each "
    "cost in a block, that is the paired t test over blocks. It is two-sided. From "
    f"{MANY_SESSIONS} sessions on, its errors are clustered by session; “p by session” shows that "
    "version for fewer. Costs that seldom share a block are compared within sessions, with "
    "a block's groups at one cost counted as one, and costs that seldom share a session by "
    "Welch's test on sessions' means.",
    "The paper's test (“naive” in the tables) counts each decision as independent, and is "
    "one-sided in the observed direction."
    " Members of a group copy each other and repeat themselves, so it finds differences "
    "far too often. It is here for comparison, and no verdict rests on it.",
    "Hypotheses 1 and 2 are supported if the trend over the costs' ranks is significant at 5% in "
    "the predicted direction, and no trend or step is significant against it. Hypothesis 2 may "
    "rest on either of its measures. Hypothesis 3 is supported by one significant rise, and "
    "contradicted by a significant fall at every step. Steps are judged by Holm's adjusted p. "
    "Inconclusive means that the data do not decide, not that there is no effect.",
    "SE is clustered by group. Bars in the figures are 95% intervals for each mean; they include "
    "differences between sessions and blocks, which the test removes.",
)


class _Sample(NamedTuple):
    suffix: str  # of its files
    label: str
    rounds: list[Rounds]
    outcomes: CostOutcomes

    def caption(self, text: str) -> str:
        return f"{self.label}. {text}" if self.label else text


class EffortDetails(Details):
    title = "{} effort"

    def __init__(self, document: Document, part: Part) -> None:
        super().__init__(document, part)
        self.costs = len(part.costs)
        self.redrawn = any(each.redrawn for each in part.rounds)
        self.as_published = self.is_preset() and bool(set(part.costs) & set(published.COSTS))
        self.samples = self._samples()
        self.rules = self._rules()
        self.methods = ["The analyses by cost follow Myung and Romero (2010)."]
        self.verdicts = [(each, judge(each.outcomes)) for each in self.samples if self.costs > 1]
        if self.verdicts:
            self.methods += _COST_TESTS
        for sample, verdicts in self.verdicts:
            self.findings += [
                sample.caption(f"Hypothesis {row.hypothesis}: {row.verdict}.")
                for row in verdicts.itertuples()
            ]

    def add(self) -> None:
        self._say_who_counts()
        self._verdicts()
        self.page.heading("Each group's path", 3)
        self.document.figure("group_paths", *draw_paths(self.part.decisions, self.part.rounds))
        self._effort()
        self._convergence()
        self._similarness()
        self._payoff()
        with self.page.folded("The trend tests, and each group's outcomes"):
            if self.costs > 1:
                self._tables("trends", _trends, "Mean change from each cost to the next.")
            self._tables("groups", _groups, "The outcomes that the tests compare.")
        for sample in self.samples:  # the two tables whose columns scripts rely on
            effort = analysis.by_cost(sample.outcomes.effort)[["cost", "mean", "se"]]
            payoff = analysis.payoff_by_cost(sample.rounds)[["cost", "rounds", "mean", "se"]]
            save, suffix = self.document.save, sample.suffix
            save(f"effort_by_cost{suffix}", effort, f"Effort in the last {LATE_ROUNDS} rounds.")
            save(f"payoff_by_cost{suffix}", payoff, "Payoff in the first rounds and the block.")

    def _rules(self) -> str:
        game, name = self.game, self.game.statistic_name
        pay = f"{game.benefit:g} × the group's {name} − cost × own effort"
        pay += f" − {game.penalty:g} × (own effort − {name})²" if game.penalty else ""
        pay += f" + {game.constant:g}".replace("+ -", "− ") if game.constant else ""
        costs = ", ".join(f"{cost:g}" for cost in self.part.costs or [game.cost])
        return (
            f"Efforts are {'whole numbers' if game.levels else 'any number'} from {game.lowest:g} "
            f"to {game.highest:g}. A round pays {pay}, where the cost is "
            f"{'one of ' if self.costs > 1 else ''}{costs}."
        )

    def _samples(self) -> list[_Sample]:
        rounds, human = self.part.rounds, self.part.decisions["source"] == HUMAN
        if not rounds:
            return []
        mixed = human.any() and not human.all()
        samples = [_Sample("", "All groups" if mixed else "", rounds, CostOutcomes.of(rounds))]
        if mixed and len(clean := analysis.without_agents(self.part.decisions)):
            rounds, label = (
                rounds_of(clean, ORDER_STATISTIC, self.part.block),
                "Groups without agents",
            )
            samples.append(_Sample("_without_agents", label, rounds, CostOutcomes.of(rounds)))
        return samples

    def _say_who_counts(self) -> None:
        if not self.samples[0].label:
            return
        groups, *clean = (
            sum(len(each if each.redrawn else each.first_entries) for each in sample.rounds)
            for sample in self.samples
        )
        self.page.notice(
            f"Agents moved in {groups - sum(clean):,} of the {count(groups, 'group')}. Their moves "
            "enter no statistic, but people reacted to them. "
            + (
                "So each result is given for all groups, and again for the groups without agents."
                if clean
                else "No group is free of agents, so there are no results without them."
            )
        )

    def _verdicts(self) -> None:
        if self.verdicts:
            self.page.heading("Verdicts", 3)
        for sample, verdicts in self.verdicts:
            caption = sample.caption("The hypotheses, by the preferred test (see Methods).")
            self.document.table(f"verdicts{sample.suffix}", verdicts, caption)
        if self.as_published:
            self.page.text(
                "This is Myung and Romero's design, so at their costs their published figures "
                f"({published.PEOPLE} people, {published.GROUPS} groups at each cost) stand beside "
                "these. They found support for all three hypotheses, the second by similarness "
                "alone."
            )

    def _published(self, measure: str, tests: bool = False) -> pd.DataFrame | None:
        if not self.as_published or measure not in published.MEANS:
            return None
        if tests:
            costs = {"cost": published.COSTS[:-1], "next_cost": published.COSTS[1:]}
            tested = {"t_published": published.T[measure], "p_published": published.P[measure]}
            return pd.DataFrame(costs | tested, dtype=float)
        figures = {
            "mean_published": published.MEANS[measure],
            "se_published": published.ERRORS[measure],
        }
        return pd.DataFrame({"cost": published.COSTS} | figures)

    def _effort(self) -> None:
        last = end_rounds("last", min(LATE_ROUNDS, self.most_rounds))
        self.page.heading("Late effort", 3)
        titles = {"effort": f"Mean effort, {last}"}
        self._by_cost_figure("effort_by_cost", titles, (self.game.lowest, self.game.highest))
        self._means("late_effort", "effort", f"Effort in the {last} of each block.")
        self._comparisons("effort_tests", "effort", "Late effort")
        if self.as_published:
            self.page.text(
                "The paper's Table 2 is said to cover the last 5 rounds, but its means are "
                "multiples of 1/660, which points to rounds 5 to 15. That window follows. Its "
                "published t values are not those of Table 2, which gives −2.58, −30.89, −0.48 "
                "and −2.96."
            )
            self._tables(
                "late_effort_rounds_5_to_15",
                lambda sample: _beside(
                    analysis.effort_by_cost(sample.rounds, published.LATE_ROUNDS),
                    self._published("effort"),
                ),
                "Effort in rounds 5 to 15.",
            )
        for sample in self.samples:
            name, caption = f"effort_by_round{sample.suffix}", sample.caption("Effort by round.")
            table = analysis.effort_by_round(sample.rounds)
            self.document.save(name, table, caption)
            if self._draws_costs and not self.document.has_figure(name):
                game = self.game._replace(rounds=table["round"].max())
                self.document.figure(name, effort_figures.by_round(table, game), caption)

    def _convergence(self) -> None:
        self.page.heading("Rounds to convergence", 3)
        if self.redrawn:
            self.page.text("Groups were redrawn every round, so none had time to converge.")
            return
        rounds = max(int(each.length.max()) for each in self.part.rounds)
        self.page.text(
            f"A group converges in the first round from which the sample variance of its efforts "
            f"stays at most {V_BOUND}, the last round aside. A group still apart in the round "
            f"before the last is censored and counts as the last, which makes the mean a lower "
            "bound." + ("" if self.game.levels else " Efforts are first put on a scale of 1 to 7.")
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
            + ("" if self.game.levels else " Efforts are first rounded to seven even levels.")
            + (
                " Only people count, so a group with agents is smaller."
                if self.samples[0].label
                else ""
            )
        )
        for sample in self.samples:
            name, caption = f"similarness{sample.suffix}", sample.caption("Similarness by round.")
            table = analysis.similarness(sample.rounds)
            if len(table):
                self.document.figure(name, effort_figures.similarness(table), caption)
            with self.page.folded("The shares as a table"):
                self.document.table(name, table, caption)
        self._comparisons("agreement_tests", "agreement", "The share of rounds in agreement")

    def _payoff(self) -> None:
        windows = {"payoff": "whole block"}
        if self.most_rounds > EARLY_ROUNDS:
            windows = {"early_payoff": f"first {EARLY_ROUNDS} rounds"} | windows
        self.page.heading("Payoff", 3)
        self._by_cost_figure(
            "payoff_by_cost", {key: f"Mean payoff, {window}" for key, window in windows.items()}
        )
        for measure, window in windows.items():
            name = _GROUP_COLUMNS[_MEASURES.index(measure)]
            self._means(name, measure, f"Payoff per round over the {window}.")
            self._comparisons(f"{name}_tests", measure, f"Payoff over the {window}")

    @property
    def _draws_costs(self) -> bool:
        """One of several parts with one cost has its means in the report's first figure."""
        return self.costs > 1 or not self.part.folder

    def _by_cost_figure(
        self, name: str, titles: dict[str, str], limits: tuple[float, float] | None = None
    ) -> None:
        panels = [
            effort_figures.Panel(
                title,
                {s.label or "These data": getattr(s.outcomes, measure) for s in self.samples},
                self._published(measure),
            )
            for measure, title in titles.items()
        ]
        if self._draws_costs and len(getattr(self.samples[0].outcomes, next(iter(titles)))):
            caption = (
                "Means with 95% intervals, clustered by group; a bar without a cap runs off the "
                "axis. Grey dots are groups."
            )
            self.document.figure(name, effort_figures.by_cost(panels, limits), caption)

    def _means(self, name: str, measure: str, caption: str) -> None:
        def means(sample: _Sample) -> pd.DataFrame:
            table = analysis.by_cost(getattr(sample.outcomes, measure))
            return _beside(table, self._published(measure))

        self._tables(name, means, caption)

    def _comparisons(self, name: str, measure: str, subject: str) -> None:
        def comparisons(sample: _Sample) -> pd.DataFrame:
            table = analysis.compare_costs(getattr(sample.outcomes, measure))
            return _beside(table, self._published(measure, tests=True))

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

    def numbered(groups: pd.DataFrame) -> pd.DataFrame:
        """Where groups are redrawn, each matching group of a session has a group 0."""
        return groups.assign(nth=groups.groupby(keys).cumcount())

    table = numbered(sample.outcomes.payoff[keys])
    for name, groups in zip(_GROUP_COLUMNS, sample.outcomes, strict=True):
        outcome = groups.drop(columns=["n", "variance"]).rename(columns={"mean": name})
        table = table.merge(numbered(outcome), how="left", on=[*keys, "nth"])
    return table.drop(columns="nth").astype({"censored": "Int64"})


def _beside(table: pd.DataFrame, paper: pd.DataFrame | None) -> pd.DataFrame:
    """The user's table, with the published figures for the same costs."""
    if paper is None:
        return table
    costs = dict.fromkeys(paper.columns.intersection(["cost", "next_cost"]), float)
    return table.astype(costs).merge(paper, how="left", on=list(costs))
