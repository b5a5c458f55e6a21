"""Pairs in the battle of the sexes (Andalman and Kemp, Figures 2 and 3), by who was in them."""

import numpy as np
import pandas as pd

from coordlab.analysis import efficiency, series
from coordlab.analysis.measures import LAST_ROUNDS
from coordlab.analysis.moves import Mask
from coordlab.analysis.rounds import Rounds
from coordlab.analysis.samples import Decisions, in_order, rounds_of
from coordlab.play.columns import HUMAN

KINDS = ("person-person", "person-agent", "agent-agent", "interrupted")
_SEATS = (1, 2)


def pair_rounds(decisions: Decisions) -> pd.DataFrame:
    """One row for each pair and round. `winner` is the seat at whose favourite they met, or 0."""
    tables = []
    for rounds in _rounds(decisions):
        own: dict[str, object] = {}
        for seat in _SEATS:
            own |= {f"{name}_{seat}": rounds.seat(seat, name) for name in ("action", "payoff")}
            own[f"human_{seat}"] = _is_person(rounds, seat)
            own[f"agent_{seat}"] = rounds.cells("agent", seat=seat)
        table = rounds.places(
            group=rounds.group,
            round=rounds.round,
            design=rounds.cells("design"),
            **own,
            kind=_kinds(rounds),
            winner=series.winner(rounds),
            efficiency=efficiency.of_groups(rounds).mean,
        )
        tables.append(table)
    return in_order(tables, "round")


def classify_pairs(decisions: Decisions, last: int = LAST_ROUNDS) -> pd.DataFrame:
    """Each pair's mean payoffs, pattern, efficiency and fairness over its block's last rounds.

    Pairs that did not play all of those rounds together are left out.
    """
    return in_order([_classed(each, last) for each in _rounds(decisions)])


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


def coordination_by_round(decisions: Decisions) -> pd.DataFrame:
    """The share of each kind's pairs that met in each round."""
    rounds = pair_rounds(decisions)
    met = (rounds["winner"] > 0).groupby([rounds["kind"], rounds["round"]])
    return met.agg(pairs="size", coordination="mean").reset_index()


def _rounds(decisions: Decisions) -> list[Rounds]:
    return rounds_of(decisions, "meeting", "battle_of_sexes", everyone=True)


def _classed(rounds: Rounds, last: int) -> pd.DataFrame:
    window, ends = rounds.last(last), rounds.largest_by_group(np.arange(len(rounds)))
    pairs, kind = series.pattern_of_pairs(rounds, window), _kinds(rounds)[ends]
    means = {f"payoff_{seat}": series.mean_of("payoff", (seat,))(rounds) for seat in _SEATS}
    means |= {
        "coordination": series.coordination(rounds),
        "efficiency": efficiency.of_groups(rounds),
    }
    names = (pd.Series(rounds.cells("agent", ends, seat), dtype=object) for seat in _SEATS)
    both = zip(*(name.fillna("") for name in names), strict=True)
    learners = pd.Series([" v ".join(sorted(set(two) - {""})) for two in both], dtype=str)
    person = pd.Series(2 - _is_person(rounds, 1)[ends], dtype="Int64")
    table = rounds.places(
        ends,
        kind=kind,
        learners=learners.where(kind != "interrupted", ""),
        person_seat=person.where(kind == "person-agent"),
        **{name: rounds.by_group(values, window).mean for name, values in means.items()},
        **{name: pairs[name] for name in ("fairness", "pattern", "exact")},
    )
    return table[pairs["whole"]]


def _kinds(rounds: Rounds) -> pd.Categorical:
    pair = np.arange(len(rounds)) if rounds.redrawn else rounds.lasting
    moves = [np.bincount(pair, _is_person(rounds, seat)) for seat in _SEATS]
    by_people = np.array(moves) / np.bincount(pair)
    mixed = (by_people % 1 > 0).any(axis=0)
    for seat in _SEATS:  # a second learner in a seat moved for a model that failed to answer
        learner = rounds.cells("agent", seat=seat).factorize()[0]
        if not rounds.redrawn:
            mixed |= np.bincount(pair, learner != learner[rounds.first_entries][pair]) > 0
    kind = np.where(mixed, KINDS.index("interrupted"), 2 - by_people.sum(axis=0))
    return pd.Categorical.from_codes(kind.astype(int)[pair], pd.Index(KINDS, dtype=object))


def _is_person(rounds: Rounds, seat: int) -> Mask:
    return np.asarray(rounds.cells("source", seat=seat) == HUMAN, bool)
