"""The numbers of a round on which a seat's payoff depends: draws, answers and figures of them."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from agents import Game
from agents.definitions import ACTION, Actions, Draw, Stage
from agents.formulas.chances import chances_of, range_of
from agents.formulas.figures import Figure, figures_of, payoff_given, scalars_of
from agents.formulas.terms import MEMBER, Scalar, Term
from agents.formulas.writing import figure_among
from agents.games import BEFORE_THE_ROUND
from agents.payoffs import PAYOFF_DECIMALS
from coordlab.design import Block
from coordlab.texts.formulas.others import ONE_ANSWER, Bundle, bundled, has_words, with_words
from coordlab.texts.game_texts import before_the_round

ROUND = "round"
_MOST_DECIDING_VALUES = 4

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
    bundle: Bundle | None = None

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
    # Draws and earlier answers that the payoff does not use, but that decide if the seat chooses.
    deciding: tuple[Quantity, ...]

    def points(self, values: Mapping[Quantity, Value]) -> float | None:
        """None where the formula has no value."""
        chosen = next((values[each] for each in self.quantities if each.is_own_action), None)
        own, game = math.nan if chosen is None else chosen, self.game.blanked()
        figures: dict[Figure, float] = {}
        scalars: dict[str, float] = {}
        for quantity in self.quantities:
            value = values[quantity]
            if quantity.bundle:
                figures |= quantity.bundle.actions(value or 0, own)
            elif figure := quantity.figure:
                figures[figure] = figure.of(()) if value is None else value
            elif quantity.column == ROUND:
                game = game._replace(round=int(value or 1))
            elif not quantity.is_own_action:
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
    formula, figures = game.payoffs.payoff_formula(game.role), figures_of(game, of_one_round)
    own = [*scalars_of(game), *([ACTION] if stage_for(game, ACTION, game.seat) else [])]
    own += [each.column for each in figures if each.with_own and not has_words(each)]
    found = [own_quantity(game, name, rounds) for name in dict.fromkeys(own)]
    found += [Quantity(ROUND, tuple(rounds), 1, most_rounds)] if formula.root.uses(ROUND) else []
    found += _of_others(game, list(with_words(figures)))
    order = [ROUND, *(draw.name for draw in game.structure.draws)]
    order += [stage.name for stage in game.structure.stages]
    found.sort(key=lambda quantity: order.index(quantity.column))
    return Payoff(game, rounds, of_one_round, tuple(found), _deciding(game, found, rounds))


def _of_others(game: Game, figures: list[Figure]) -> Iterator[Quantity]:
    actions = [figure for figure in figures if figure.column == ACTION]
    are_single = all(figure.function == ONE_ANSWER for figure in actions)
    if are_single and (bundle := bundled(game, actions)):
        values, figure = bundle.values, bundle.figure
        yield Quantity(ACTION, values, values[0], values[-1], figure, figure.seats, bundle)
        figures = [figure for figure in figures if figure.column != ACTION]
    yield from map(_of_figure, figures)


def _of_figure(figure: Figure) -> Quantity:
    ends = figure.lowest, figure.highest
    return Quantity(figure.column, figure.values, *ends, figure, figure.seats)


def _deciding(game: Game, used: list[Quantity], rounds: range) -> tuple[Quantity, ...]:
    stage = stage_for(game, ACTION, game.seat)
    parts = when_of(game, stage).parts if stage and stage.when else ()
    columns = {quantity.column for quantity in used}
    found = [
        answer_quantity(game, str(part.value), part.seat)
        if part.seat
        else own_quantity(game, str(part.value), rounds)
        for part in parts
        if isinstance(part, Scalar) and part.value not in columns
    ]
    return tuple(each for each in found if 0 < len(each.values) <= _MOST_DECIDING_VALUES)


def guessed(payoff: Payoff) -> Quantity | None:
    """What the seat's guess is scored against, if it is asked for one."""
    game = payoff.game
    scored = figure_among(game.payoffs.payoff_formula(game.role).aggregates)
    if not (game.beliefs and scored and stage_for(game, ACTION, game.seat)):
        return None
    figure = next(each for each in figures_of(game, by_round=False) if each.column == ACTION)
    if figure.function != ONE_ANSWER or scored.body != MEMBER:
        figure = replace(figure, function=scored.function, body=scored.body, with_own=False)
    return _of_figure(figure)


def when_of(game: Game, stage: Stage) -> Term:
    number = game.structure.definition.stages.index(stage) + 1
    return game.payoffs.formulas[f"stages.{number}.when"].root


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
    for quantity in (*payoff.deciding, *payoff.quantities):
        name, figure = quantity.column, quantity.figure
        if name == ROUND:
            known[quantity] = game.round
            continue
        seats = quantity.seats or (game.seat,)
        seats += (game.seat,) if figure and figure.with_own else ()
        sees = (game.structure.sees(game.seat, seat, name, game.step) for seat in seats)
        if all(sees) and not quantity.bundle:
            given = [each for seat in seats if (each := game.value(name, seat)) is not None]
            # Where no `when` explains a gap, the answer is only yet to come.
            if len(given) == len(seats) or any(s.when for s in stages_named(game, name)):
                value = figure.of(given) if figure else next(iter(given), math.nan)
                known[quantity] = None if math.isnan(value) else value
    return known
