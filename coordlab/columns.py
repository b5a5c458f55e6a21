"""The columns of the decisions table, which simulations and live exports share."""

HUMAN, AGENT, TAKEOVER = "human", "agent", "takeover"

# Payoffs are stored to this many decimals, which hides the binary noise in 0.6 + 0.2 - 0.1.
PAYOFF_DECIMALS = 9

MEANINGS = {
    "session": "The run's number from 1, or the oTree session's code",
    "block": "The block, from 1",
    "round": "The round, from 1 again in each block",
    "group": "The group within the session and block (or round, if rematched), from 1",
    "seat": "The place in the group, from 1",
    "participant": "The number within the session, from 1; never a label or recruitment ID",
    "action": "The effort, or the move in the battle of the sexes",
    "payoff": "The points that the move scored, whether or not anyone is paid for them",
    "source": "Who decided: human, agent, or takeover (an agent moved for an absent person)",
    "agent": "The learner's name with its parameters; empty for human",
    "seed": "The session's seed",
    "cost": "The group's cost of effort (minimum effort only)",
    "minimum": "The group's lowest effort (minimum effort only)",
    "agent_in_group": "1 if an agent has moved in this group's block so far, this round included",
    "demo": "1 if the session was started from oTree's demo page",
    "design": "The nearest preset, and the settings of play that differ from it",
}


def columns_for(game: str) -> list[str]:
    return [name for name in MEANINGS if game == "min_effort" or name not in ("cost", "minimum")]
