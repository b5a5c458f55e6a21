"""What is measured in a study: which blocks, which rounds, and which groups with agents.

These choices are made once, from the designs of all the arms together. If each arm made its own,
the same moves could give different outcomes in two arms.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from coordlab.analysis.choices import NO_CHOICES, Choices
from coordlab.analysis.measure import FIRST, Measure
from coordlab.analysis.moves import AgentsAllowed, Moves
from coordlab.analysis.rounds import Rounds
from coordlab.analysis.rules import paid_blocks, repeats_one_game, seats_agents_with_everyone
from coordlab.design import Analysis, Block, Design
from coordlab.errors import InputError

_MOST_ALTERNATIVES = 2
_OWN_MOVES = "Moves that an agent made, in its own seat or for an absent person, enter no outcome."
_JOINT_OUTCOMES = (
    "An outcome that a group makes together, such as its minimum, efficiency or coordination, "
    "leaves out a group if {agent} moved in it, in that block or in an earlier block that it "
    "played together."
)
_EXCLUDING_AGENT = {
    AgentsAllowed.NONE: "any agent",
    AgentsAllowed.PLANNED: "an agent other than those of the design's agent_seats",
    AgentsAllowed.SEATED: "an agent that took over from an absent person",
}


@dataclass(frozen=True)
class Scope:
    designs: tuple[Design, ...]  # one for each arm
    block: int | None  # the number of the block that the user asked for
    paid_places: range  # otherwise: the places of the measured blocks among the paid ones, from 0
    agents: AgentsAllowed
    choices: Choices

    @classmethod
    def of(
        cls, designs: Iterable[Design], block: int | None = None, choices: Choices = NO_CHOICES
    ) -> "Scope":
        """Only blocks that every arm has are measured, and practice is not counted among them.

        If every arm repeats one game, those blocks are all measured. Otherwise the last one is.
        """
        arms = tuple(design.arm() for design in designs)
        block = choices.analysis.block if block is None else block
        fewest = min(len(design.each_block) for design in arms)
        if block is not None and not 1 <= block <= fewest:
            raise InputError(f"There is no block {block}. Try 1 to {fewest}.")
        shared = min(len(paid_blocks(design)) for design in arms)
        first = 0 if all(map(repeats_one_game, arms)) else shared - 1
        planned = any(map(seats_agents_with_everyone, arms))
        agents = AgentsAllowed.PLANNED if planned else AgentsAllowed.NONE
        return cls(arms, block, range(first, shared), agents, choices)

    @property
    def analysis(self) -> Analysis:
        return self.choices.analysis

    def require_window(self) -> None:
        """Refuse a window that does not fit, and an option that would change no chosen outcome."""
        window, designs = self.analysis.window, self.designs
        rounds = min(block.most_rounds for design in designs for block in self.blocks(design))
        primary = next(iter(self.measures(designs[0]).values()))
        if self.choices.window is not None and not primary.takes_window:
            raise InputError(f"{primary.name} is measured over all rounds. Leave out the window.")
        if window is not None and not 1 <= window <= rounds:
            raise InputError(f"window = {window} does not fit the block. Try 1 to {rounds} rounds.")

    def blocks(self, design: Design) -> tuple[Block, ...]:
        """The measured blocks of one arm. They all have the same rules."""
        if self.block is not None:
            return design.each_block[self.block - 1 : self.block]
        return paid_blocks(design)[self.paid_places.start : self.paid_places.stop]

    def rounds(self, decisions: pd.DataFrame, design: Design) -> Rounds:
        """The measured rounds in a table of one design's decisions."""
        return Rounds(Moves(decisions, design, self.agents), self.blocks(design))

    def measures(self, design: Design) -> dict[str, Measure]:
        """The outcomes of one arm. The first is the main one."""
        usual = self.choices.measures(self.blocks(design)[0])
        return {name: self.fitted(measure) for name, measure in usual.items()}

    def measure(self, design: Design, name: str) -> Measure:
        return self.fitted(self.choices.measures(self.blocks(design)[0])[name])

    def fitted(self, measure: Measure) -> Measure:
        """The measure with its window shortened, if need be, so that it fits in every arm."""
        shortest = min(self.blocks(design)[0].most_rounds for design in self.designs)
        return measure.over(measure.window and min(measure.window, shortest))

    def when(self, measure: Measure) -> str:
        """The blocks and rounds of an outcome in words, such as "block 3, round 1"."""
        measured = [self.blocks(design) for design in self.designs]
        spans = (rounds_in_words(measure, blocks[0]) for blocks in measured)
        rounds = _either(spans, _window_in_words(measure))
        if all(len(design.each_block) == 1 for design in self.designs):
            return rounds
        return (
            f"{_either(map(blocks_in_words, measured), 'the blocks of each treatment')}, {rounds}"
        )

    def scale_note(self, name: str) -> str:
        """A warning if the outcome does not have the same scale in all arms, or else nothing."""
        blocks = [self.blocks(design)[0] for design in self.designs]
        found = [(self.choices.measures(block), block) for block in blocks]
        return scale_note([(own[name], block) for own, block in found if name in own])

    @property
    def exclusions(self) -> str:
        """Which moves and groups are left out, in sentences."""
        return f"{_OWN_MOVES} {_JOINT_OUTCOMES.format(agent=_EXCLUDING_AGENT[self.agents])}"


def scale_note(found: Sequence[tuple[Measure, Block]]) -> str:
    """A warning if an outcome does not have the same scale in these blocks, or else nothing."""
    if len({measure.scale(block) for measure, block in found}) < 2:
        return ""
    measure = found[0][0]
    return f"The scales of {measure.noun} differ, because {measure.why_scales_differ}."


def rounds_in_words(measure: Measure, block: Block) -> str:
    length, window = block.game.rounds, measure.window
    if block.most_rounds > length and not (window and window <= length and measure.end == FIRST):
        # The block stops at random, so its rounds have no fixed numbers.
        return _window_in_words(measure)
    window = min(window or length, length)
    first = 1 if measure.end == FIRST else length - window + 1
    return span("round", first, first + window - 1)


def blocks_in_words(blocks: Sequence[Block]) -> str:
    first, last = blocks[0].number, blocks[-1].number
    if last - first + 1 == len(blocks):
        return span("block", first, last)
    return "blocks " + ", ".join(str(block.number) for block in blocks)


def span(noun: str, first: int, last: int) -> str:
    return f"{noun} {first}" if first == last else f"{noun}s {first}–{last}"


def _window_in_words(measure: Measure) -> str:
    if measure.window is None:
        return "all rounds"
    return f"the {measure.end} " + ("round" if measure.window == 1 else f"{measure.window} rounds")


def _either(texts: Iterable[str], if_many: str) -> str:
    distinct = dict.fromkeys(texts)
    return " or ".join(distinct) if len(distinct) <= _MOST_ALTERNATIVES else if_many
