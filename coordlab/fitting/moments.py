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
    messages: Floats  # like the actions; empty in a game without
    by_person: Floats  # [person, round]: the actions again, counting people through runs and blocks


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


def cheap_talk(play: Play) -> Moments:
    efforts, messages = play.actions, play.messages
    return effort_by_round(play) | {
        "mean message by round": messages.mean(axis=(0, 2)),
        "lowest message by round": messages.min(axis=2).mean(axis=0),
        "efforts equal to and above one's message": np.array(
            [np.mean(efforts == messages), np.mean(efforts > messages)]
        ),
    }


def effort_by_cost(play: Play) -> Moments:
    """Myung and Romero's tables 2, 5 and 7."""
    efforts, payoffs, costs, *_ = play
    by_cost = [(efforts[costs == cost, 4:], payoffs[costs == cost]) for cost in np.unique(costs)]
    return {
        "late effort": np.array([late.mean() for late, _ in by_cost]),
        "spread of late effort": np.array([late.std() for late, _ in by_cost]),
        "payoff over 4 rounds": np.array([paid[:, :4].mean() for _, paid in by_cost]),
        "payoff over 15 rounds": np.array([paid.mean() for _, paid in by_cost]),
        "spread of payoff": np.array([paid.std() for _, paid in by_cost]),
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


def chicken(play: Play) -> Moments:
    """For 50 rounds, in which action 2 gives way."""
    yields = play.actions == 2
    both = yields.all(axis=2)
    before = (2 * yields + yields[..., ::-1])[:, :-1]
    return {
        "share of action 2 by tens of rounds": yields.reshape(len(yields), 5, -1).mean(axis=(0, 2)),
        "first move is 2": yields[:, 0].mean(),
        "both choose 2, and both 1": np.array([both.mean(), (~yields).all(axis=2).mean()]),
        "spread between pairs": both[:, 25:].mean(axis=1).std(ddof=1),
        "chooses 2 after each outcome": np.array(
            [_share(yields[:, 1:], before == outcome) for outcome in range(4)]
        ),
    }


def volunteering(*by_size: Play) -> Moments:
    people = [play.by_person for play in by_size]
    return {
        "volunteers by group size": np.array([moves.mean() for moves in people]),
        "first volunteers by group size": np.array([moves[:, 0].mean() for moves in people]),
        "spread between people": np.array([moves.mean(axis=1).std(ddof=1) for moves in people]),
        "changes of move": np.array([np.abs(np.diff(moves)).mean() for moves in people]),
    }


def _share(happened: NDArray[np.bool_], among: NDArray[np.bool_]) -> Floats:
    return (happened & among).sum() / max(among.sum(), 1)
