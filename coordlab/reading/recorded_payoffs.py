"""Checks a file's costs, statistics and payoffs, and works out those that it does not give."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from agents.games import Game
from agents.kernels import Floats
from coordlab.design import Block, Design
from coordlab.inputs.spelling import spell
from coordlab.reading.cells import refuse, refuse_any
from coordlab.reading.checks import design_in_words, place_of
from coordlab.reading.game_columns import held_as
from coordlab.reading.inference import better_settings
from coordlab.reading.payoffs import GROUP, GROUP_ROUND, PRECISION, differ, met
from coordlab.reading.settling import settled

_MOST_DECIMALS = 9
_COARSEST = 0.01  # rounding explains an error only up to this share of the payoffs' spread
_MOST_SEATS = 12  # in a message


def with_payoffs(
    moves: pd.DataFrame, block: Block, design: Design, note: Callable[[str], None]
) -> pd.DataFrame:
    """The `moves` are whole groups, in blocks that have the rules of `block`."""
    game = block.game
    if "cost" in game.payoffs.columns:
        moves = _with_costs(moves, block)
        moves = _with_fact(moves, "minimum", moves["group_minimum"], "lowest")
        moves = _with_fact(moves, "statistic", met(moves, game), game.payoffs.statistic_name)
    else:
        moves = moves.assign(cost=np.nan, minimum=np.nan, statistic=np.nan)
    due = settled(moves, game)
    if "belief" in moves and "belief_payoff" not in moves:
        moves = moves.assign(belief_payoff=due["belief_payoff"])
    if "payoff" not in moves:
        return moves.assign(payoff=due["payoff"])

    wrong = differ(moves["payoff"], due["payoff"])
    if wrong.any():
        note("has rounded payoffs, which were checked to their last digit.")
        wrong &= (moves["payoff"] - due["payoff"]).abs() > _rounding(moves["payoff"], due["payoff"])

    def cause(row: pd.Series) -> str:
        return (
            f"payoff {row.payoff:.10g} contradicts the {design_in_words(design)}, which pays "
            f"seat {row.seat} {row.due:.10g} {_case(moves, row, game)}. "
            f"{better_settings(moves, block.design)}"
        )

    refuse_any(moves.assign(due=due["payoff"]), wrong, cause)
    return moves.assign(payoff=moves["payoff"].fillna(due["payoff"]))


def _rounding(recorded: pd.Series, due: pd.Series) -> pd.Series:
    """How far each payoff may be off, if the file keeps only so many decimals or so many digits."""
    values = recorded.dropna().unique()
    decimals = np.full(len(values), _MOST_DECIMALS)
    for count in reversed(range(_MOST_DECIMALS)):
        decimals[np.abs(values - values.round(count)) < 1e-11] = count

    def whole_digits(numbers: Floats) -> Floats:
        return np.floor(np.log10(np.maximum(np.abs(numbers), 10.0**-_MOST_DECIMALS))) + 1

    digits = (whole_digits(values) + decimals).max()
    last_digit = 10.0 ** np.maximum(-decimals.max(), whole_digits(recorded.to_numpy()) - digits)
    is_fine = last_digit <= _COARSEST * np.ptp(due)
    return pd.Series((0.5 + PRECISION) * last_digit * is_fine, recorded.index)


def _case(moves: pd.DataFrame, row: pd.Series, game: Game) -> str:
    """What a move's payoff depends on, in words."""
    names = [name for name in game.structure.columns if name in game.payoffs.reads]
    if names == ["action"] and (game.players == 2 or pd.notna(row.statistic)):
        against = row.other if pd.isna(row.statistic) else row.statistic
        cost = "" if pd.isna(row.cost) else f" at cost {row.cost:g}"
        return f"for action {row.action:g} against {against:g}{cost}"
    group = moves[(moves[GROUP_ROUND] == row[GROUP_ROUND]).all(axis=1)].sort_values("seat")
    more = ", ..." * (len(group) > _MOST_SEATS)
    cells = {name: group[held_as(name)][:_MOST_SEATS].map("{:g}".format) for name in names}
    facts = (f"{name} = {', '.join(cells[name].replace('nan', '-'))}{more}" for name in names)
    return f"where, by seat, {'; '.join(facts)}"


def _with_fact(moves: pd.DataFrame, name: str, true: pd.Series, word: str) -> pd.DataFrame:
    if name in moves:
        refuse_any(
            moves.assign(true=true),
            (moves[name] - true).abs() > PRECISION,
            lambda row: (
                f"{name} is {row[name]:g}, but the {word} action of group {row.group} in "
                f"{place_of(row)} is {row.true:g}."
            ),
        )
    return moves.assign(**{name: true})


def _with_costs(moves: pd.DataFrame, block: Block) -> pd.DataFrame:
    if "cost" not in moves and len(block.costs) == 1:
        return moves.assign(cost=block.costs[0])
    if "cost" not in moves:
        refuse(
            moves,
            moves.attrs["header_row"],
            "the header has no column cost, and the design has several costs. If there was one, "
            "give it with --set costs=NUMBER.",
        )
    nearest = {
        cost: min(block.costs, key=lambda known: abs(known - cost))
        for cost in moves["cost"].dropna().unique()
    }
    costs = moves["cost"].map(nearest)
    refuse_any(
        moves,
        ~((moves["cost"] - costs).abs() <= PRECISION * costs),
        lambda row: (
            f"cost is {'blank' if pd.isna(row.cost) else spell(float(row.cost))}, "
            f"but the design's costs are {spell(block.costs, ', ')}."
        ),
    )
    keys = GROUP_ROUND if block.game.rematched else GROUP
    refuse_any(
        moves,
        costs != costs.groupby([moves[key] for key in keys]).transform("median"),
        lambda row: f"cost {row.cost:g} is not that of the rest of group {row.group}.",
    )
    return moves.assign(cost=costs)
