"""Myung and Romero's three hypotheses, judged by the preferred test.

Each verdict of "supported" has at most about a 5% chance where cost has no effect. Tests are
two-sided, so a hypothesis with two measures may be supported by either.
"""

from typing import NamedTuple

import pandas as pd

from agents.games import ORDER_STATISTIC
from coordlab.analysis.comparisons import compare_costs, cost_trend
from coordlab.analysis.convergence import agreement, rounds_to_converge
from coordlab.analysis.effort import EARLY_ROUNDS, late_effort, mean_payoff
from coordlab.analysis.samples import Decisions, rounds_of

LEVEL = 0.05
HYPOTHESES = (
    "1. Groups end at lower efforts as the cost rises",
    "2. Groups converge faster as the cost rises",
    "3. Payoff does not always fall as the cost rises",
)


class CostOutcomes(NamedTuple):
    """All that the hypotheses are about, with one row for each group."""

    effort: pd.DataFrame
    convergence: pd.DataFrame
    agreement: pd.DataFrame
    early_payoff: pd.DataFrame
    payoff: pd.DataFrame

    @classmethod
    def of(cls, decisions: Decisions) -> "CostOutcomes":
        decisions = rounds_of(decisions, ORDER_STATISTIC)
        return cls(
            late_effort(decisions),
            rounds_to_converge(decisions),
            agreement(decisions),
            mean_payoff(decisions, EARLY_ROUNDS),
            mean_payoff(decisions),
        )


def verdicts(decisions: Decisions) -> pd.DataFrame:
    """For each hypothesis: supported, contradicted, mixed, inconclusive or not testable."""
    return judge(CostOutcomes.of(decisions))


def judge(outcomes: CostOutcomes) -> pd.DataFrame:
    speed = {
        "The round of convergence": (outcomes.convergence, -1),
        "The share of rounds in agreement": (outcomes.agreement, 1),
    }
    payoffs = {
        f"Over the first {EARLY_ROUNDS} rounds": outcomes.early_payoff,
        "Over the block": outcomes.payoff,
    }
    found = [_steady({"Late effort": (outcomes.effort, -1)}), _steady(speed), _rises(payoffs)]
    rows = [(name, *finding) for name, finding in zip(HYPOTHESES, found, strict=True)]
    return pd.DataFrame(rows, columns=["hypothesis", "verdict", "evidence"])


def _steady(measures: dict[str, tuple[pd.DataFrame, int]]) -> tuple[str, str]:
    """Each measure should move with the cost, in the direction of its sign."""
    evidence, along, against = [], False, False
    for name, (groups, sign) in measures.items():
        trend, steps = cost_trend(groups).iloc[0], compare_costs(groups)
        if pd.isna(trend["p"]):
            continue
        clear = trend["p"] < LEVEL
        along |= clear and trend["change"] * sign > 0
        against |= clear and trend["change"] * sign < 0
        against |= bool(len(_clear_steps(steps, -sign)))
        p = "p < 0.001" if trend["p"] < 0.001 else f"p = {trend['p']:.3f}"
        evidence.append(
            f"{name} changes by {trend['change']:+.3g} for each step of cost (95% interval "
            f"{trend['low']:.3g} to {trend['high']:.3g}, {p}). It {_moves(steps)}."
        )
    if not evidence:
        return _UNTESTABLE
    verdict = [["inconclusive", "contradicted"], ["supported", "mixed"]][int(along)][int(against)]
    return verdict, " ".join(evidence)


def _rises(windows: dict[str, pd.DataFrame]) -> tuple[str, str]:
    """One clear rise supports it. Only a clear fall at every step contradicts it."""
    tests = {name: compare_costs(groups) for name, groups in windows.items()}
    if not any(steps["p"].notna().any() for steps in tests.values()):
        return _UNTESTABLE
    evidence = " ".join(
        f"{name}, payoff {_moves(steps)}.{_unclear_rises(steps)}" for name, steps in tests.items()
    )
    if any(len(_clear_steps(steps, 1)) for steps in tests.values()):
        return "supported", evidence
    always_falls = all(len(_clear_steps(steps, -1)) == len(steps) for steps in tests.values())
    return "contradicted" if always_falls else "inconclusive", evidence


def _clear_steps(steps: pd.DataFrame, sign: int) -> pd.DataFrame:
    return steps[(steps["p_holm"] < LEVEL) & (steps["change"] * sign > 0)]


def _moves(steps: pd.DataFrame) -> str:
    if steps["p"].isna().all():
        return "has too few groups for a test of neighbouring costs"
    phrases = []
    for verb, sign in (("falls", -1), ("rises", 1)):
        clear = _clear_steps(steps, sign)
        if len(clear) == len(steps) > 1:
            return f"{verb} significantly at every step"
        if len(clear):
            phrases.append(f"{verb} significantly {_spans(clear)}")
    return ", and ".join(phrases) or "shows no significant step between neighbouring costs"


def _unclear_rises(steps: pd.DataFrame) -> str:
    rises = steps[(steps["change"] > 0) & (steps["p_holm"] >= LEVEL)]
    return f" It rises {_spans(rises)}, but not significantly." if len(rises) else ""


def _spans(steps: pd.DataFrame) -> str:
    return " and ".join(f"from {step.cost:g} to {step.next_cost:g}" for step in steps.itertuples())


_UNTESTABLE = (
    "not testable",
    "A test needs two costs, each with two groups, or with two sessions if costs share none.",
)
