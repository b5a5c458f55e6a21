"""The parameters of `humanlike`. The calibration searches these ranges, from their middles."""

from dataclasses import dataclass
from typing import Any

from agents.humanlike.calibrated import DEFAULTS
from agents.learner import Learner, parameter


def _calibrated(name: str, low: float, high: float, meaning: str) -> Any:
    return parameter(DEFAULTS.get(name, (low + high) / 2), low, high, meaning)


@dataclass(frozen=True, kw_only=True)
class Parameters(Learner):
    # Reasoning.
    first_response: float = _calibrated(
        "first_response", 0, 12, "Log odds for a unit of payoff that it expects by reasoning"
    )
    their_response: float = _calibrated(
        "their_response", 0, 20, "The same, as it imagines the others"
    )
    exploring: float = _calibrated(
        "exploring", 0, 1, "Share of that response lost when many rounds are to come"
    )
    depth: float = _calibrated("depth", 0, 0.6, "Mean weight of a second step of reasoning")
    worst_case: float = _calibrated(
        "worst_case", -0.4, 0.4, "Further weight of an answer's worst payoff"
    )
    safety: float = _calibrated(
        "safety", 0, 2, "Log odds for the answer whose worst payoff is highest"
    )
    dominance: float = _calibrated(
        "dominance", 0, 3, "Log odds against an answer that is worse in every way"
    )
    team_pull: float = _calibrated("team_pull", 0, 4, "Log odds for an efficient and equal outcome")
    equilibrium_pull: float = _calibrated(
        "equilibrium_pull", 0, 2, "Log odds for the equilibrium that is best for the team"
    )
    entitlement: float = _calibrated(
        "entitlement", 0, 1.5, "Log odds for taking the first turn oneself"
    )
    lapse: float = _calibrated("lapse", 0, 0.3, "Probability of a first answer at random")
    fading: float = _calibrated("fading", 0, 0.3, "Share of its reasoning that a round displaces")
    salience: float = _calibrated("salience", 0, 8, "How much the best of many answers stands out")

    # Learning.
    later_response: float = _calibrated("later_response", 0, 8, "Log odds against a unit of regret")
    breadth: float = _calibrated(
        "breadth", 0, 1, "How fast that response grows with the number of answers"
    )
    recency: float = _calibrated("recency", 0.3, 1, "Weight of a round against the next one")
    first_weight: float = _calibrated(
        "first_weight", 0.05, 2.5, "Rounds that its reasoning counts as"
    )
    carry_over: float = _calibrated("carry_over", 0, 1, "Share of regrets kept for new partners")
    patterns: float = _calibrated("patterns", 0, 1, "Weight of rounds that came on a like occasion")

    # Inertia.
    stickiness: float = _calibrated("stickiness", 0, 2, "Log odds for its last answer")
    contentment: float = _calibrated(
        "contentment", -1, 1, "Further log odds, if that was a best reply"
    )
    habit: float = _calibrated("habit", 0, 4, "Log odds for a settled habit")
    habit_rate: float = _calibrated("habit_rate", 0, 0.5, "Weight of the last answer in a habit")
    wariness: float = _calibrated(
        "wariness", 0, 2, "Share of those three lost against a lasting rival"
    )

    # The others.
    solidarity: float = _calibrated(
        "solidarity", 0, 2, "Log odds against doing less for the team than its best reply would"
    )
    foresight: float = _calibrated(
        "foresight", 0, 36, "Log odds for the team's answer, with a long future and full goodwill"
    )
    horizon: float = _calibrated(
        "horizon", 0.2, 6, "Rounds to come that count as half a long future"
    )
    crowding: float = _calibrated(
        "crowding", 0, 1.5, "How fast the future's weight falls with group size"
    )
    goodwill: float = _calibrated("goodwill", 0, 1, "How far it first expects others to go along")
    reciprocity: float = _calibrated(
        "reciprocity", 0, 1, "Weight of the last round in that goodwill"
    )
    generalising: float = _calibrated(
        "generalising", 0, 0.6, "Weight of the last partners' first move in goodwill to new ones"
    )
    turns: float = _calibrated("turns", 0, 12, "Log odds for the gain from taking turns")
    variety: float = _calibrated("variety", 0, 2, "How much seats differ in team spirit")

    # Talk.
    credence: float = _calibrated(
        "credence", 0, 1, "Weight of the others' messages or advice in its beliefs"
    )
    honesty: float = _calibrated("honesty", 0, 3, "Log odds for doing as it said or was advised")
    bravado: float = _calibrated(
        "bravado", 0, 6, "Log odds for the team's answer in a message, against the worst for it"
    )
