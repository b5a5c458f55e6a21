"""The numbers of a round on which a seat's payoff depends: draws, answers and figures of them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from agents.formulas.chances import chances_of, range_of
from agents.formulas.figures import Figure, figures_of, payoff_given, scalars_of

from agents import Game
from agents.definitions import ACTION, Actions, Draw, Stage
from agents.formulas.terms import MEMBER
from agents.games import BEFORE_THE_ROUND
from agents.payoffs import PAYOFF_DECIMALS
from coordlab.design import Block
from coordlab.texts.game_texts import before_the_round

ROUND, ONE_ANSWER = "round", "answer"

# None stands for an answer that was not asked for, or for the figure of a set that is empty.
Value = float | None


@dataclass(frozen=True, eq=False)
class Quantity:
    column: str  # a stage's or a draw's name, or ROUND
    values: tuple[float, ...]  # empty if they cannot be listed
    lowest: float
    highest: float
    figure: Figure | None = None  # if it is about other seats
    seats: tuple[int, ...] = ()  # whose answers it is about

    @property
    def is_own_action(self) -> bool:
        return self.column == ACTION and not self.figure

    @property
    def sums_up(self) -> bool:
        """Whether it stands for a set, and not for a single answer or draw."""
        figure = self.figure
        if figure is None or figure.function == ONE_ANSWER:
            return False
        is_of_one = len(figure.seats) == 1 and not (figure.with_own or figure.term)
        return not is_of_one or figure.function in ("sum", "count")


@dataclass(frozen=True, eq=False)
class Payoff:
    """One seat's payoff in a block, as the rules give it to anyone. Build it with `payoff_of`."""

    game: Game  # with no draw and no answer
    rounds: range  # that the block may have
    of_one_round: bool  # whether it goes by who is asked in the game's round, and not in any
    quantities: tuple[Quantity, ...]

    def points(self, values: Mapping[Quantity, Value]) -> float | None:
        """None where the formula has no value."""
        own, figures, scalars, game = math.nan, {}, {}, self.game.blanked()
        for quantity in self.quantities:
            value = values[quantity]
            if figure := quantity.figure:
                figures[figure] = figure.of(()) if value is None else value
            elif quantity.column == ROUND:
                game = game._replace(round=int(value or 1))
            elif quantity.is_own_action:
                own = math.nan if value is None else value
            else:
                scalars[quantity.column] = math.nan if value is None else value
        points = payoff_given(game, own, figures, scalars)
        return round(points, PAYOFF_DECIMALS) if math.isfinite(points) else None


def payoff_of(block: Block, seat: int, round: int | None = None) -> Payoff:
    """For one round, or else for all. They differ only if the round decides who is asked."""
    game = before_the_round(block.game, seat)
    conditions = (f for key, f in game.payoffs.formulas.items() if key.endswith(".when"))
    if round and any(formula.root.uses(ROUND) for formula in conditions):
        return _payoff_of(game._replace(round=round), block.most_rounds, True)
    return _payoff_of(game, block.most_rounds, False)


@lru_cache(1024)
def _payoff_of(game: Game, most_rounds: int, of_one_round: bool) -> Payoff:
    game, rounds = game.blanked(), range(1, most_rounds + 1)
    found = [own_quantity(game, name, rounds) for name in scalars_of(game)]
    if game.payoffs.payoff_formula(game.role).root.uses(ROUND):
        found.append(Quantity(ROUND, tuple(rounds), 1, most_rounds))
    if stage_for(game, ACTION, game.seat):
        found.append(own_quantity(game, ACTION, rounds))
    for figure in figures_of(game, by_round=of_one_round):
        ends = figure.lowest, figure.highest
        found.append(Quantity(figure.column, figure.values, *ends, figure, figure.seats))
    order = [ROUND, *(each.name for each in (*game.structure.draws, *game.structure.stages))]
    found.sort(key=lambda quantity: order.index(quantity.column))
    return Payoff(game, rounds, of_one_round, tuple(found))


def guessed(payoff: Payoff) -> Quantity | None:
    """What the seat's guess is scored against, if it is asked for one."""
    game, scored = payoff.game, payoff.game.payoffs.program.figure
    of_actions = (q for q in payoff.quantities if q.figure and q.column == ACTION)
    quantity = next(of_actions, None)
    if not (game.beliefs and quantity and quantity.figure and stage_for(game, ACTION, game.seat)):
        return None
    if not quantity.sums_up and scored.body == MEMBER:
        return quantity
    figure = replace(quantity.figure, function=scored.function, body=scored.body, with_own=False)
    return replace(quantity, figure=figure)


def own_quantity(game: Game, name: str, rounds: range) -> Quantity:
    """A draw, or one of the seat's own answers."""
    if not draw_named(game, name):
        return answer_quantity(game, name, game.seat)
    # A value that is hidden in one round must not show by being the only one on offer.
    games = [game._replace(round=round) for round in (rounds if draws_vary(game) else rounds[:1])]
    chances = [chances_of(each, name) for each in games]
    if None not in chances:
        values = tuple(sorted({value for each in chances for value in each or ()}))
        return Quantity(name, values, values[0], values[-1])
    ends = [end for each in games for end in range_of(each, name) or (-math.inf, math.inf)]
    return Quantity(name, (), min(ends), max(ends))


def answer_quantity(game: Game, name: str, seat: int) -> Quantity:
    actions = actions_of(game, name, seat)
    return Quantity(name, actions.values, actions.lowest, actions.highest, seats=(seat,))


def draws_vary(game: Game) -> bool:
    """Whether some draw depends on the round's number."""
    formulas = (game.payoffs.formulas[f"draws.{draw.name}.value"] for draw in game.structure.draws)
    return any(formula.root.uses(ROUND) for formula in formulas)


def draw_named(game: Game, name: str) -> Draw | None:
    return next((draw for draw in game.structure.draws if draw.name == name), None)


def stages_named(game: Game, name: str) -> list[Stage]:
    return [stage for stage in game.structure.definition.stages if stage.name == name]


def stage_for(game: Game, name: str, seat: int) -> Stage | None:
    """The stage of this name that may ask the seat."""
    return next((s for s in stages_named(game, name) if s.who is None or seat in s.who), None)


def actions_of(game: Game, name: str, seat: int) -> Actions:
    return (stage_for(game, name, seat) or stages_named(game, name)[0]).actions


def known_values(payoff: Payoff, game: Game) -> dict[Quantity, Value]:
    """Those of the payoff's quantities that are settled, and that the seat has been shown."""
    if game.step == BEFORE_THE_ROUND:
        return {}
    known: dict[Quantity, Value] = {}
    for quantity in payoff.quantities:
        name, figure = quantity.column, quantity.figure
        if name == ROUND:
            known[quantity] = game.round
            continue
        seats = quantity.seats or (game.seat,)
        seats += (game.seat,) if figure and figure.with_own else ()
        if all(game.structure.sees(game.seat, seat, name, game.step) for seat in seats):
            given = [value for seat in seats if (value := game.value(name, seat)) is not None]
            # Where no `when` explains a gap, the answer is only yet to come.
            if len(given) == len(seats) or any(s.when for s in stages_named(game, name)):
                known[quantity] = (figure.of(given) if figure else given[0]) if given else None
    return known


def has_words(quantity: Quantity) -> bool:
    """Whether we can name it. We cannot name, say, the sum of the others' squared answers."""
    figure = quantity.figure
    return not (figure and figure.term) or bool(figure.test and figure.function in ("sum", "mean"))
