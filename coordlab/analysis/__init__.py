"""The papers' statistics. Each function takes the decisions table, or another's result."""

from coordlab.analysis.attendance import who_decided
from coordlab.analysis.comparisons import by_cost, compare_costs, cost_trend
from coordlab.analysis.convergence import (
    agreement,
    convergence_by_cost,
    effort_variance,
    rounds_to_converge,
    similarness,
)
from coordlab.analysis.effort import (
    effort_by_cost,
    effort_by_round,
    group_paths,
    late_effort,
    mean_payoff,
    payoff_by_cost,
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
