"""Myung and Romero's three hypotheses, judged by the preferred test.

If cost has no effect, each hypothesis has about a 5% chance at most of being called "supported".
The tests are two-sided, which is why a hypothesis with two measures may be supported by either.
"""

from functools import cached_property

import pandas as pd

from coordlab.analysis import effort
from coordlab.analysis.measures import EARLY_ROUNDS, LATE_ROUNDS
from coordlab.analysis.samples import Decisions
from coordlab.analysis.significance import LEVEL

HYPOTHESES = (
    "1. Groups end at lower efforts as the cost rises",
    "2. Groups converge faster as the cost rises",
    "3. Payoff does not always fall as the cost rises",
)


class ByCost:
    """One outcome of each group, with its tests between costs."""

    def __init__(self, groups: pd.DataFrame) -> None:
        self.groups = groups

    @cached_property
    def steps(self) -> pd.DataFrame:
        return effort.compare_costs(self.groups)

    @cached_property
    def trend(self) -> pd.DataFrame:
        return effort.cost_trend(self.groups)


def paper_outcomes(decisions: Decisions, last: int = LATE_ROUNDS) -> dict[str, ByCost]:
    """The five outcomes that the hypotheses are about."""
    designs = effort.effort_rounds(decisions)
    return {
        "late_effort": ByCost(effort.late_effort(designs, last)),
        "convergence_round": ByCost(effort.rounds_to_converge(designs)),
        "agreement": ByCost(effort.agreement(designs)),
        "early_payoff": ByCost(effort.mean_payoff(designs, EARLY_ROUNDS)),
        "block_payoff": ByCost(effort.mean_payoff(designs)),
    }


def verdicts(decisions: Decisions) -> pd.DataFrame:
    """For each hypothesis: supported, contradicted, mixed, inconclusive or not testable."""
    return judge(paper_outcomes(decisions))


def judge(outcomes: dict[str, ByCost]) -> pd.DataFrame:
    late = {"Late effort": (outcomes["late_effort"], -1)}
    speed = {
        "The round of convergence": (outcomes["convergence_round"], -1),
        "The share of rounds in agreement": (outcomes["agreement"], 1),
    }
    payoffs = {
        f"Over the first {EARLY_ROUNDS} rounds": outcomes["early_payoff"].steps,
        "Over the block": outcomes["block_payoff"].steps,
    }
    found = [_steady(late), _steady(speed), _rises(payoffs)]
    rows = [(name, *finding) for name, finding in zip(HYPOTHESES, found, strict=True)]
    return pd.DataFrame(rows, columns=["hypothesis", "verdict", "evidence"])


def _steady(measures: dict[str, tuple[ByCost, int]]) -> tuple[str, str]:
    """The hypothesis is that each outcome rises with the cost if its sign is 1, and else falls."""
    evidence, along, against = [], False, False
    for name, (outcome, sign) in measures.items():
        trend, steps = outcome.trend.iloc[0], outcome.steps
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


def _rises(tests: dict[str, pd.DataFrame]) -> tuple[str, str]:
    """One significant rise supports hypothesis 3. A significant fall at every step refutes it."""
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
    "A test needs two costs with two groups each. If no session has both costs, it needs two "
    "sessions for each.",
)
