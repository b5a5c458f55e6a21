"""What people are told of a session's blocks and groups, and how its rounds are numbered."""

from agents import Game
from coordlab.design import Block, Design
from coordlab.texts.language import say


def rules_may_change(design: Design) -> bool:
    """Whether people are told that the rules may change, as they are for any list of blocks.

    So a baseline in which no rule changes opens with the same words as a treatment.
    """
    is_listed = not isinstance(design.blocks, int)
    return len(design.each_block) > 1 and (is_listed or _uses_block(design.each_block[0]))


def blocks_are_shuffled(design: Design) -> bool:
    """Whether people cannot know from the first instructions which rules come when."""
    return design.shuffles_blocks and rules_may_change(design)


def blocks_are_marked(design: Design) -> bool:
    """Whether each block is announced. If not, the rounds are numbered straight through."""
    matter = rules_may_change(design) or bool(design.continuation) or design.pay == "random_block"
    return matter and len(design.each_block) > 1


def announces(design: Design, block: Block) -> bool:
    """Whether `lab/NewRules.html` comes before the block."""
    comes_by_chance = block.paid and blocks_are_shuffled(design)
    return comes_by_chance or (block.number > 1 and blocks_are_marked(design))


def shown_round(design: Design, position: int, round: int) -> int:
    """The number that people see for a round of the block that they play at `position`."""
    return round if blocks_are_marked(design) else (position - 1) * design.rules.rounds + round


def shown_total(design: Design, game: Game) -> int | None:
    """The round at which the count ends, unless that is left to chance."""
    if design.continuation:
        return None
    return game.rounds if blocks_are_marked(design) else design.periods


def block_facts(design: Design, block: Block, own: Game | None = None) -> dict[str, object]:
    """Variables for `lab/outline.html`, `lab/rounds.html` and `lab/block.html`.

    `own` is the round that the reader is about to play. The first instructions have none.
    """
    shuffled = blocks_are_shuffled(design)
    comes_by_chance = shuffled and block.paid
    changed = block.changed
    if block.number > 1 and _uses_block(block):
        changed += ("payoff",)
    if comes_by_chance:  # its page gives the whole rules, whichever block came before
        changed = ()
    return {
        "block_number": own.position if own else block.number,
        "opening": block.number == 1 and own is None,
        "may_change": rules_may_change(design),
        "marked": blocks_are_marked(design),
        "shuffled": shuffled,
        "comes_by_chance": comes_by_chance,
        "outline": _outline(design),
        "shuffled_lengths": _shuffled_lengths(design) if shuffled else "",
        "all_choose_at_once": _all_choose_at_once(block.game),
        "practice": not block.paid,
        "any_practice": not all(each.paid for each in design.each_block),
        "changed": changed,
        "news": _news(design, block, changed),
        "chance": 100 * design.continuation,
        "ceiling": design.most_periods,
        **_groups(design, block),
    }


def _uses_block(block: Block) -> bool:
    """Whether a formula holds the block's number, so that the same settings are other rules."""
    formulas = block.game.payoffs.formulas if "payoff" in block.design.payoff_keys else {}
    return any(formula.root.uses("block") for formula in formulas.values())


def _all_choose_at_once(game: Game) -> bool:
    """Whether a round's only question, besides messages and guesses, is everyone's action."""
    stages = game.structure.definition.stages
    asked = sum(len(stage.who or range(game.players)) for stage in stages if not stage.when)
    return game.structure.has_one_stage and asked == game.players


def _outline(design: Design) -> list[tuple[int, int, bool]]:
    """The number, the rounds and whether it is paid, for each block whose place is known."""
    known = [b for b in design.each_block if not (b.paid and blocks_are_shuffled(design))]
    return [(number, block.game.rounds, block.paid) for number, block in enumerate(known, 1)]


def _shuffled_lengths(design: Design) -> str:
    lengths = sorted(block.game.rounds for block in design.each_block if block.paid)
    return ", ".join(map(str, lengths))


def _news(design: Design, block: Block, changed: tuple[str, ...]) -> str:
    """The subjects on which the block's rules differ from those of the block before."""
    subjects = {
        say("the roles"): {"seats"},
        say("who is whose neighbour"): {"network"},
        say("the values that the computer sets"): {"draws"},
        say("the steps of a round"): {"stages"},
        say("the size of your group"): {"group_size"},
        say("how groups are drawn"): {"matching"},
        say("what you see after a round"): {"feedback"},
        say("messages"): {"messages"},
        say("guesses"): {"beliefs"},
    }
    payoff_keys = {*design.payoff_keys, *block.design.payoff_keys}.difference(*subjects.values())
    if "payoff" in payoff_keys:  # a formula may have no table, and its parameters have many uses
        payoffs = say("the points or other values in the rules")
    else:
        payoffs = (
            say("the payoff table") if len(set(block.costs)) == 1 else say("the payoff tables")
        )
    subjects = {payoffs: payoff_keys, **subjects}
    return ", ".join(name for name, keys in subjects.items() if keys.intersection(changed))


def _groups(design: Design, block: Block) -> dict[str, object]:
    size, pool = block.game.players, design.matching_group or design.participants
    size_before = design.each_block[max(block.number - 2, 0)].game.players
    several_rounds = design.most_periods > 1
    if block.merges:
        grouping = "merged"
    elif size == pool:
        grouping = "whole"
    elif block.game.rematched and several_rounds:
        grouping = "each round"
    else:
        grouping = "drawn" if block.regroup else "kept"
    redrawn = block.game.rematched and several_rounds and design.participants > size
    return {
        "grouping": grouping,
        "perfect_strangers": block.perfect_strangers,
        "always_strangers": all(each.perfect_strangers for each in design.each_block),
        "groups": design.participants // size,
        "pool": pool,
        "other_members": size - 1,
        "joined": size // size_before - 1,
        "keeps_role": design.roles == "fixed" or not redrawn,
        "tables": len(set(block.costs)),
    }
