"""Pure equilibria, and the game's potential at each."""

from itertools import combinations
from math import prod

import numpy as np

from agents.kernels import Floats, Ints
from coordlab.theory.lineups import Lineups
from coordlab.theory.strategic_form import StrategicForm, every_profile

MOST_PROFILES = 120_000  # enough for 17 interchangeable seats with 7 actions


def pure_equilibria(form: StrategicForm) -> tuple[Ints, bool]:
    """The profiles, with each side's actions in rising order, and whether these are all.

    Where there are too many profiles to try, only those are tried in which each side acts as one.
    """
    lineups = [Lineups(len(side.seats), side.levels) for side in form.sides]
    if complete := prod(each.count for each in lineups) <= MOST_PROFILES:
        profiles = every_profile(lineups)
    else:
        profiles = every_profile([Lineups(1, side.levels) for side in form.sides])[:, form.side_of]
    for player in reversed(range(form.players)):
        payoffs = form.payoffs(player, profiles)
        earned = payoffs[np.arange(len(profiles)), profiles[:, player]]
        profiles = profiles[earned >= payoffs.max(axis=1) - form.tie]
    return profiles, complete


def payoffs_at(form: StrategicForm, profiles: Ints) -> Floats:
    """At [profile, player]."""
    rows = np.arange(len(profiles))
    earned = [form.payoffs(n, profiles)[rows, profiles[:, n]] for n in range(form.players)]
    return np.column_stack(earned)


def are_strict(form: StrategicForm, equilibria: Ints) -> Ints:
    """For each, whether every player would lose by any other action."""
    earned = payoffs_at(form, equilibria)
    as_good = [
        (form.payoffs(player, equilibria) >= earned[:, [player]] - form.tie).sum(axis=1)
        for player in range(form.players)
    ]
    return np.max(as_good, axis=0) == 1


def has_potential(form: StrategicForm) -> bool:
    """Monderer and Shapley's (1996) test for an exact potential.

    Whatever the rest do, a change by one player must alter what a second gains from a change by
    just as much as the second's change alters what the first gains.
    """
    pairs = [*combinations(form.leaders, 2)]
    pairs += [
        (each.start, each.start + 1) for each in form.in_profile if each.stop > each.start + 1
    ]
    for first, second in pairs:
        rest = every_profile(form.lineups_without(first, second))
        profiles = np.insert(rest, [first, second - 1], 0, axis=1)
        gap = _by_action_of(form, first, second, profiles)
        gap = gap - _by_action_of(form, second, first, profiles).swapaxes(0, 2)
        if abs(np.diff(np.diff(gap, axis=0), axis=2)).max(initial=0) > form.tie:
            return False
    return True


def potentials(form: StrategicForm, profiles: Ints) -> Floats:
    """The sum of the players' gains as they move in turn from their first actions to a profile."""
    total, rows, so_far = np.zeros(len(profiles)), np.arange(len(profiles)), 0 * profiles
    for player in range(form.players):
        payoffs = form.payoffs(player, so_far)
        total += payoffs[rows, profiles[:, player]] - payoffs[:, 0]
        so_far[:, player] = profiles[:, player]
    return total


def _by_action_of(form: StrategicForm, player: int, other: int, profiles: Ints) -> Floats:
    """The player's payoffs, at [the other's action, profile, own action]."""
    levels = form.sides[form.side_of[other]].levels
    varied = np.tile(profiles, (levels, 1, 1))
    varied[:, :, other] = np.arange(levels)[:, None]
    return form.payoffs(player, varied)
