"""The class from which each game of formulas derives its own."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from agents.definitions import ACTION, Definition, Draw, Stage
from agents.formulas import figures, ranges, trials
from agents.formulas.failures import why_failed
from agents.formulas.names import Scope
from agents.formulas.operations import role_of
from agents.formulas.terms import MEMBER, Formula
from agents.formulas.writing import Program
from agents.games import Game, new_space
from agents.imagining import complete, imagine, imagined
from agents.kernels import TIE, Floats, Ints
from agents.payoffs import LARGEST_NUMBER, Rules, earned, gather, payoff_scale
from agents.situations import observe
from agents.stages import ACTIONS


@dataclass(frozen=True)
class Recipe:
    """The arguments of `formula_game`, in a form that can be hashed."""

    players: int
    payoff: str | tuple[tuple[str, str], ...]
    stages: tuple[Stage, ...]
    parameters: tuple[tuple[str, object], ...]
    draws: tuple[Draw, ...]
    seats: tuple[str, ...]
    neighbours: tuple[tuple[int, ...], ...] = field(hash=False)
    feedback: str | tuple[tuple[str, str], ...]


class Numbers(NamedTuple):
    """All that kernels read of a game's parameters. So a new value compiles nothing."""

    numbers: tuple[float, ...]  # each parameter or, for a list, where it starts in `lists`
    lists: Floats  # each with its length in front
    list_size: int  # the room for one set's answers in a situation
    # The lowest and highest value that was met in some trials: of each role's payoff, and then of
    # each draw. Learners take their units from these.
    usual: Floats
    advice: Ints  # its one entry is `advice_column`


class FormulaRules(Rules, Numbers):
    app, late_rounds = "formula", 10
    measures = swept = ("answers", "earnings", "efficiency", "same_action")

    recipe: Recipe
    formulas: Mapping[str, Formula]  # by key: payoff or payoff.ROLE, draws.NAME.value, and so on
    scope: Scope
    program: Program  # of the payoffs
    rebuild: Callable[[Recipe], FormulaRules]
    size: int  # of a situation

    @staticmethod
    def would_earn(game: Game, own: float, situation: Floats) -> float:
        """A case in which the formula fails counts as a bad one."""
        points = earned(game, own, situation)
        return points if abs(points) <= LARGEST_NUMBER else payoff_scale(game)[0]

    @staticmethod
    def payoff_scale(game: Game) -> tuple[float, float]:
        role = role_of(game, game.seat - 1)
        return game.payoffs.usual[role, 0], game.payoffs.usual[role, 1]

    @staticmethod
    def tie_margin(game: Game) -> float:
        worst, best = payoff_scale(game)
        return TIE * (best - worst)

    @staticmethod
    def spread_of(game: Game, column: int) -> float:
        usual = game.payoffs.usual[len(game.payoffs.usual) - game.structure.end_draw + column]
        return usual[1] - usual[0] if usual[1] > usual[0] else 1.0

    @staticmethod
    def advice_column(game: Game) -> int:
        return game.payoffs.advice[0]

    @property
    def situation_size(self) -> int:
        return self.size

    @property
    def situation_layout(self) -> object:
        actions = tuple(replace(stage.actions, labels=()) for stage in self.recipe.stages)
        return tuple(self.program.summaries), tuple(self.program.scalars), self.list_size, actions

    @property
    def symmetric(self) -> bool:
        asks_all_alike = all(
            stage.who is None and not stage.in_turn for stage in self.recipe.stages
        )
        degrees = set(map(len, self.recipe.neighbours))
        return (
            asks_all_alike
            and len(self.scope.roles) < 2
            and len(degrees) < 2
            and not self.seats_differ
        )

    @property
    def reads(self) -> frozenset[str]:
        names = {ACTION}
        for key, formula in self.formulas.items():
            if key.startswith(("payoff", "stages.")):
                names |= {str(each.value) for each in formula.scalars}
                names |= {each.column for each in formula.aggregates}
                names |= {name for name in ("round", "block") if formula.root.uses(name)}
        return frozenset(names)

    @property
    def reads_only_extremes(self) -> bool:
        summaries = self.program.summaries
        return all(each.kind in ("min", "max") and each.body == MEMBER for each in summaries)

    @property
    def roles_are_learnt_apart(self) -> bool:
        return not self.symmetric

    @property
    def parameters(self) -> Mapping[str, object]:
        return dict(self.recipe.parameters)

    def payoff_formula(self, role: str) -> Formula:
        return self.formulas.get(f"payoff.{role}") or self.formulas["payoff"]

    def against(self, game: Game, own: float, others: Floats) -> float:
        """`others` is feedback as a seat gets it, or the actions of all the others who act."""
        game = game.blanked()
        with np.errstate(all="ignore"):
            if game.results_shown and len(others) == len(game.results_shown):
                self._observe_results(game, own, others)
            else:
                self._suppose_actions(game, others)
            points = earned(game, float(own), game.space.situation)
        if math.isnan(points):
            raise ValueError(f"The payoff has no value for {own:g} against {others.tolist()}.")
        return points

    def _observe_results(self, game: Game, own: float, results: Floats) -> None:
        index = game.seat - 1
        if math.isnan(game.table[ACTIONS, index]):  # else the results hold the action played
            game.table[ACTIONS, index] = own
        for name, value in zip(game.results_shown, results, strict=True):
            game.table[game.structure.column(f"={name}"), index] = value
        observe(game._replace(step=game.structure.end), game.space.situation)

    def _suppose_actions(self, game: Game, actions: Floats) -> None:
        structure = game.structure
        acting = {
            seat for step in structure.steps if step.stage.name == ACTION for seat in step.seats
        }
        everyone = sorted(acting - {game.seat})
        answered = [seat for seat in everyone if game.value(ACTION, seat) is not None]
        seats = next(
            (
                each
                for each in (answered, everyone, sorted(game.neighbours))
                if len(each) == len(actions)
            ),
            everyone if len(actions) == 1 else None,
        )
        if seats is None:
            raise ValueError(f"`others` needs {len(everyone)} actions, and has {len(actions)}.")
        imagine(game)
        complete(game, 0.5)
        game.space.imagined[ACTIONS] = np.nan
        game.space.imagined[ACTIONS, np.array(seats, int) - 1] = actions
        gather(imagined(game), game.space.situation)

    def range_of(self, game: Game) -> tuple[float, float] | None:
        return ranges.seat_range(game)

    def security_of(self, game: Game) -> float | None:
        return ranges.security_level(game)

    def joint_range(self, game: Game) -> tuple[float, float] | None:
        return ranges.joint_range(game)

    def with_guesses(self, definition: Definition, players: int) -> Definition:
        return figures.with_guesses(definition, players)

    def try_cases(self, game: Game, rounds: int, blocks: Sequence[int]) -> None:
        trials.try_cases(game, rounds, blocks)

    def why_failed(self, game: Game, key: str) -> str:
        formula = self.payoff_formula(game.role) if key == "payoff" else self.formulas[key]
        return why_failed(formula, self.scope, game._replace(space=new_space(game.structure)))

    def _comparable(self) -> object:
        return self.recipe

    def __reduce__(self) -> tuple[object, ...]:
        """Its class exists only in a process that has built this game."""
        return self.rebuild, (self.recipe,)
