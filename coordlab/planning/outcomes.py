"""The outcome that a study is planned for. It is measured exactly as the report measures it."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from coordlab.analysis.choices import Choices
from coordlab.analysis.measures import Measure
from coordlab.analysis.outcomes import group_outcomes
from coordlab.analysis.scope import Scope
from coordlab.design import Block, Design


@dataclass(frozen=True)
class Outcome:
    name: str
    scope: (
        Scope  # the blocks, the window and the rule on agents' groups, which all treatments share
    )

    @classmethod
    def named(
        cls, name: str | None, window: int | None, block: int | None, designs: Sequence[Design]
    ) -> "Outcome":
        """The primary outcome of the designs' analysis plan, unless the arguments override it."""
        choices = Choices.of(designs[0].analysis, name, window, block)
        scope = Scope.of(designs, choices=choices)
        choices.require_outcomes((scope.blocks(design)[0] for design in designs), in_all=True)
        scope.require_window()
        first, *others = map(scope.measures, designs)
        return cls(next(key for key in first if all(key in own for own in others)), scope)

    @property
    def is_own(self) -> bool:
        """Whether the design defines it by a formula, so that no study has a figure for it."""
        return self.name in self.scope.analysis.measures

    def block_of(self, design: Design) -> Block:
        """The block that is measured, or the first of several that are alike."""
        return self.scope.blocks(design)[0]

    def measure(self, design: Design) -> Measure:
        return self.scope.measure(design, self.name)

    def of_groups(self, decisions: pd.DataFrame, design: Design) -> pd.DataFrame:
        """A row for each group of one treatment, with its unit, and its outcome in `mean`."""
        return group_outcomes(self.scope.rounds(decisions, design), self.measure(design))

    def limits(self, design: Design) -> tuple[float, float]:
        """The lowest and the highest value that is possible."""
        lows, highs = zip(*map(self.measure(design).limits, self.scope.blocks(design)), strict=True)
        return min(lows), max(highs)

    def plotted(self, design: Design) -> Measure:
        """The measure to plot by round: this one, unless it has no value in a single round."""
        usual = self.scope.measures(design).values()
        return next(each for each in (self.measure(design), *usual) if each.series)

    def meaning(self, design: Design) -> str:
        measure = self.measure(design)
        return f"{measure.meaning} ({self.scope.when(measure)})"
