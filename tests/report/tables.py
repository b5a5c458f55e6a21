"""Decisions tables built from the papers' formulas, with no help from the simulator."""

import numpy as np
import pandas as pd

COSTS = (50, 500, 900, 950, 990)


def effort_table(efforts, costs=COSTS):
    """`efforts` has the axes session, block, round, group and seat. Costs rotate over groups."""
    efforts = np.asarray(efforts)
    _, blocks, rounds, groups, size = efforts.shape
    session, block, round_, group, seat = np.indices(efforts.shape).reshape(5, -1)
    cost = np.array(costs)[(group + block) % len(costs)]
    action, minimum = efforts.ravel(), efforts.min(axis=-1).repeat(size)
    design = (
        f"min_effort participants={groups * size} group_size={size} blocks={blocks} "
        f"rounds={rounds} costs={'|'.join(map(str, costs))}"
    )
    return _table(session, block, round_, group, seat, size).assign(
        action=action,
        payoff=1000 * minimum - cost * action + 5950,
        cost=cost,
        minimum=minimum,
        design=design,
    )


def random_efforts(sessions=2, blocks=2, rounds=6, costs=(50, 900), size=4, seed=0):
    shape = (sessions, blocks, rounds, len(costs), size)
    return effort_table(np.random.default_rng(seed).integers(1, 8, shape), costs)


def one_group(*rounds):
    return effort_table(np.array(rounds)[None, None, :, None, :], costs=(500,))


def battle_table(*pairs):
    """A pair is a word, with a letter for each round.

    A and B: they met at seat 1's or seat 2's favourite. x: both insisted. o: both gave way.
    """
    moves = {"A": (2, 2), "B": (1, 1), "x": (2, 1), "o": (1, 2)}
    pays = {"A": (2, 1), "B": (1, 2), "x": (0, 0), "o": (0, 0)}
    letters = [letter for round_ in zip(*pairs, strict=True) for letter in round_]
    places = np.indices((1, 1, len(pairs[0]), len(pairs), 2)).reshape(5, -1)
    return _table(*places, 2).assign(
        action=np.ravel([moves[letter] for letter in letters]),
        payoff=np.ravel([pays[letter] for letter in letters]),
        design=f"battle_of_sexes participants={2 * len(pairs)} rounds={len(pairs[0])}",
    )


def with_agents(table, rows, source="agent"):
    return table.assign(
        source=table["source"].mask(rows, source), agent=table["agent"].mask(rows, "pattern")
    )


def mixed(table):
    """Participant 1 is an agent, and participant 6 of session 1 leaves after round 3."""
    gone = table.eval("session == 1 and participant == 6 and round > 3")
    return with_agents(with_agents(table, table["participant"] == 1), gone, "takeover")


def plain(table):
    """For comparison, whichever types the columns have."""
    return table.astype(dict.fromkeys(table.select_dtypes("category"), str))


def _table(session, block, round_, group, seat, size):
    places = {"session": session, "block": block, "round": round_, "group": group, "seat": seat}
    table = pd.DataFrame(places | {"participant": group * size + seat}) + 1
    return table.assign(source="human", agent="", seed=7)
