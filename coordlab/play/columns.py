"""The columns of the decisions table, which simulations and live exports share."""

from collections.abc import Callable

from coordlab.design import Block, Design
from coordlab.loading.learners import is_slow, kinds_in

HUMAN, AGENT, TAKEOVER = "human", "agent", "takeover"

MEANINGS = {
    "session": "The run's number from 1, or the oTree session's code",
    "block": "The block, from 1",
    "round": "The round, from 1 again in each block",
    "group": "The group within the session and block (or round, if rematched), from 1",
    "seat": "The place in the group, from 1",
    "participant": "The number within the session, from 1; never a label or recruitment ID",
    "action": "The effort or move; labels count from 1; empty if the seat was asked for none",
    "payoff": "The points that the move scored, whether or not anyone is paid for them",
    "source": "Who decided: human, agent, or takeover (an agent moved for an absent person)",
    "agent": "The learner's name with its parameters; empty for human",
    "seed": "The session's seed",
    "cost": "The group's cost of effort (effort games only)",
    "minimum": "The group's lowest effort (effort games only)",
    "agent_in_group": "1 if an agent has moved in this group's block so far, this round included",
    "demo": "1 if the session was started from oTree's demo page",
    "design": "Every setting that can change how people play, on one line",
    "treatment": "The treatment's name",
    "matching_group": "The set of seats that are only matched among themselves, from 1",
    "paid": "1 if the round is paid to this seat: it is not practice, and any pay draw chose it",
    "statistic": "The group's minimum, median or maximum, whichever pays the benefit",
    "message": "The action that the seat named before choosing; empty if it named none",
    "belief": "The seat's guess of the partner's action or the others' statistic",
    "belief_payoff": "The points that the guess scored; they are not included in payoff",
    "position": "When the matching group played the block, from 1, under a random order of blocks",
    "role": "The seat's role",
    "seconds": "How long a person took to decide",
    "fallback_for": "The learner that failed to answer, where the default agent moved in its place",
    "person_answered": "In a takeover row, the stages that the person had answered by then",
    "words": "A fingerprint of the words that the session's participants read",
}

# Every decisions table starts with these, even one with no rows.
ESSENTIAL = tuple(MEANINGS)[: list(MEANINGS).index("source") + 1]

# A design has each of these columns if one of its blocks meets the condition.
_CONDITIONS: dict[str, Callable[[Block], object]] = {
    "cost": lambda block: "cost" in block.game.payoffs.columns,
    "minimum": lambda block: "minimum" in block.game.payoffs.columns,
    "treatment": lambda block: block.design.treatment,
    "matching_group": lambda block: block.design.matching_group or block.design.is_dealt,
    "paid": lambda block: not block.paid or block.design.pay != "all",
    "statistic": lambda block: "statistic" in block.game.payoffs.columns,
    "message": lambda block: "message" in block.stages,
    "belief": lambda block: block.game.beliefs,
    "belief_payoff": lambda block: block.game.beliefs,
    "position": lambda block: block.design.block_order == "random",
    "role": lambda block: block.game.structure.definition.seats,
}


def columns_for(*designs: Design, live: bool = False) -> list[str]:
    """The columns that any of the designs has, in any of its treatments."""
    arms = [arm for design in designs for arm in design.arms.values()]
    blocks = [block for arm in arms for block in arm.each_block]
    lacking = {name for name, has in _CONDITIONS.items() if not any(map(has, blocks))}
    lacking |= {"person_answered"} if live else {"person_answered", "seconds", "words"}
    if not (
        live and any(is_slow(kind) for arm in arms for kind in kinds_in(f"{arm.agent}; {arm.bot}"))
    ):
        lacking.add("fallback_for")
    return [name for name in MEANINGS if name not in lacking] + own_columns(*designs)


def own_columns(*designs: Design) -> list[str]:
    """The columns of the designs' draws and stages, other than the action."""
    arms = (arm for design in designs for arm in design.arms.values())
    games = (block.game.structure.definition for arm in arms for block in arm.each_block)
    names = (name for game in games for name in game.names)
    return [name for name in dict.fromkeys(names) if name != "action"]


# The flow table, which has a row for each session and treatment.
FLOW_MEANINGS = {
    "arrived": "People who agreed to take part and were dealt the treatment",
    "left_reading": "Of those, the people who left before they had passed the quiz",
    "left_waiting": "The people who left while they waited for the first round",
    "unmatched": "The people who were sent home, because no group could be formed for them",
    "not_started": "The people who were still reading or waiting when the table was made",
    "started": "The people whose group started with them",
    "left_playing": "Of those, the people who were gone before the end",
    "playing": "The people who were still playing when the table was made",
    "finished": "The people who played to the end, or until the experimenter ended the session",
    "groups_started": "Groups that started; matching groups, if groups are drawn again",
    "groups_with_agents": "Of those, the groups that started with an agent in a seat",
    "groups_finished": "The groups in which every person played to the end",
    "mean_wait": "The mean wait for the first round, in seconds, of those who passed the quiz",
    "longest_wait": "The longest such wait, in seconds",
}
FLOW_WAITS = ("mean_wait", "longest_wait")
FLOW_COUNTS = tuple(name for name in FLOW_MEANINGS if name not in FLOW_WAITS)
