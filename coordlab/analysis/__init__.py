"""Measures and statistical tests. Each function takes the decisions table or another's result.

This folder draws nothing and writes no file. It may import agents, design, loading and play.
"""

from coordlab.analysis.attendance import who_decided
from coordlab.analysis.effort import (
    agreement,
    by_cost,
    compare_costs,
    convergence_by_cost,
    cost_trend,
    effort_by_cost,
    effort_by_round,
    effort_variance,
    group_paths,
    late_effort,
    mean_payoff,
    payoff_by_cost,
    rounds_to_converge,
    similarness,
)
from coordlab.analysis.hypotheses import verdicts
from coordlab.analysis.pairs import (
    classify_pairs,
    coordination_by_round,
    pair_outcomes,
    pair_patterns,
    pair_rounds,
)
from coordlab.analysis.samples import without_agents
from coordlab.analysis.significance import cost_effect

__all__ = [
    "agreement",
    "by_cost",
    "classify_pairs",
    "compare_costs",
    "convergence_by_cost",
    "coordination_by_round",
    "cost_effect",
    "cost_trend",
    "effort_by_cost",
    "effort_by_round",
    "effort_variance",
    "group_paths",
    "late_effort",
    "mean_payoff",
    "pair_outcomes",
    "pair_patterns",
    "pair_rounds",
    "payoff_by_cost",
    "rounds_to_converge",
    "similarness",
    "verdicts",
    "who_decided",
    "without_agents",
]
