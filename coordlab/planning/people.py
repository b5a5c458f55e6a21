"""What people did in published studies, for plans of the same design."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from agents.games import Game
from agents.payoffs import payoff_range
from coordlab.analysis import published
from coordlab.analysis.measures import LATE_ROUNDS, measures_of
from coordlab.design import Design
from coordlab.fitting.studies import AVOYAN_RAMOS, MYUNG_ROMERO, VAN_HUYCK, same_game
from coordlab.loading.designs import load_design
from coordlab.planning.comparison import Comparison
from coordlab.planning.outcomes import Outcome
from coordlab.simulation import simulate

_RUNS = 100  # to split a published spread into that between groups and that within
_MOST_STRETCH = 2


class Known(NamedTuple):
    source: str
    groups: int
    mean: float
    sd: float  # between groups


_AVOYAN_RAMOS = "Avoyan and Ramos 2023 (8 groups in each treatment)"
_GOEREE_HOLT_SMITH = "Goeree, Holt and Smith 2017 (3 sessions at each group size)"

# The mean and standard deviation of groups, by outcome at its usual window. They were computed from
# the studies' data with `group_outcomes`.
_FROM_DATA: list[tuple[str, int, Design, dict[str, tuple[float, float]]]] = [
    (_AVOYAN_RAMOS, 8, AVOYAN_RAMOS.design, {
        "late_effort": (4.65, 1.119), "first_effort": (6.0, 0.436), "late_minimum": (3.55, 1.25),
        "payoff": (0.6946, 0.2213), "efficiency": (0.486, 0.183), "wasted_effort": (1.1, 0.592),
        "convergence": (9.625, 0.744), "agreement": (0.1375, 0.185),
    }),
    (_AVOYAN_RAMOS, 8, load_design(AVOYAN_RAMOS.design, messages="intent"), {
        "late_effort": (5.6625, 1.379), "first_effort": (5.5625, 0.63),
        "late_minimum": (5.025, 1.937), "payoff": (0.8836, 0.3151), "efficiency": (0.706, 0.287),
        "wasted_effort": (0.6375, 0.601), "convergence": (6.75, 3.012), "agreement": (0.4, 0.338),
        "truthfulness": (0.531, 0.272), "message": (6.31, 0.568),
    }),
    ("Van Huyck, Battalio and Beil 1990 (7 groups)", 7, VAN_HUYCK.design, {
        "late_effort": (1.797, 0.203), "first_effort": (5.234, 0.475), "late_minimum": (1.0, 0.0),
        "payoff": (0.5794, 0.0268), "efficiency": (0.414, 0.017), "wasted_effort": (0.797, 0.203),
    }),
    ("Hawkins and Goldstone 2016 (51 pairs, 30 rounds of 60)", 51, load_design("battle_of_sexes"), {
        "coordination": (0.697, 0.312), "efficiency": (0.697, 0.312), "alternation": (0.176, 0.385),
        "fairness": (0.458, 0.37), "payoff": (0.958, 0.326),
    }),
    ("Hawkins and Goldstone 2016 (51 pairs)", 51, load_design("battle_of_sexes", rounds=60), {
        "coordination": (0.801, 0.301), "efficiency": (0.801, 0.301), "alternation": (0.235, 0.428),
        "fairness": (0.469, 0.405), "payoff": (1.059, 0.342),
    }),
    ("Friedman et al. 2022 (85 pairs of 22 people)", 85, load_design("chicken"), {
        "efficiency": (0.654, 0.265), "coordination": (0.34, 0.267), "share_1": (0.431, 0.299),
        "share_2": (0.569, 0.299), "payoff": (372.1, 88.2),
    }),
    (_GOEREE_HOLT_SMITH, 3, load_design("volunteer", group_size=2), {
        "late_effort": (0.529, 0.018), "first_effort": (0.539, 0.146),
        "late_statistic": (0.813, 0.071), "payoff": (0.7297, 0.0213), "efficiency": (0.778, 0.077),
    }),
    (_GOEREE_HOLT_SMITH, 3, load_design("volunteer"), {
        "late_effort": (0.3, 0.087), "first_effort": (0.361, 0.127), "late_statistic": (0.9, 0.1),
        "payoff": (0.8211, 0.0218), "efficiency": (0.861, 0.086),
    }),
]  # fmt: skip

# Myung and Romero's tables, by our outcome and the rounds in its window.
_PRINTED = {
    ("late_effort", LATE_ROUNDS): "effort",  # as the paper heads the table
    ("late_effort", published.LATE_ROUNDS): "effort",
    ("payoff", published.ROUNDS["early_payoff"]): "early_payoff",
    ("payoff", published.ROUNDS["payoff"]): "payoff",
}


def known_figures(comparison: Comparison, outcome: Outcome) -> dict[str, Known]:
    """People's figures, for each treatment with the same game, outcome and window as a study."""
    found = {}
    for name, design, game in _treatments(comparison, outcome):
        # No study shows how people play after a change of rules, or beside agents.
        plain = not (design.rules_change or design.agent_seats or design.continuation)
        if plain and game.afresh and (known := _known(game, design, outcome)):
            found[name] = known
    return found


def widened(groups: pd.DataFrame, least: Mapping[str, float]) -> tuple[pd.DataFrame, list[str]]:
    """Spread out the groups of each treatment whose standard deviation is below `least`.

    Returns the groups, and the treatments that were changed.
    """
    if groups.empty:
        return groups, []
    outcome, changed, generator = groups["mean"].copy(), [], np.random.default_rng(1)
    for name, wanted in least.items():
        own = outcome[groups["treatment"] == name]
        if wanted > (sd := own.std()):
            # Stretching keeps the shape, but too much of it makes outliers. Noise adds the rest.
            stretch = min(wanted / sd, _MOST_STRETCH) if sd else 1
            rest = math.sqrt(max(wanted**2 - (stretch * sd) ** 2, 0))
            noise = generator.normal(0, rest, len(own))
            outcome[own.index] = own.mean() + stretch * (own - own.mean()) + noise - noise.mean()
            changed.append(name)
    return groups.assign(mean=outcome), changed


def _treatments(comparison: Comparison, outcome: Outcome) -> Iterator[tuple[str, Design, Game]]:
    for place, name in enumerate(comparison.treatments):
        design = comparison.design_of(name)
        block = outcome.block_of(design)
        if not comparison.of_treatments:
            yield name, design, block.game._replace(cost=comparison.costs[place])
        elif len(set(block.costs)) == 1:
            yield name, design, block.game


def _known(game: Game, design: Design, outcome: Outcome) -> Known | None:
    def alike(theirs: Game) -> bool:
        if not same_game(game, theirs):
            return False
        return outcome.name != "payoff" or payoff_range(game) == payoff_range(theirs)

    # A study's figure applies only if it was measured over the same rounds.
    ours = measures_of(outcome.block_of(design)).get(outcome.name)
    if outcome.is_own or not ours or outcome.measure(design).end != ours.end:
        return None
    measures = outcome.measure(design), ours
    rounds, usual = (min(each.window or game.rounds, game.rounds) for each in measures)
    for source, groups, studied, figures in _FROM_DATA:
        if outcome.name in figures and rounds == usual and alike(studied.rules):
            return Known(source, groups, *figures[outcome.name])
    for cost in published.COSTS:
        table = _PRINTED.get((outcome.name, rounds))
        if table and alike(MYUNG_ROMERO.design.rules._replace(cost=cost)):
            return _printed(table, cost, outcome.name)
    return None


def _printed(table: str, cost: float, name: str) -> Known:
    """The paper gives the spread of decisions. `humanlike` says how much is between groups."""
    design, place = MYUNG_ROMERO.design, published.COSTS.index(cost)
    outcome = Outcome.named(name, published.ROUNDS[table], None, [design])
    decisions = simulate(design, runs=_RUNS, seed=1)
    between = outcome.of_groups(decisions, design).query("cost == @cost")["mean"].std()
    rounds = outcome.scope.rounds(decisions, design)
    rows = (outcome.measure(design).within(rounds) & (rounds.cost == cost)).repeat(rounds.sizes)
    single = rounds.column("payoff" if outcome.name == "payoff" else "action")[rows].std()
    window = ", in rounds 5 to 15" if table == "effort" else ""
    return Known(
        f"Myung and Romero 2010 ({published.GROUPS} groups at each cost{window})",
        published.GROUPS,
        published.MEANS[table][place],
        published.spreads(table)[place] * between / single,
    )
