"""The test that `plan` sizes a study for, if the study's one treatment deals several costs."""

from collections.abc import Iterator
from itertools import combinations

import pandas as pd

from coordlab.analysis.significance import cost_effect
from coordlab.report.arms import groups_of
from coordlab.report.comparison import Comparison
from coordlab.report.document import Document
from coordlab.report.words import higher_or_lower, p_in_words

_COLUMNS = ["outcome", "first", "second", "difference", "low", "high", "p", "basis"]


class PlannedCosts:
    """Every pair of costs is tested, since the design does not say which two were planned."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        first, *others = comparison.arms
        applies = comparison.scope.choices.is_planned and len(first.costs) > 1 and not others
        self._tests = pd.DataFrame(self._rows() if applies else [], columns=_COLUMNS)

    def sentences(self) -> Iterator[str]:
        """On the two lowest costs, which `plan` compares by default."""
        for test in self._tests[:1].dropna().to_dict("records"):
            sides = f"at {test['second']} than at {test['first']}"
            label = self._comparison.measures[test["outcome"]].label
            yield f"{label} was {higher_or_lower(test, sides, p_in_words(test['p']))}."

    def add(self, document: Document, suffix: str) -> None:
        if len(self._tests):
            caption = (
                "The plan's outcomes for each pair of costs, as the second less the first, by the "
                "preferred test. No p is adjusted, so only the pair that you planned is a test at "
                "5%, and the others are exploratory."
            )
            document.table(f"planned_cost_tests{suffix}", self._tests, caption)

    def _rows(self) -> Iterator[tuple[object, ...]]:
        comparison, arm = self._comparison, self._comparison.arms[0]
        for name in comparison.named or comparison.leading[:1]:
            groups = groups_of(arm.rounds, arm.measures[name])
            for first, second in combinations(arm.costs, 2):
                both = groups[groups["cost"].isin([first, second])]
                step = both["cost"] == second
                effect = cost_effect(both["mean"], step, both["session"], both["block"])
                difference, margin = float(effect.estimate), float(effect.margin)
                interval = difference, difference - margin, difference + margin
                costs = f"cost {first:.12g}", f"cost {second:.12g}"
                yield name, *costs, *interval, float(effect.p), effect.basis
