"""How much people are told of a session's blocks, and how its rounds are numbered for them."""

from coordlab.design import Design


def rules_may_change(design: Design) -> bool:
    """Whether people are told that the rules may change, as they are for any list of blocks.

    So a baseline in which no rule changes opens with the same words as a treatment.
    """
    return not isinstance(design.blocks, int) and len(design.blocks) > 1


def blocks_are_marked(design: Design) -> bool:
    """Whether each block is announced. If not, the rounds are numbered straight through."""
    matter = rules_may_change(design) or bool(design.continuation) or design.pay == "random_block"
    return matter and len(design.each_block) > 1


def shown_round(design: Design, block: int, round: int) -> int:
    return round if blocks_are_marked(design) else (block - 1) * design.rules.rounds + round


def shown_total(design: Design, block: int) -> int | None:
    """The round at which the count ends, unless that is left to chance."""
    if design.continuation:
        return None
    return design.each_block[block - 1].game.rounds if blocks_are_marked(design) else design.periods
