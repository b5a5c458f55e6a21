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
from coordlab.fitting.evidence import design_of, evidence
from coordlab.fitting.studies import same_game
from coordlab.loading.designs import load_design
from coordlab.planning.comparison import Comparison
from coordlab.planning.outcomes import Outcome
from coordlab.simulation import simulate

_RUNS = 100  # to split a published spread into that between groups and that within
_MOST_STRETCH = 2
_MYUNG_ROMERO = "min_effort"  # the preset of their laboratory design


class Known(NamedTuple):
    source: str
    groups: int
    mean: float
    sd: float  # between groups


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
    for study in evidence()["people"] if rounds == usual else ():
        if outcome.name in study["outcomes"] and alike(design_of(study["settings"]).rules):
            return Known(study["source"], study["groups"], *study["outcomes"][outcome.name])
    for cost in published.COSTS:
        table = _PRINTED.get((outcome.name, rounds))
        if table and alike(load_design(_MYUNG_ROMERO).rules._replace(cost=cost)):
            return _printed(table, cost, outcome.name)
    return None


def _printed(table: str, cost: float, name: str) -> Known:
    """The paper gives the spread of decisions. `humanlike` says how much is between groups."""
    design, place = load_design(_MYUNG_ROMERO), published.COSTS.index(cost)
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
