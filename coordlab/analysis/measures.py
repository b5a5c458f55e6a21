"""The named outcomes of a group or pair. The report, plans, sweeps and fits all use these."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from agents.games import BATTLE, INTENT, LEADER, MATRIX, MINIMUM, ORDER_STATISTIC, Game
from agents.registry import nearest
from coordlab.analysis import series
from coordlab.analysis.rounds import Mask, Rounds, Values, measured_blocks, pooled
from coordlab.analysis.samples import designs_in
from coordlab.analysis.units import combined, unit_of_rows
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.play.columns import HUMAN

LATE_ROUNDS = 5  # as Myung and Romero
LAST_ROUNDS = 15  # as Andalman and Kemp
_LATE_IN_A_MATRIX = 10

FIRST, LAST, ALL = "first", "last", "all"

EXCLUSIONS = (
    "Moves that an agent made, in its own seat or for an absent person, enter no outcome. An "
    "outcome that a group makes together, such as its minimum, efficiency or coordination, leaves "
    "out every group in which an agent ever moved, unless every person plays with agents."
)


class Measure(NamedTuple):
    """The mean of `series` over a window of rounds, unless `of_groups` says otherwise."""

    label: str
    series_label: str
    series: Callable[[Rounds], Values] | None
    end: str = ALL  # which end of the block the window lies at; ALL takes no window
    window: int | None = None  # by default; None is the whole block
    of_groups: Callable[[Rounds, Mask], Values] | None = None

    def rounds(self, most: int, window: int | None = None) -> int | None:
        """How many of a block's `most` rounds the window holds, or None for the whole block."""
        count = self._width(window)
        return None if count is None else min(count, most)

    def _width(self, window: int | None) -> int | None:
        return None if self.end == ALL else window or self.window

    def meaning(self, design: Design, window: int | None = None, block: int | None = None) -> str:
        measured = measured_blocks(design, block)
        count = self.rounds(measured[0].most_rounds, window)
        text = self.series_label
        if count:
            text += f" in the {end_rounds(self.end, count)}"
        if len(measured) < len(design.each_block):
            text += f" {'of' if count else 'in'} block {measured[0].number}"
        return text

    def within(self, rounds: Rounds, window: int | None = None) -> Mask:
        if count := self._width(window):
            return rounds.first(count) if self.end == FIRST else rounds.last(count)
        return np.ones(len(rounds), bool)

    def by_group(self, rounds: Rounds, window: int | None = None) -> Values:
        within = self.within(rounds, window)
        if self.of_groups or not self.series:
            return self.of_groups(rounds, within)  # type: ignore[misc]
        return rounds.by_group(self.series(rounds), within)


PAYOFF = Measure("Payoff", "mean payoff", series.payoff, FIRST)


def _efficiency(window: int) -> Measure:
    return Measure("Efficiency", "efficiency", series.efficiency, LAST, window)


def _of_order_statistics(game: Game) -> Iterator[tuple[str, Measure]]:
    def late(label: str, series_label: str, values: Callable[[Rounds], Values]) -> Measure:
        return Measure(label, series_label, values, LAST, LATE_ROUNDS)

    yield "late_effort", late("Late effort", "mean effort", series.action)
    yield "first_effort", Measure("First-round effort", "mean effort", series.action, FIRST, 1)
    yield "late_minimum", late("Late minimum", "group minimum", series.minimum)
    if game.statistic != MINIMUM:
        name = game.statistic_name
        yield "late_statistic", late(f"Late {name}", f"group {name}", series.statistic)
    yield "payoff", PAYOFF
    yield "efficiency", _efficiency(LATE_ROUNDS)
    if game.statistic == MINIMUM:
        yield (
            "wasted_effort",
            late("Wasted effort", "effort above the minimum", series.wasted_effort),
        )
    converges = "round of convergence"
    yield "convergence", Measure("Convergence", converges, None, of_groups=series.convergence)
    agrees = "share of rounds in which all, or all but one, choose alike"
    yield "agreement", Measure("Agreement", agrees, series.agreement)


def _of_battles(game: Game) -> Iterator[tuple[str, Measure]]:
    late: Any = partial(Measure, end=LAST, window=LAST_ROUNDS)
    yield "coordination", late("Coordination", "rate of coordination", series.coordination)
    yield "efficiency", _efficiency(LAST_ROUNDS)
    alternates = "share of pairs who alternate"
    yield "alternation", late("Alternation", alternates, None, of_groups=series.alternation)
    yield "fairness", late("Fairness", "fairness", None, of_groups=series.fairness)
    yield "payoff", PAYOFF


def _of_matrices(game: Game) -> Iterator[tuple[str, Measure]]:
    late: Any = partial(Measure, end=LAST, window=_LATE_IN_A_MATRIX)
    yield "efficiency", _efficiency(_LATE_IN_A_MATRIX)
    if series.pure_equilibria(game):
        yield "coordination", late("Coordination", "share of pure equilibria", series.equilibrium)
    for action in game.actions:
        share = partial(series.share_of, action)
        yield (
            f"share_{action}",
            late(f"Share of action {action}", f"share of action {action}", share),
        )
    yield "payoff", PAYOFF


def _of_stages(game: Game) -> Iterator[tuple[str, Measure]]:
    if game.messages in (INTENT, LEADER):
        kept = "share of messages that were kept to"
        yield "truthfulness", Measure("Truthful messages", kept, series.truthfulness, LAST)
        if game.form == ORDER_STATISTIC:
            yield "message", Measure("Message", "mean message", series.message, LAST)
    if game.belief_prize:
        right = "share of beliefs that were right"
        yield "belief_accuracy", Measure("Right beliefs", right, series.belief_accuracy, LAST)


_BY_FORM = {ORDER_STATISTIC: _of_order_statistics, BATTLE: _of_battles, MATRIX: _of_matrices}


def measures_for(design: Design, block: int | None = None) -> dict[str, Measure]:
    """Those of the measured block, the main one first. A kind of game may name its own choice."""
    game = measured_blocks(design, block)[0].game
    usual = dict(_BY_FORM[game.form](game))
    if unknown := set(design.measures) - set(usual):
        raise InputError(
            f"{design.game} has no measure {min(unknown)}. {nearest(min(unknown), usual)}"
        )
    return {name: usual[name] for name in design.measures or usual} | dict(_of_stages(game))


def group_outcomes(
    decisions: pd.DataFrame,
    name: str,
    window: int | None = None,
    block: int | None = None,
    with_agents: bool | None = None,
) -> pd.DataFrame:
    """A row for each group, with its outcome in `mean` and the observations behind that in `n`.

    Redrawn groups do not last, so all of a unit who played at one cost in a block are group 0.
    """
    tables = []
    for rounds, measure, units in _by_design(decisions, name, block, with_agents):
        table = of_groups(rounds, measure, window)
        tables.append(table.assign(unit=units[rounds.rows_of(table["entry"])]))
    return _joined(tables, decisions, ["session", "block", "group", "cost", "unit", "mean", "n"])


def of_groups(rounds: Rounds, measure: Measure, window: int | None = None) -> pd.DataFrame:
    """The groups that have a value. `entry` is each one's first in `rounds`."""
    mean, weight = measure.by_group(rounds, window)
    entries = rounds.first_entries[weight > 0]
    return rounds.labels(entries, "treatment", "session", "block").assign(
        entry=entries,
        group=0 if rounds.redrawn else rounds.group[entries],
        cost=rounds.cost[entries],
        mean=mean[weight > 0],
        n=weight[weight > 0].astype(int),
    )


def by_round(
    decisions: pd.DataFrame, name: str, block: int | None = None, with_agents: bool | None = None
) -> pd.DataFrame:
    """The `mean` of a measure's series, over `n` observations, at each block, cost and round."""
    tables = [
        course(rounds, measure.series(rounds))
        for rounds, measure, _ in _by_design(decisions, name, block, with_agents)
        if measure.series
    ]
    table = _joined(tables, decisions, ["block", "cost", "round", "mean", "n"])
    keys = list(table.columns[:-2])
    sums = table.assign(mean=table["mean"] * table["n"]).groupby(keys, observed=True).sum()
    return sums.assign(mean=sums["mean"] / sums["n"]).reset_index()


def course(rounds: Rounds, values: Values) -> pd.DataFrame:
    """One treatment's part of `by_round`."""
    key = combined(rounds.block, pd.factorize(rounds.cost)[0], rounds.round)
    _, entries, codes = np.unique(key, return_index=True, return_inverse=True)
    mean, weight = pooled(values, codes)
    table = rounds.labels(entries, "treatment", "block").assign(
        cost=rounds.cost[entries], round=rounds.round[entries], mean=mean, n=weight.astype(int)
    )
    return table[weight > 0]


def _by_design(
    decisions: pd.DataFrame, name: str, block: int | None, with_agents: bool | None
) -> Iterator[tuple[Rounds, Measure, Any]]:
    """For each treatment and design that has the measure: its rounds, and its rows' units."""
    designs, units = list(designs_in(decisions)), unit_of_rows(decisions)
    # Where any person played, a session of agents alone has no outcome.
    human = (decisions["source"] == HUMAN).to_numpy(bool)
    for design, own in designs:
        measure = measures_for(design, block).get(name)
        if measure and (human[own].any() or not human.any()):
            rounds = Rounds(decisions[own], design, block, with_agents)
            if len(rounds):
                yield rounds, measure, units[own]


def _joined(tables: list[pd.DataFrame], decisions: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    names = ["treatment", *names] if "treatment" in decisions else names
    return pd.concat(tables, ignore_index=True)[names] if tables else pd.DataFrame(columns=names)


def end_rounds(end: str, count: int) -> str:
    """The first or last rounds of a block, in words."""
    return f"{end} {count} rounds" if count > 1 else f"{end} round"
