"""The outcome that a study is planned for: one of the report's measures, with its window."""

from collections.abc import Sequence
from dataclasses import dataclass

from agents.registry import nearest
from coordlab.analysis.measures import ALL, Measure, measures_for
from coordlab.analysis.rounds import measured_blocks
from coordlab.design import Block, Design
from coordlab.errors import InputError


@dataclass(frozen=True)
class Outcome:
    name: str
    window: int | None = None  # None for the measure's own
    block: int | None = None  # None for those that the report takes

    @classmethod
    def named(
        cls, name: str | None, window: int | None, block: int | None, designs: Sequence[Design]
    ) -> "Outcome":
        own = [measures_for(design, block) for design in designs]
        shared = [key for key in own[0] if all(key in measures for measures in own)]
        key = (name or shared[0]).strip().lower().replace("-", "_").replace(" ", "_")
        if key not in shared:
            who = (
                "Not every treatment has the" if any(key in m for m in own) else "This game has no"
            )
            raise InputError(f"{who} outcome {name!r}. {nearest(key, shared)}")
        outcome = cls(key, window, block)
        rounds = max(outcome.block_of(design).most_rounds for design in designs)
        if window is not None and own[0][key].end == ALL:
            raise InputError(f"{key} is measured over all rounds. Leave out the window.")
        if window is not None and not 1 <= window <= rounds:
            raise InputError(f"window = {window} will not do. Try 1 to {rounds} rounds.")
        return outcome

    def block_of(self, design: Design) -> Block:
        """The one that is measured, or the first of several alike."""
        return measured_blocks(design, self.block)[0]

    def measure(self, design: Design) -> Measure:
        return measures_for(design, self.block)[self.name]

    def traced(self, design: Design) -> Measure:
        """What the course of play is drawn by: this outcome, if it has a value in each round."""
        usual = measures_for(design, self.block).values()
        return next(each for each in (self.measure(design), *usual) if each.series)

    def meaning(self, designs: Sequence[Design]) -> str:
        texts = (self.measure(one).meaning(one, self.window, self.block) for one in designs)
        return ", or ".join(dict.fromkeys(texts))
