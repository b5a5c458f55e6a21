"""What is played in each block, described in a way that does not depend on how it was typed.

`blocks = 3` and `blocks = [{}, {}, {}]` are one design. The analyses therefore ask these functions,
and never look at `design.blocks` itself.
"""

from collections.abc import Hashable

import numpy as np
from numpy.typing import NDArray

from agents.games import SHOW_ALL
from agents.kernels import Ints
from coordlab.design import BLOCK_KEYS, Block, Design

Settings = dict[str, Hashable]


def block_settings(block: Block) -> Settings:
    """The settings that a block may change, with one spelling for values that mean the same."""
    design, game = block.design, block.game
    settings: Settings = {key: getattr(design, key) for key in (*BLOCK_KEYS, *design.payoff_keys)}
    usual_spelling: Settings = {
        # In a matrix or a battle of the sexes, any feedback but "none" shows the partner's move.
        "feedback": "all" if game.feedback == SHOW_ALL else design.feedback,
        "costs": tuple(sorted(block.costs)),
        "actions": design.labels,
        "payoffs_2": () if game.symmetric else settings.get("payoffs_2"),
    }
    return {key: usual_spelling.get(key, value) for key, value in settings.items()}


def paid_blocks(design: Design) -> tuple[Block, ...]:
    return tuple(block for block in design.each_block if block.paid)


def repeats_one_game(design: Design) -> bool:
    """Whether every paid block plays the same game again, with newly drawn groups."""
    first, *later = paid_blocks(design)
    settings = block_settings(first)
    return all(block.regroup and block_settings(block) == settings for block in later)


def is_redrawn(block: Block) -> bool:
    """Whether groups change in every round. A session of one group keeps it whatever is drawn."""
    return block.game.rematched and block.design.participants > block.game.players


def seats_agents_with_everyone(design: Design) -> bool:
    """Whether the design's own `agent_seats` put an agent in the group of every person."""
    people = design.participants - design.agent_seats
    in_every_group = design.agent_placement == "spread" and design.agent_seats >= design.groups
    return (
        people > 0 and design.agent_seats > 0 and (in_every_group or people < design.rules.players)
    )


def has_too_few_people(people: Ints, design: Design) -> NDArray[np.bool_]:
    """Whether each session is set apart, as a rehearsal is, given how many people moved in it.

    That is so if less than half of the expected people came, and they cannot fill one group even
    with the design's own agents.
    """
    expected = design.participants - design.agent_seats
    return (2 * people < expected) & (people + design.agent_seats < design.rules.players)
