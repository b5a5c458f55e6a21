"""Pairs in the battle of the sexes (Andalman and Kemp, Figures 2 and 3)."""

import numpy as np
import pandas as pd

from agents.games import favourite
from coordlab.analysis.samples import GROUP, block_length, by_design, of_game, rematched
from coordlab.columns import HUMAN

LAST_ROUNDS = 15
KINDS = ("person-person", "person-agent", "agent-agent", "interrupted")
PATTERNS = ("alternating", "settled", "other_pattern", "uncoordinated")

# The rule. It forgives a slip, as people make them; `exact` marks the pairs that made none.
COORDINATED = 0.75  # least share of rounds in which the pair meets
REGULAR = 0.9  # least share of changes of winner (alternating), or of wins by one seat (settled)
NEAR = 0.25  # a continuous move counts as the meeting point that it is this near to


def pair_rounds(decisions: pd.DataFrame) -> pd.DataFrame:
    """One row for each pair and round. `winner` is the seat whose favourite was met, or 0."""
    rows = of_game(decisions, "battle_of_sexes")
    rows = rows.astype({"action": float}).assign(human=rows["source"] == HUMAN)
    keys, own = [*GROUP, "round"], ["action", "payoff", "human", "agent"]
    first, second = rows[rows["seat"] == 1], rows[rows["seat"] == 2]
    rounds = first[[*keys, "design", *own]].merge(
        second[keys + own], on=keys, suffixes=("_1", "_2")
    )
    rounds = rounds.sort_values(keys, ignore_index=True)

    def met_at(seat: int) -> pd.Series:
        point = by_design(rounds, lambda design: favourite(design.rules, seat))
        return rounds[["action_1", "action_2"]].sub(point, axis=0).abs().max(axis=1) <= NEAR

    least = by_design(rounds, lambda design: 2 * design.rules.miss)
    most = by_design(rounds, lambda design: design.rules.high + design.rules.low)
    lifetime = [*(rounds[key] for key in GROUP), rounds["round"].where(rematched(rounds), 0)]
    human = rounds[["human_1", "human_2"]].groupby(lifetime, sort=False).transform("mean")
    kind = np.where((human % 1 > 0).any(axis=1), KINDS.index("interrupted"), 2 - human.sum(axis=1))
    return rounds.assign(
        kind=pd.Categorical.from_codes(kind.astype(int), pd.Index(KINDS)),
        winner=met_at(1) + 2 * met_at(2),
        efficiency=(rounds["payoff_1"] + rounds["payoff_2"] - least) / (most - least),
    )


def classify_pairs(decisions: pd.DataFrame, last: int = LAST_ROUNDS) -> pd.DataFrame:
    """Each pair's mean payoffs, pattern, efficiency and fairness over its block's last rounds.

    Pairs that did not play all of those rounds together are left out.
    """
    rounds = pair_rounds(decisions)
    rounds["window"] = block_length(rounds).clip(upper=last)
    rounds = rounds[(rounds["round"] > block_length(rounds) - last) & ~rematched(rounds)]
    winner = rounds["winner"]
    before = rounds.groupby(GROUP, sort=False)["winner"].shift(fill_value=0)
    counts = rounds.assign(
        wins_1=winner == 1,
        wins_2=winner == 2,
        changes=winner * before == 2,
        stays=(winner == before) & (winner > 0),
        rounds=1,
    ).groupby(GROUP)
    pairs = counts[["kind", "human_1", "human_2", "agent_1", "agent_2", "window"]].last()
    pairs = pairs.join(counts[["payoff_1", "payoff_2", "efficiency"]].mean())
    pairs = pairs.join(counts[["wins_1", "wins_2", "changes", "stays", "rounds"]].sum())
    pairs = pairs[pairs["rounds"] == pairs["window"]]

    fewer, more = (pairs[["wins_1", "wins_2"]].agg(end, axis=1) for end in ("min", "max"))
    met, changes, stays = fewer + more, pairs["changes"], pairs["stays"]
    rule = {
        "uncoordinated": met / pairs["rounds"] < COORDINATED,
        "settled": more / met >= REGULAR,
        "alternating": changes / (changes + stays) >= REGULAR,
    }
    pattern = np.select(list(rule.values()), list(rule), "other_pattern")
    person = np.select([pairs["human_1"], pairs["human_2"]], [1, 2], 0)
    return (
        pairs[["kind"]]
        .assign(
            learners=_learners(pairs),
            person_seat=pd.Series(person, pairs.index, "Int64").where(pairs["kind"] == KINDS[1]),
            payoff_1=pairs["payoff_1"],
            payoff_2=pairs["payoff_2"],
            coordination=met / pairs["rounds"],
            efficiency=pairs["efficiency"],
            fairness=fewer / more,
            pattern=pd.Categorical(pattern, PATTERNS),
            exact=(met == pairs["rounds"]) & ((changes == 0) | (stays == 0)),
        )
        .reset_index()
    )


def pair_patterns(pairs: pd.DataFrame) -> pd.DataFrame:
    """From `classify_pairs`: how many pairs of each kind show each pattern."""
    marks = pd.get_dummies(pairs["pattern"])
    marks.columns = marks.columns.astype(str)
    exact = marks[["alternating", "settled"]].mul(pairs["exact"], axis=0).add_prefix("exactly_")
    counts = marks.join(exact).assign(pairs=1).groupby([pairs["kind"], pairs["learners"]]).sum()
    counts.insert(0, "pairs", counts.pop("pairs"))
    return counts.reset_index()


def pair_outcomes(pairs: pd.DataFrame) -> pd.DataFrame:
    """From `classify_pairs`: each kind's efficiency, fairness and people's and agents' payoffs."""
    both = (pairs["payoff_1"] + pairs["payoff_2"]) / 2
    seat = pairs["person_seat"].astype(float)
    person = pairs["payoff_1"].where(seat == 1, pairs["payoff_2"]).where(seat.notna())
    kinds = pairs.assign(
        payoff_person=both.where(pairs["kind"] == "person-person", person),
        payoff_agent=both.where(pairs["kind"] == "agent-agent", 2 * both - person),
    ).groupby(["kind", "learners"])
    return kinds.agg(
        pairs=("efficiency", "size"),
        efficiency=("efficiency", "mean"),
        efficiency_se=("efficiency", "sem"),
        fairness=("fairness", "mean"),
        fairness_se=("fairness", "sem"),
        payoff_person=("payoff_person", "mean"),
        payoff_agent=("payoff_agent", "mean"),
    ).reset_index()


def coordination_by_round(decisions: pd.DataFrame) -> pd.DataFrame:
    """The share of each kind's pairs that met in each round."""
    rounds = pair_rounds(decisions)
    met = (rounds["winner"] > 0).groupby([rounds["kind"], rounds["round"]])
    return met.agg(pairs="size", coordination="mean").reset_index()


def _learners(pairs: pd.DataFrame) -> pd.Series:
    """The learners of the pairs that have agents throughout, whichever seats they hold."""
    names = pairs[["agent_1", "agent_2"]].astype(object).fillna("").to_numpy()
    joined = [" v ".join(sorted(set(row) - {""})) for row in names]
    return pd.Series(joined, pairs.index, str).where(pairs["kind"] != "interrupted", "")
