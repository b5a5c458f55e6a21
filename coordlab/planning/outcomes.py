"""The outcome that a study is planned for. It is measured exactly as the report measures it."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from agents.spelling import nearest
from coordlab.analysis.measures import Measure
from coordlab.analysis.outcomes import group_outcomes
from coordlab.analysis.scope import Scope
from coordlab.design import Block, Design
from coordlab.errors import InputError


@dataclass(frozen=True)
class Outcome:
    name: str
    window: int | None  # None for the measure's own
    scope: Scope  # the blocks and the rule on agents' groups, which all treatments share

    @classmethod
    def named(
        cls, name: str | None, window: int | None, block: int | None, designs: Sequence[Design]
    ) -> "Outcome":
        scope = Scope.of(designs, block)
        own = [scope.measures(design) for design in designs]
        shared = [key for key in own[0] if all(key in measures for measures in own)]
        key = (name or shared[0]).strip().lower().replace("-", "_").replace(" ", "_")
        key = next((each for each in shared if each.lower() == key), key)
        if key not in shared:
            who = (
                "Not every treatment has the" if any(key in m for m in own) else "This game has no"
            )
            raise InputError(f"{who} outcome {name!r}. {nearest(key, shared)}")
        rounds = min(each.most_rounds for design in designs for each in scope.blocks(design))
        if window is not None and not own[0][key].takes_window:
            raise InputError(f"{key} is measured over all rounds. Leave out the window.")
        if window is not None and not 1 <= window <= rounds:
            raise InputError(f"window = {window} does not fit the block. Try 1 to {rounds} rounds.")
        return cls(key, window, scope)

    def block_of(self, design: Design) -> Block:
        """The block that is measured, or the first of several that are alike."""
        return self.scope.blocks(design)[0]

    def measure(self, design: Design) -> Measure:
        return self.scope.measure(design, self.name, self.window)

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
