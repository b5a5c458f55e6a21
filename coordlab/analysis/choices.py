"""The analysis plan in force: a design's own, with the options that override it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from agents.definitions import GameError
from agents.spelling import nearest
from coordlab.analysis.measure import FIRST, LAST, Measure
from coordlab.analysis.measures import measures_of
from coordlab.analysis.own_measures import own_measure
from coordlab.design import NO_ANALYSIS, Analysis, Block
from coordlab.errors import InputError
from coordlab.inputs.spelling import plain_key


@dataclass(frozen=True)
class Choices:
    registered: Analysis = NO_ANALYSIS  # the design's [analysis] table
    outcomes: tuple[str, ...] = ()
    window: int | None = None
    block: int | None = None

    @classmethod
    def of(
        cls,
        registered: Analysis,
        outcome: str | Iterable[str] | None,
        window: int | None,
        block: int | None,
    ) -> "Choices":
        names = outcome.split(",") if isinstance(outcome, str) else outcome or ()
        return cls(registered, tuple(filter(None, map(str.strip, names))), window, block)

    @cached_property
    def analysis(self) -> Analysis:
        """The registered outcomes follow those of the options, so that none goes unreported."""
        own = self.registered
        names = {plain_key(name): name for name in (*self.outcomes, *own.outcomes)}
        return replace(
            own,
            outcomes=tuple(names.values()),
            window=own.window if self.window is None else self.window,
            block=own.block if self.block is None else self.block,
        )

    @property
    def is_planned(self) -> bool:
        """Whether the user has said what is to be tested. A block alone does not say that."""
        return bool(self.registered or self.outcomes or self.window)

    def measures(self, block: Block) -> dict[str, Measure]:
        """A block's outcomes, each with its window. Those that are named come first."""
        named = self.analysis.outcomes
        found = measures_of(block, set(map(plain_key, named)))
        for name, text in self.analysis.measures.items():
            try:
                found[name] = own_measure(name, text, block)
            except GameError:  # another block or treatment has what the formula needs
                found.pop(name, None)
        found = {name: found[name] for name in (*self.among(found), *found)}
        return {
            name: self._windowed(measure, is_primary=place == 0)
            for place, (name, measure) in enumerate(found.items())
        }

    def among(self, names: Iterable[str]) -> list[str]:
        """Those of `names` that the plan names as outcomes, in the plan's order."""
        spelt = {plain_key(name): name for name in names}
        return [spelt[key] for key in map(plain_key, self.analysis.outcomes) if key in spelt]

    def require_outcomes(self, blocks: Iterable[Block], in_all: bool) -> None:
        """Refuse an outcome that none of the blocks has or, with `in_all`, that any lacks."""
        by_block = {block: self.measures(block) for block in blocks}
        known = [name for measures in by_block.values() for name in measures]
        for name in self.analysis.outcomes:
            lacking = [
                block
                for block, measures in by_block.items()
                if plain_key(name) not in map(plain_key, measures)
            ]
            if len(lacking) < (1 if in_all else len(by_block)):
                continue
            if text := self.analysis.measures.get(name):
                try:
                    own_measure(name, text, lacking[0])
                except GameError as error:
                    raise InputError(f"In block {lacking[0].number}: {error}") from None
            if len(lacking) < len(by_block):
                known = [each for each in known if all(each in own for own in by_block.values())]
                raise InputError(
                    f"Not every treatment has the outcome {name!r}. {nearest(name, known)}"
                )
            raise InputError(f"This game has no outcome {name!r}. {nearest(name, known)}")

    def _windowed(self, measure: Measure, is_primary: bool) -> Measure:
        """A window is the block's last rounds. The outcomes of the opening round keep that round.

        Without a registered plan, `--outcome payoff --window 4` is Myung and Romero's early payoff.
        """
        window = self.analysis.window
        if measure.end != FIRST or (is_primary and not self.registered):
            return measure.over(window)
        return (
            replace(measure, end=LAST, window=window) if window and not measure.window else measure
        )


NO_CHOICES = Choices()
