"""What is played in each block, described in a way that does not depend on how it was typed.

`blocks = 3` and `blocks = [{}, {}, {}]` are one design. The analyses therefore ask these functions,
and never look at `design.blocks` itself.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping

import numpy as np
from numpy.typing import NDArray

from agents.kernels import Ints
from coordlab.design import BLOCK_KEYS, Block, Design

Settings = dict[str, Hashable]


def typed_settings(design: Design) -> Settings:
    """The settings that a block may change. A table, such as `parameters`, is taken apart."""
    settings: Settings = {}
    for key in (*BLOCK_KEYS, *design.payoff_keys):
        value = getattr(design, key)
        is_table = isinstance(value, Mapping) and key not in ("actions", "feedback")
        settings |= {f"{key}.{name}": value[name] for name in value} if is_table else {key: value}
    return settings


def block_settings(block: Block) -> Settings:
    """The settings that a block may change, with one spelling for values that mean the same."""
    design, game = block.design, block.game
    settings = typed_settings(design)
    shows_all = game.structure.feedback == game.structure.definition.feedbacks.get("all")
    usual_spelling: Settings = {
        # In a matrix or a battle of the sexes, any feedback but "none" shows the partner's move.
        "feedback": "all" if shows_all and isinstance(design.feedback, str) else design.feedback,
        "costs": tuple(sorted(block.costs)),
        "actions": settings.get("actions") or game.labels,
        "payoffs_2": () if game.payoffs.symmetric else settings.get("payoffs_2"),
    }
    return {key: usual_spelling.get(key, value) for key, value in settings.items()}


def alike_blocks(design: Design) -> list[list[Block]]:
    """The design's blocks, in sets that have the same rules. Practice stands apart."""
    alike: dict[Hashable, list[Block]] = defaultdict(list)
    for block in design.each_block:
        alike[block.paid, *block_settings(block).items()].append(block)
    return list(alike.values())


def has_costs(block: Block) -> bool:
    """Whether costs of effort are dealt over the groups."""
    return "cost" in block.game.payoffs.columns


def has_random_order(design: Design) -> bool:
    return any(block.shuffled for block in design.each_block)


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
