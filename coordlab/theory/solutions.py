"""A game's equilibria, with the principles that select each of them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from math import factorial, prod

import numpy as np

from agents.games import Game
from agents.kernels import Floats, Ints
from coordlab.theory import pure
from coordlab.theory.bimatrix import extreme_equilibria
from coordlab.theory.mixed import mixed_equilibria
from coordlab.theory.risk import risks
from coordlab.theory.strategic_form import NoTheoryError, StrategicForm

MOST_EQUILIBRIA = 1000

Strategy = tuple[float, ...]  # the probability of each of a player's actions


@dataclass(eq=False)
class Equilibrium:
    """It stands for all that differ only in which of a side's seats has which strategy."""

    sides: list[list[Strategy]]  # each side's strategies
    payoffs: Floats  # by player
    is_strict: bool = False
    potential: float = np.nan
    basin: float = np.nan

    @property
    def strategies(self) -> list[Strategy]:
        """By player."""
        return [strategy for side in self.sides for strategy in side]

    @property
    def is_pure(self) -> bool:
        return all(max(strategy) == 1 for strategy in self.strategies)

    @property
    def orders(self) -> int:
        """The number of equilibria that it stands for."""
        return prod(
            factorial(len(side)) // prod(map(factorial, Counter(side).values()))
            for side in self.sides
        )

    def in_each_order(self) -> Iterator[list[Strategy]]:
        return _orders([Counter(side) for side in self.sides])


@dataclass
class Solution:
    form: StrategicForm
    has_all_pure: bool
    equilibria: list[Equilibrium] = field(default_factory=list)  # the pure ones come first
    gaps: list[str] = field(default_factory=list)  # sentences on the equilibria that may be missing
    payoff_dominant: Equilibrium | None = None
    risk_dominant: Equilibrium | None = None
    potential_maxima: list[Equilibrium] = field(default_factory=list)


def solve(game: Game) -> Solution:
    """For one round, without its messages and beliefs. Raises `NoTheoryError`."""
    block = game.block if "block" in game.payoffs.reads else 1
    plain = Game.of(game.structure.definition, game.players, block=block)
    return _solved(plain._replace(cost=game.cost))


@lru_cache(maxsize=64)
def _solved(game: Game) -> Solution:
    form = StrategicForm(game)
    profiles, has_all_pure = pure.pure_equilibria(form)
    solution = Solution(form, has_all_pure)
    _check_count(len(profiles))
    if not has_all_pure:
        solution.gaps.append(
            "The group is too large to try every profile, so pure equilibria in which like seats "
            "take different actions may be missing."
        )
    _add_pure(solution, profiles)
    if has_all_pure and pure.has_potential(form):
        values = pure.potentials(form, profiles)
        for equilibrium, value in zip(solution.equilibria, values, strict=True):
            equilibrium.potential = value
            if value >= values.max() - form.tie * form.players:
                solution.potential_maxima.append(equilibrium)
    mixed = _mixed_of_two(solution) if form.players == 2 else _mixed_of_many(solution)
    solution.equilibria += sorted(mixed, key=_simplest_first)
    solution.payoff_dominant = _payoff_dominant(solution)
    return solution


def _add_pure(solution: Solution, profiles: Ints) -> None:
    form = solution.form
    strict = pure.are_strict(form, profiles)
    identities = [np.eye(form.sides[side].levels) for side in form.side_of]
    for profile, payoffs, is_strict in zip(
        profiles, pure.payoffs_at(form, profiles), strict, strict=True
    ):
        strategies = [eye[action] for eye, action in zip(identities, profile, strict=True)]
        solution.equilibria.append(Equilibrium(_by_side(form, strategies), payoffs, is_strict))
    rivals = [each for each in solution.equilibria if each.is_strict]
    if all(each.orders == 1 for each in rivals) and (
        found := risks(form, profiles[strict][:, form.leaders])
    ):
        for equilibrium, basin in zip(rivals, found.basins, strict=True):
            equilibrium.basin = round(basin, 7)
        solution.risk_dominant = None if found.dominant is None else rivals[found.dominant]


def _mixed_of_two(solution: Solution) -> Iterator[Equilibrium]:
    form = solution.form
    first, second = form.tables[0], form.tables[-1]
    found = extreme_equilibria(first, second)
    _check_count(len(found.equilibria))
    if found.widest < min(first.shape):
        solution.gaps.append(f"Mixes of more than {found.widest} actions were not tried.")
    if found.has_continuum:
        solution.gaps.append(
            "Ties give the game infinitely many equilibria. Only the extreme ones are listed, and "
            "the others lie between them."
        )
    for one, other in found.equilibria:
        # Between like seats each equilibrium is found in both orders, and one stands for both.
        is_repeat = len(form.sides) == 1 and one.round(7).tolist() < other.round(7).tolist()
        if not is_repeat and min(one.max(), other.max()) < 1:
            payoffs = np.array([other @ first @ one, one @ second @ other])
            yield Equilibrium(_by_side(form, [one, other]), payoffs)


def _mixed_of_many(solution: Solution) -> Iterator[Equilibrium]:
    form = solution.form
    solution.gaps.append(
        "Mixed equilibria may be missing: they were sought numerically, and only where like seats "
        "mix alike."
    )
    for mix in mixed_equilibria(form):
        payoffs = np.array([each.sum() for each in form.by_player(mix * form.expected(mix))])
        yield Equilibrium(_by_side(form, form.by_player(mix)), payoffs)


def _payoff_dominant(solution: Solution) -> Equilibrium | None:
    """The one that pays every seat more than each of the others does, in any order of seats."""
    form, equilibria = solution.form, solution.equilibria
    if len(equilibria) < 2:
        return None
    best = max(equilibria, key=lambda each: each.payoffs.sum())
    others = np.array([each.payoffs for each in equilibria if each is not best])
    wins = all(best.payoffs[p].min() > others[:, p].max() + form.tie for p in form.in_profile)
    return best if wins and best.orders == 1 else None


def _by_side(form: StrategicForm, strategies: list[Floats]) -> list[list[Strategy]]:
    rounded = [tuple(strategy.round(10).tolist()) for strategy in strategies]
    return [rounded[players] for players in form.in_profile]


def _simplest_first(equilibrium: Equilibrium) -> tuple[int, list[int], list[Strategy]]:
    used = np.flatnonzero(np.concatenate(equilibrium.strategies)).tolist()
    return len(used), used, equilibrium.strategies


def _orders(sides: list[Counter[Strategy]]) -> Iterator[list[Strategy]]:
    """Each way to deal every side's strategies to its seats."""
    if not sides:
        yield []
        return
    for strategy in sides[0]:
        rest = [each for each in (sides[0] - Counter([strategy]), *sides[1:]) if each]
        yield from ([strategy, *later] for later in _orders(rest))


def _check_count(equilibria: int) -> None:
    if equilibria > MOST_EQUILIBRIA:
        raise NoTheoryError(f"the game has more than {MOST_EQUILIBRIA:,} equilibria")
