"""The moments that calibration matches. They work on arrays, since a search needs thousands."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.kernels import Floats

Moments = dict[str, Floats]


class Play(NamedTuple):
    actions: Floats  # [group, round, seat], counting groups through runs and blocks
    payoffs: Floats  # likewise
    costs: Floats  # [group]


def effort_by_round(play: Play) -> Moments:
    """For a study of ten rounds. Seats may be padded with NaN where groups differ in size."""
    efforts = play.actions
    minimum = np.nanmin(efforts, axis=2, keepdims=True)
    later, seats = efforts[:, 1:], np.isfinite(efforts[:, 1:]).sum()
    return {
        "mean effort by round": np.nanmean(efforts, axis=(0, 2)),
        "first effort": np.nanmean(efforts[:, 0]),
        "minimum by round": minimum.mean(axis=(0, 2)),
        "spread between groups": np.nanmean(efforts[:, 5:], axis=(1, 2)).std(ddof=1),
        "spread of first efforts": np.nanstd(efforts[:, 0]),
        "share at the top effort": (later == 7).sum() / seats,
        "share at the last minimum": (later == minimum[:, :-1]).sum() / seats,
        "share below the last minimum": (later < minimum[:, :-1]).sum() / seats,
    } | _effort_changes(efforts)


def _effort_changes(efforts: Floats) -> Moments:
    """How often a seat moves down and up, after being the minimum and after being above it."""
    change = np.diff(efforts, axis=1)
    lowest = (efforts == efforts.min(axis=2, keepdims=True))[:, :-1]
    return {
        f"moves down and up from {where}": np.array(
            [_share(change < 0, among), _share(change > 0, among)]
        )
        for where, among in {"the minimum": lowest, "above it": ~lowest}.items()
    }


def effort_by_cost(play: Play) -> Moments:
    """Myung and Romero's tables 2, 5 and 7."""
    efforts, payoffs, costs = play
    parts = [(efforts[costs == cost, 4:], payoffs[costs == cost]) for cost in np.unique(costs)]
    return {
        "late effort": np.array([late.mean() for late, _ in parts]),
        "spread of late effort": np.array([late.std() for late, _ in parts]),
        "payoff over 4 rounds": np.array([paid[:, :4].mean() for _, paid in parts]),
        "payoff over 15 rounds": np.array([paid.mean() for _, paid in parts]),
        "spread of payoff": np.array([paid.std() for _, paid in parts]),
    }


def battle(play: Play) -> Moments:
    """For 60 rounds of the discrete game, in which seat 1 prefers 2."""
    insists = play.actions == np.array([2, 1])
    partner = insists[..., ::-1]
    met = insists[..., 0] != insists[..., 1]
    twice = met[:, 1:] & met[:, :-1]
    turns = twice & (insists[:, 1:, 0] != insists[:, :-1, 0])
    wins = (insists & ~partner)[:, 30:].sum(axis=1)
    before = (2 * insists + partner)[:, :-1]
    pressed = np.logical_and.reduce([partner[:, lag : lag - 5] for lag in range(5)])
    return {
        "coordination by tens of rounds": met.reshape(len(met), -1, 10).mean(axis=(0, 2)),
        "alternation and same-winner shares": np.array(
            [turns[:, 15:29].mean(), (twice & ~turns)[:, 15:29].mean()]
        ),
        "first move is one's favourite": insists[:, 0].mean(),
        "spread of coordination between pairs": met[:, 30:].mean(axis=1).std(ddof=1),
        "spread of alternation between pairs": turns[:, 30:].mean(axis=1).std(ddof=1),
        "one seat's lead in wins": np.abs(wins[:, 0] - wins[:, 1]).mean() / 30,
        "insists after each outcome": np.array(
            [_share(insists[:, 1:], before == outcome) for outcome in range(4)]
        ),
        "gives way after five demands": _share(~insists[:, 5:], pressed),
    }


def _share(happened: NDArray[np.bool_], among: NDArray[np.bool_]) -> Floats:
    return (happened & among).sum() / max(among.sum(), 1)
