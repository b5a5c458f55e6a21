"""The sections on games of effort, in which the minimum, median or maximum effort pays."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from agents.games import Game
from coordlab import analysis
from coordlab.analysis import published
from coordlab.analysis.effort import summarise_convergence
from coordlab.analysis.hypotheses import ByCost, judge, paper_outcomes
from coordlab.analysis.measures import EARLY_ROUNDS, LATE_EFFORT, LATE_ROUNDS
from coordlab.analysis.rounds import Rounds
from coordlab.analysis.samples import GROUP
from coordlab.analysis.scope import rounds_in_words
from coordlab.analysis.series import V_BOUND
from coordlab.analysis.significance import MANY_SESSIONS
from coordlab.play.columns import HUMAN
from coordlab.report import effort_figures
from coordlab.report.arms import Arm
from coordlab.report.course_figures import Line, by_round, panel_of
from coordlab.report.details import Details
from coordlab.report.document import Document
from coordlab.report.words import count

# The names that `published` gives to these outcomes.
_PUBLISHED = {"late_effort": "effort", "early_payoff": "early_payoff", "block_payoff": "payoff"}
_COMPARED = "each cost against the next: the preferred test, then the paper's naive one."
_VERDICTS = {
    "mixed": "gets mixed support",
    "inconclusive": "is neither supported nor contradicted",
    "not testable": "cannot be tested with so few groups",
}
_COST_TESTS = (
    "Between costs, the preferred test takes one number from each group and compares groups "
    "within their block and session. It is least squares with a fixed effect for each block. "
    "With one group at each "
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
    outcomes: dict[str, ByCost]

    def caption(self, text: str) -> str:
        return f"{self.label}. {text}" if self.label else text


class EffortDetails(Details):
    @staticmethod
    def title(game: Game) -> str:
        return f"{game.payoffs.statistic_name.capitalize()} effort"

    def __init__(self, document: Document, arm: Arm) -> None:
        super().__init__(document, arm)
        self.costs = len(arm.costs)
        self.redrawn = any(each.redrawn for each in arm.rounds)
        self.as_published = self.is_preset() and bool(set(arm.costs) & set(published.COSTS))
        self.late_effort = arm.scope.fitted(LATE_EFFORT.over(arm.scope.analysis.window))
        self.late = rounds_in_words(self.late_effort, arm.block)
        self.samples = self._samples()
        self.rules = self._rules()
        self.methods = ["The analyses by cost follow Myung and Romero (2010)."]
        self.verdicts = [(each, judge(each.outcomes)) for each in self.samples if self.costs > 1]
        if self.verdicts:
            self.methods += _COST_TESTS
        for sample, verdicts in self.verdicts:
            for row in verdicts.itertuples():
                place, _, claim = str(row.hypothesis).partition(". ")
                self.findings.append(
                    sample.caption(
                        f"Myung and Romero's hypothesis {place}, that {claim.lower()}, "
                        f"{_VERDICTS.get(str(row.verdict), f'is {row.verdict}')}."
                    )
                )

    def add(self) -> None:
        self._say_who_counts()
        self._verdicts()
        self.add_paths()
        self._effort()
        self._convergence()
        self._similarness()
        self._payoff()
        with self.page.folded("The trend tests, and each group's outcomes"):
            if self.costs > 1:
                self._tables("trends", _trends, "Mean change from each cost to the next.")
            self._tables("groups", _groups, "The outcomes that the tests compare.")
        for sample in self.samples:  # the two tables whose columns users' scripts rely on
            effort = analysis.by_cost(sample.outcomes["late_effort"].groups)[["cost", "mean", "se"]]
            payoff = analysis.payoff_by_cost(sample.rounds)[["cost", "rounds", "mean", "se"]]
            save, suffix = self.document.save, sample.suffix
            save(f"effort_by_cost{suffix}", effort, f"Effort in {self.late}.")
            save(f"payoff_by_cost{suffix}", payoff, "Payoff in the first rounds and the block.")

    def _rules(self) -> str:
        game, numbers = self.game, self.game.payoffs
        name = numbers.statistic_name
        pay = f"{numbers.benefit:g} × the group's {name} − cost × own effort"
        pay += f" − {numbers.penalty:g} × (own effort − {name})²" if numbers.penalty else ""
        pay += f" + {numbers.constant:g}".replace("+ -", "− ") if numbers.constant else ""
        costs = ", ".join(f"{cost:g}" for cost in self.arm.costs or [game.cost])
        return (
            f"Efforts are {'whole numbers' if game.levels else 'any number'} from {game.lowest:g} "
            f"to {game.highest:g}. A round pays {pay}, where the cost is "
            f"{'one of ' if self.costs > 1 else ''}{costs}."
        )

    def _samples(self) -> list[_Sample]:
        """All groups and, if agents played beside people, the groups without agents."""
        rounds, last = self.arm.rounds, self.late_effort.window or LATE_ROUNDS
        human = [each.moves.decisions["source"].eq(HUMAN).to_numpy(bool) for each in rounds]
        people_alone = [each.counting(rows) for each, rows in zip(rounds, human, strict=True)]
        found = {"": ("", rounds)} if rounds else {}
        if any(map(np.any, human)) and not all(e.has_joint_outcome.all() for e in people_alone):
            found[""] = "All groups", rounds
            if clean := [kept for each in people_alone if len(kept := each.with_joint_outcome())]:
                found["_without_agents"] = "Groups without agents", clean
        return [
            _Sample(suffix, label, own, paper_outcomes(own, last))
            for suffix, (label, own) in found.items()
        ]

    def _say_who_counts(self) -> None:
        if not self.samples[0].label:
            return
        groups, *clean = (
            sum(len(each if each.redrawn else each.first_entries) for each in sample.rounds)
            for sample in self.samples
        )
        self.page.notice(
            f"Agents played in {groups - sum(clean):,} of the {count(groups, 'group')}. Their "
            "moves enter no statistic, but people reacted to them. "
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
        if not self.as_published or measure not in _PUBLISHED:
            return None
        measure = _PUBLISHED[measure]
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
        self.page.heading("Late effort", 3)
        titles = {"late_effort": f"Mean effort in {self.late}"}
        self._by_cost_figure("effort_by_cost", titles, (self.game.lowest, self.game.highest))
        self._means("late_effort", f"Effort in {self.late}.")
        self._comparisons("effort_tests", "late_effort", f"Effort in {self.late}")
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
                    self._published("late_effort"),
                ),
                "Effort in rounds 5 to 15.",
            )
        for sample in self.samples:
            name, caption = f"effort_by_round{sample.suffix}", sample.caption("Effort by round.")
            table = analysis.effort_by_round(sample.rounds)
            self.document.save(name, table, caption)
            if self._draws_costs and not self.document.has(f"{name}.png"):
                lines = [Line(f"Cost {c:g}", self.arm, [sample.rounds], c) for c in self.arm.costs]
                course = by_round(lines, [panel_of(LATE_EFFORT)])
                self.document.figure(name, course.figure, sample.caption(course.caption))

    def _convergence(self) -> None:
        self.page.heading("Rounds to convergence", 3)
        if self.redrawn:
            self.page.text("Groups were redrawn every round, so none had time to converge.")
            return
        rounds = max(int(each.length.max()) for each in self.arm.rounds)
        self.page.text(
            "A group converges in the first round from which the sample variance of its efforts "
            f"stays at most {V_BOUND}. The last round is ignored. A group that has not converged "
            "by the round before it is censored, and gets the number of the last round. The mean "
            "is then a lower bound."
            + ("" if self.game.levels else " Efforts are first put on a scale of 1 to 7.")
        )
        titles = {"convergence_round": "Round of convergence"}
        self._by_cost_figure("convergence_by_cost", titles, (1, rounds))
        for sample in self.samples:
            groups = sample.outcomes["convergence_round"].groups
            if missing := len(sample.outcomes["block_payoff"].groups) - len(groups):
                omitted = f"Left out here: {count(missing, 'group')} that stopped early, or had"
                self.page.notice(
                    sample.caption(f"{omitted} a round with fewer than two moves that count.")
                )
            if len(groups):
                self.document.figure(
                    f"convergence{sample.suffix}",
                    effort_figures.converged(groups, rounds),
                    sample.caption("Groups converged by each round. The rest are censored."),
                )
        self._tables(
            "convergence",
            lambda sample: summarise_convergence(sample.outcomes["convergence_round"].groups),
            "The round of convergence.",
        )
        self._comparisons("convergence_tests", "convergence_round", "The round of convergence")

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
        windows = {"block_payoff": "whole block"}
        if self.most_rounds > EARLY_ROUNDS:
            windows = {"early_payoff": f"first {EARLY_ROUNDS} rounds"} | windows
        self.page.heading("Payoff", 3)
        self._by_cost_figure(
            "payoff_by_cost", {key: f"Mean payoff, {window}" for key, window in windows.items()}
        )
        for measure, window in windows.items():
            self._means(measure, f"Payoff per round over the {window}.")
            self._comparisons(f"{measure}_tests", measure, f"Payoff over the {window}")

    @property
    def _draws_costs(self) -> bool:
        """If one of several arms has a single cost, the report's first figure shows its means."""
        return self.costs > 1 or not self.arm.folder

    def _by_cost_figure(
        self, name: str, titles: dict[str, str], limits: tuple[float, float] | None = None
    ) -> None:
        panels = [
            effort_figures.Panel(
                title,
                {s.label or "These data": s.outcomes[measure].groups for s in self.samples},
                self._published(measure),
            )
            for measure, title in titles.items()
        ]
        if self._draws_costs and len(self.samples[0].outcomes[next(iter(titles))].groups):
            caption = (
                "Means with 95% intervals, clustered by group. A bar without a cap continues "
                "beyond the axis. Grey dots are groups."
            )
            self.document.figure(name, effort_figures.by_cost(panels, limits), caption)

    def _means(self, measure: str, caption: str) -> None:
        def means(sample: _Sample) -> pd.DataFrame:
            table = analysis.by_cost(sample.outcomes[measure].groups)
            return _beside(table, self._published(measure))

        self._tables(measure, means, caption)

    def _comparisons(self, name: str, measure: str, subject: str) -> None:
        def comparisons(sample: _Sample) -> pd.DataFrame:
            return _beside(sample.outcomes[measure].steps, self._published(measure, tests=True))

        if self.costs > 1:
            self._tables(name, comparisons, f"{subject}, {_COMPARED}")

    def _tables(self, name: str, make: Callable[[_Sample], pd.DataFrame], caption: str) -> None:
        for sample in self.samples:
            self.document.table(name + sample.suffix, make(sample), sample.caption(caption))


def _trends(sample: _Sample) -> pd.DataFrame:
    tests = {name: outcome.trend for name, outcome in sample.outcomes.items()}
    return pd.concat(tests, names=["measure"]).reset_index("measure")


def _groups(sample: _Sample) -> pd.DataFrame:
    keys = [*GROUP, "cost"]

    def numbered(groups: pd.DataFrame) -> pd.DataFrame:
        """Where groups are redrawn, each matching group of a session has a group 0."""
        return groups.assign(nth=groups.groupby(keys).cumcount())

    table = numbered(sample.outcomes["block_payoff"].groups[keys])
    for name, by_cost in sample.outcomes.items():
        outcome = by_cost.groups.drop(columns=["n", "variance"]).rename(columns={"mean": name})
        table = table.merge(numbered(outcome), how="left", on=[*keys, "nth"])
    return table.drop(columns="nth").astype({"censored": "Int64"})


def _beside(table: pd.DataFrame, paper: pd.DataFrame | None) -> pd.DataFrame:
    """The user's table, with the published figures for the same costs."""
    if paper is None:
        return table
    costs = dict.fromkeys(paper.columns.intersection(["cost", "next_cost"]), float)
    return table.astype(costs).merge(paper, how="left", on=list(costs))
