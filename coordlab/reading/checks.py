"""Checks a file's moves against each other and against their design."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from agents import Game, rounds
from agents.games import ORDER_STATISTIC
from coordlab.design import Block, Design
from coordlab.inputs.spelling import spell
from coordlab.loading.designs import short_name
from coordlab.play.columns import HUMAN
from coordlab.reading.cells import refuse, refuse_any
from coordlab.reading.inference import better_settings
from coordlab.reading.payoffs import (
    GROUP,
    GROUP_ROUND,
    PRECISION,
    allows,
    by_rules,
    contradicts,
    due,
    met,
)


def refuse_duplicates(moves: pd.DataFrame) -> None:
    for keys in (["run", "block", "round", "participant"], [*GROUP_ROUND, "seat"]):

        def cause(row: pd.Series, keys: list[str] = keys) -> str:
            first = moves.loc[(moves[keys] == row[keys]).all(axis=1), "row"].iloc[0]
            return f"duplicate move. Row {first} has the same {keys[-1]} in {_place(row)}."

        refuse_any(moves, moves.duplicated(keys), cause)


def refuse_mixed_groups(moves: pd.DataFrame) -> None:
    codes = moves["treatment"].cat.codes
    if codes.nunique() > 1:
        refuse_any(
            moves,
            codes != codes.groupby([moves[key] for key in GROUP_ROUND]).transform("first"),
            lambda row: f"the treatment is not that of the rest of group {row.group}.",
        )


def of_block(moves: pd.DataFrame, design: Design, value: Callable[[Block], float]) -> pd.Series:
    """For each row, a value of its block."""
    values = np.array([value(block) for block in design.each_block])
    return pd.Series(values[moves["block"].to_numpy() - 1], moves.index)


def refuse_impossible(moves: pd.DataFrame, design: Design, sizes_may_differ: bool) -> None:
    def beyond(name: str, limit: int | pd.Series) -> None:
        refuse_any(
            moves.assign(limit=limit),
            moves[name] > limit,
            lambda row: f"{name} {row[name]} is impossible. The design has {row.limit} {name}s.",
        )

    beyond("block", len(design.each_block))
    for block, own in by_rules(moves, design):
        for name in {"action", "message", "belief"} & set(own.columns):
            _refuse_illegal(own, name, block.game, design)
    beyond("round", of_block(moves, design, lambda block: block.most_rounds))
    if not sizes_may_differ:
        beyond("seat", of_block(moves, design, lambda block: block.game.players))
    if design.matching == "block":
        seats = moves.groupby([*GROUP, "seat"], sort=False)["participant"]
        refuse_any(
            moves,
            moves["participant"] != seats.transform("first"),
            lambda row: (
                f"seat {row.seat} of group {row.group} has another participant in {_place(row)}, "
                "but the design keeps groups for a block. If they were redrawn, add "
                "--set matching=round."
            ),
        )


def _refuse_illegal(moves: pd.DataFrame, name: str, game: Game, design: Design) -> None:
    refuse_any(
        moves,
        moves[name].notna() & ~allows(game, moves[name]),
        lambda row: (
            f"{name} {row[name]:g} is impossible. The design ({short_name(design)}) allows "
            f"{'whole ' if game.levels else ''}numbers from {game.lowest:g} to {game.highest:g}. "
            "If the file numbers its actions differently, map them with --recode THEIRS=OURS."
        ),
    )


def agent_in_group(moves: pd.DataFrame, design: Design) -> pd.Series:
    """Whether an agent has moved in each row's group since the group was drawn."""
    is_agent = moves["source"] != HUMAN
    if is_agent.any() and design.matching == "block":
        period = moves["block"] * (moves["round"].max() + 1) + moves["round"]
        formed = of_block(moves, design, lambda block: block.fresh_start)
        seats = period.where(is_agent).groupby([moves["run"], formed, moves["participant"]])
        is_agent = seats.transform("min") <= period
    return is_agent.groupby([moves[key] for key in GROUP_ROUND]).transform("any").astype(np.int64)


def with_payoffs(moves: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Check the file's costs, statistics and payoffs, and work out those that it does not give."""
    settled = [_settled(own, block, design) for block, own in by_rules(moves, design)]
    return pd.concat(settled).sort_index()


def _settled(moves: pd.DataFrame, block: Block, design: Design) -> pd.DataFrame:
    game = block.game
    if game.form == ORDER_STATISTIC:
        moves = _with_costs(moves, block)
        moves = _with_fact(moves, "minimum", moves["group_minimum"], "lowest")
        moves = _with_fact(moves, "statistic", met(moves, game), game.statistic_name)
    else:
        moves = moves.assign(cost=np.nan, minimum=np.nan, statistic=np.nan)
    if game.beliefs and "belief" in moves and "belief_payoff" not in moves:
        moves = moves.assign(belief_payoff=_belief_payoffs(moves, game))
    if "payoff" not in moves:
        return moves.assign(payoff=due(moves, game))

    def cause(row: pd.Series) -> str:
        own, cost = moves.loc[[row.name]], "" if pd.isna(row.cost) else f" at cost {row.cost:g}"
        return (
            f"payoff {row.payoff:.10g} contradicts the design ({short_name(design)}), which pays "
            f"seat {row.seat} {due(own, game).iloc[0]:.10g} for action {row.action:g} against "
            f"{met(own, game).iloc[0]:g}{cost}. {better_settings(moves, block.design)}"
        )

    refuse_any(moves, contradicts(moves, game), cause)
    return moves


def _with_fact(moves: pd.DataFrame, name: str, true: pd.Series, word: str) -> pd.DataFrame:
    if name in moves:
        refuse_any(
            moves.assign(true=true),
            (moves[name] - true).abs() > PRECISION,
            lambda row: (
                f"{name} is {row[name]:g}, but the {word} action of group {row.group} in "
                f"{_place(row)} is {row.true:g}."
            ),
        )
    return moves.assign(**{name: true})


def _belief_payoffs(moves: pd.DataFrame, game: Game) -> pd.Series:
    prizes = np.empty(len(moves))
    actions, beliefs = moves["action"].to_numpy(), moves["belief"].to_numpy()
    for rows in moves.groupby(GROUP_ROUND).indices.values():
        own = np.empty(len(rows))
        rounds.score_beliefs(game._replace(players=len(rows)), actions[rows], beliefs[rows], own)
        prizes[rows] = own
    return pd.Series(prizes, moves.index)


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


def _place(row: pd.Series) -> str:
    return f"session {row.session}, block {row.block}, round {row['round']}"
