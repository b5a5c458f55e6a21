"""How far the default agent's figures for a new design can be trusted.

Each study of the corpus was forecast by a calibration that left it out. A new design is expected to
be missed by about as much as the studies that are most like it.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from agents import Learner
from coordlab.design import DEFAULT_AGENT, Block, Design
from coordlab.fitting.evidence import FIRST_MOVE, LATE_PLAY, MATCHING_MOVES, PAYOFF, evidence

COVERAGE = 0.8
_DISCOUNT = 0.5  # of a case's weight, for each feature in which it differs from the design

Case = Mapping[str, Any]  # as in evidence.json

# The kind of each outcome on which the errors were measured. `share_1` and so on are late play.
_KINDS = {
    **dict.fromkeys(("first_effort", "first_action"), FIRST_MOVE),
    **dict.fromkeys(("late_effort", "late_minimum", "late_statistic"), LATE_PLAY),
    **dict.fromkeys(("action", "late_action", "share"), LATE_PLAY),
    **dict.fromkeys(("coordination", "same_action"), MATCHING_MOVES),
    **dict.fromkeys(("payoff", "efficiency"), PAYOFF),
}
# Features that a design may have, each with the words for it.
_FEATURES = {
    "groups": "groups of more than two",
    "strangers": "groups that are drawn again every round",
    "many actions": "more than two actions",
    "one round": "a single round",
    "random end": "blocks that end at random",
    "intent": "messages from everyone",
    "leader": "messages from a leader",
    "continuous": "continuous actions",
    "not steady": "draws, stages or payoffs that change from round to round",
    "network": "a network",
    "roles": "roles in a group of more than two",
    "no feedback": "repeated play without feedback",
    "same groups": "groups that stay together for another block",
}
_SIZES = {"players": "seats in a group", "rounds": "rounds in a block", "actions": "actions"}


class AgentsError(NamedTuple):
    of_a_difference: float  # half the range for a difference of two treatments; NaN if unknown
    source: str
    outside: list[str]  # ways in which the designs are unlike those on which it was measured


def described(block: Block) -> dict[str, Any]:
    """What decides how alike two designs are: the names of its features, and its sizes."""
    game, structure = block.game, block.game.structure
    has = {
        "groups": game.players > 2,
        "strangers": game.rematched and block.design.groups > 1,
        "many actions": game.levels != 2,
        "one round": block.most_rounds == 1,
        "random end": block.most_rounds > game.rounds,
        "intent": structure.messages == "intent",
        "leader": structure.messages == "leader",
        "continuous": not game.levels,
        "not steady": not game.payoffs.is_steady,
        "network": bool(structure.definition.neighbours),
        "roles": game.players > 2 and not game.payoffs.symmetric,
        "no feedback": not structure.informs and block.most_rounds > 1,
        "same groups": not block.regroup,
    }
    features = [name for name in _FEATURES if has[name]]
    return {
        "features": features,
        "players": game.players,
        "rounds": game.rounds,
        "actions": game.levels,
    }


def agents_error(
    learner: Learner, outcome: str, designs: Sequence[Design], span: float
) -> AgentsError:
    """`span` is the distance between the outcome's lowest and highest value."""
    if learner.label != DEFAULT_AGENT:
        return AgentsError(math.nan, "", [])
    blocks = [described(block) for design in designs for block in design.each_block]
    outside = list(dict.fromkeys(note for block in blocks for note in _outside(block)))
    kind = _KINDS.get(outcome.rstrip("0123456789").removesuffix("_"))
    if kind is None or not math.isfinite(span):
        return AgentsError(math.nan, "", outside)
    cases, check = evidence()["cases"], evidence()["ranges"][kind]
    features = {name for block in blocks for name in block["features"]}
    weights = defaultdict[str, float](float)
    for case, weight in _weighted(cases, kind, features):
        weights[case["study"]] += weight
    closest = "; ".join(sorted(weights, key=lambda study: -weights[study])[:3])
    source = (
        f"The range for people's difference rests on the agents' errors for {kind} in "
        f"{len(weights)} studies. Each was forecast by a calibration that left it out. Those most "
        f"like this design count most: {closest.removesuffix('.')}. In those studies' own pairs of "
        f"treatments, such a range held people's difference {check['held']:.0%} of the time."
    )
    return AgentsError(span * half_range(cases, kind, features), source, outside)


def half_range(cases: Sequence[Case], kind: str, features: set[str]) -> float:
    """For the error of a difference between two treatments, as a share of the outcome's range."""
    alike, weights = zip(*_weighted(cases, kind, features), strict=True)
    variance = np.average([error_of(case, kind) ** 2 for case in alike], weights=weights)
    # Agents miss two treatments of one study in much the same way, so their errors partly cancel.
    pairs = [
        (weight, error_of(one, kind), error_of(other, kind))
        for weight, one, other in pairs_of_treatments(cases, kind)
    ]
    share, first, second = np.array(pairs).T
    left = share @ (first - second) ** 2 / (share @ (first**2 + second**2))
    return NormalDist().inv_cdf((1 + COVERAGE) / 2) * math.sqrt(2 * left * variance)


def error_of(case: Case, kind: str) -> float:
    people, agents = case["levels"][kind]
    return agents - people


def pairs_of_treatments(cases: Sequence[Case], kind: str) -> list[tuple[float, Case, Case]]:
    """Of repeated games in one study. Each has a weight, by which all studies count alike."""
    repeated = [case for case in cases if kind in case["levels"] and LATE_PLAY in case["levels"]]
    pairs = [pair for pair in combinations(repeated, 2) if pair[0]["study"] == pair[1]["study"]]
    counts = Counter(one["study"] for one, _ in pairs)
    return [(1 / counts[one["study"]], one, other) for one, other in pairs]


def _weighted(cases: Sequence[Case], kind: str, features: set[str]) -> list[tuple[Case, float]]:
    measured = [case for case in cases if kind in case["levels"]]
    counts = Counter(case["study"] for case in measured)
    return [
        (case, _DISCOUNT ** len(features ^ set(case["features"])) / counts[case["study"]])
        for case in measured
    ]


def _outside(block: Mapping[str, Any]) -> Iterator[str]:
    cases = evidence()["cases"]
    for name in block["features"]:
        if not any(name in case["features"] for case in cases):
            yield f"No study had {_FEATURES[name]}."
    for size, words in _SIZES.items():
        if block[size] > (most := max(case[size] for case in cases)):
            yield f"There are {block[size]} {words}; the studies had at most {most}."
