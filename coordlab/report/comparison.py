"""A comparison: arms that can be tested against each other, and their outcomes."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from agents.payoffs import payoff_range
from coordlab.analysis.choices import NO_CHOICES, Choices
from coordlab.analysis.measure import Measure
from coordlab.analysis.measures import leading
from coordlab.analysis.moves import AgentsAllowed
from coordlab.analysis.rules import has_random_order, paid_blocks, repeats_one_game
from coordlab.analysis.scope import Scope, scale_note
from coordlab.analysis.seats import action_range
from coordlab.analysis.treatments import compare_treatments, treatment_means
from coordlab.report.arms import Arm, Cast, groups_of
from coordlab.report.blocks import BlockOutcomes

CHANGE = "_change"
_OTHER_CURRENCY = 10  # payoffs that span this many times as much are taken to be in another unit


class Outcome(NamedTuple):
    label: str
    meaning: str
    when: str  # its blocks and rounds
    scale_note: str  # empty unless its scale differs between the arms
    means: pd.DataFrame  # of `treatment_means`
    tests: pd.DataFrame | None  # of `Comparison._tests`, if two arms have the outcome


class Comparison:
    """The main table has a column for each level of `factor`.

    That is the treatment or, for a single arm that has no treatment but several costs, the cost.
    """

    def __init__(self, arms: list[Arm], choices: Choices = NO_CHOICES) -> None:
        self.arms = _with_one_scope(arms, choices)
        first = self.arms[0]
        self.scope, self.factor, self.columns = first.scope, "treatment", [a.name for a in arms]
        if len(arms) == 1 and not first.treatment and len(first.costs) > 1:
            whose = f"{first.name}, " if first.folder else ""
            self.factor, self.columns = "cost", [f"{whose}cost {c:.12g}" for c in first.costs]
        self.measures: dict[str, Measure] = {}
        for arm in self.arms:
            self.measures |= {n: m for n, m in arm.measures.items() if n not in self.measures}
        self.named = choices.among(self.measures)  # the outcomes that the user asked for
        self.measures = {name: self.measures[name] for name in (*self.named, *self.measures)}
        self.leading = self.named or leading(self.measures)
        self.rules_repeat = all(repeats_one_game(arm.design) for arm in arms)
        wanted = self.leading if self.rules_repeat else None
        self.by_block = [BlockOutcomes(arm, wanted) for arm in self.arms]
        self.outcomes: dict[str, Outcome] = {}
        for measure in self.measures.values():
            self._add_measure(measure)
        in_one_order = not any(has_random_order(arm.design) for arm in arms)
        if not self.rules_repeat and self.factor == "treatment" and in_one_order:
            self._add_change(self.measures[self.leading[0]])

    def is_exploratory(self, name: str) -> bool:
        """A plan that names no outcome has the game's main one. Without a plan, none is marked."""
        return self.scope.choices.is_planned and name not in (self.named or self.leading[:1])

    def _add_measure(self, measure: Measure) -> None:
        name, tables = measure.name, []
        for arm in self.arms:
            if name in arm.measures and arm.rounds:
                groups = groups_of(arm.rounds, arm.measures[name])
                tables.append(groups.assign(treatment=self._columns_of(groups, arm)))
        self._add(name, measure.label, measure.meaning, self.scope.when(measure), tables)

    def _add_change(self, measure: Measure) -> None:
        """The main outcome's change within units, from the paid block before the measured one."""
        tables, whens = [], []
        for arm, outcomes in zip(self.arms, self.by_block, strict=True):
            earlier = [
                block for block in paid_blocks(arm.design) if block.number < arm.block.number
            ]
            if earlier and measure.name in outcomes.means:
                numbers = earlier[-1].number, arm.block.number
                changes = outcomes.changes_as_groups(measure.name, *numbers)
                tables.append(changes.assign(treatment=arm.name))
                whens.append("block {} to {}".format(*numbers))
        title, when = measure.noun, " or ".join(dict.fromkeys(whens))
        meaning = f"{title} less that of the paid block before"
        self._add(measure.name + CHANGE, f"Change in {title}", meaning, when, tables)

    def _add(
        self, name: str, label: str, meaning: str, when: str, tables: list[pd.DataFrame]
    ) -> None:
        if tables := [table for table in tables if len(table)]:
            groups, measured = pd.concat(tables, ignore_index=True), name.removesuffix(CHANGE)
            tests = self._tests(groups, measured) if len(tables) > 1 else None
            note, means = self.scope.scale_note(measured), treatment_means(groups)
            self.outcomes[name] = Outcome(label, meaning, when, note, means, tests)

    def _tests(self, groups: pd.DataFrame, name: str) -> pd.DataFrame:
        """`compare_treatments` with two more columns, for arms whose scales differ.

        `note` says so. `same_meaning` is false if not only the possible range differs, but also
        what each number stands for.
        """
        tests = compare_treatments(groups)
        own = {
            arm.name: (arm.measures[name], arm.block) for arm in self.arms if name in arm.measures
        }
        bases = {arm: measure.depends_on(block) for arm, (measure, block) in own.items()}
        pairs = list(zip(tests["first"], tests["second"], strict=True))
        return tests.assign(
            note=[scale_note([own[first], own[second]]) for first, second in pairs],
            same_meaning=[bases[first] == bases[second] for first, second in pairs],
        )

    def _columns_of(self, groups: pd.DataFrame, arm: Arm) -> "str | pd.Categorical[str]":
        if self.factor == "treatment":
            return arm.name
        levels = np.searchsorted(arm.costs, groups["cost"])
        return pd.Categorical.from_codes(levels, pd.Index(self.columns))


def comparable(arms: list[Arm]) -> list[list[Arm]]:
    """The arms in sets that may be compared, with the largest set first.

    Named treatments of one game always may. Other arms must have the same range of actions, and
    payoffs of a similar size.
    """
    uses = Counter(arm.treatment for arm in arms if arm.treatment)

    def alike(one: Arm, other: Arm) -> bool:
        first, second = one.block.game, other.block.game
        if one.design.game != other.design.game:
            return False
        if uses[one.treatment] == uses[other.treatment] == 1:
            return True
        spans = [np.ptp(ends) for game in (first, second) if (ends := payoff_range(game))]
        same_currency = len(spans) < 2 or max(spans) <= _OTHER_CURRENCY * min(spans)
        return action_range(first) == action_range(second) and same_currency

    sets: list[list[Arm]] = []
    for arm in arms:
        if home := next((each for each in sets if alike(each[0], arm)), None):
            home.append(arm)
        else:
            sets.append([arm])
    return sorted(sets, key=len, reverse=True)


def _with_one_scope(arms: list[Arm], choices: Choices) -> list[Arm]:
    scope = Scope.of([arm.design for arm in arms], arms[0].scope.block, choices)
    undealt = (arm for arm in arms if arm.design.assign == "session")
    sessions = Counter(name for arm in undealt for name in arm.session_names)
    if max(sessions.values(), default=0) > 1 and all(repeats_one_game(arm.design) for arm in arms):
        # These treatments follow each other within sessions, so each has blocks of its own.
        scope = replace(scope, paid_places=range(max(len(arm.design.each_block) for arm in arms)))
    arms = [replace(arm, scope=scope) for arm in arms]
    unrecorded = all(each.unrecorded for arm in arms for each in arm.sessions)
    free_of_agents = (rounds.has_joint_outcome.any() for arm in arms for rounds in arm.rounds)
    if arms[0].cast == Cast.PEOPLE and unrecorded and not any(free_of_agents):
        # The files do not say whether agents were planned. No group in any arm is free of them,
        # so the study is taken to be about people who play with agents.
        return [replace(arm, scope=replace(scope, agents=AgentsAllowed.SEATED)) for arm in arms]
    return arms
