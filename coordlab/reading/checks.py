"""Checks a file's moves against each other and against their design."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from coordlab.design import Block, Design
from coordlab.loading.designs import short_name
from coordlab.play.columns import HUMAN
from coordlab.reading.cells import refuse_any
from coordlab.reading.payoffs import GROUP, GROUP_ROUND


def refuse_duplicates(moves: pd.DataFrame) -> None:
    for keys in (["run", "block", "round", "participant"], [*GROUP_ROUND, "seat"]):

        def cause(row: pd.Series, keys: list[str] = keys) -> str:
            first = moves.loc[(moves[keys] == row[keys]).all(axis=1), "row"].iloc[0]
            return f"duplicate move. Row {first} has the same {keys[-1]} in {place_of(row)}."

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
    if any(block.shuffled for block in design.each_block):
        refuse_any(
            moves,
            ~moves.get("position", 0 * moves["block"]).isin(range(1, len(design.each_block) + 1)),
            lambda row: (
                "the design plays its blocks in a random order, so each row needs the position at "
                "which its block was played, from 1. Name that column with --column position=NAME."
            ),
        )
    beyond("round", of_block(moves, design, lambda block: block.most_rounds))
    if not sizes_may_differ:
        beyond("seat", of_block(moves, design, lambda block: block.game.players))
    if (stays := of_block(moves, design, lambda block: not block.game.rematched)).any():
        seats = moves.groupby([*GROUP, "seat"], sort=False)["participant"]
        refuse_any(
            moves,
            stays & (moves["participant"] != seats.transform("first")),
            lambda row: (
                f"seat {row.seat} of group {row.group} has another participant in {place_of(row)}, "
                "but the design keeps groups for a block. If they were redrawn, add "
                "--set matching=round."
            ),
        )


def agent_in_group(moves: pd.DataFrame, design: Design) -> pd.Series:
    """Whether an agent has moved in each row's group since the group was drawn."""
    is_agent = moves["source"] != HUMAN
    stays = of_block(moves, design, lambda block: not block.game.rematched)
    if is_agent.any() and stays.any():
        period = moves["block"] * (moves["round"].max() + 1) + moves["round"]
        formed = of_block(moves, design, lambda block: block.fresh_start)
        seats = period.where(is_agent).groupby([moves["run"], formed, moves["participant"]])
        is_agent = is_agent.mask(stays, seats.transform("min") <= period)
    return is_agent.groupby([moves[key] for key in GROUP_ROUND]).transform("any").astype(np.int64)


def has_formula(design: Design) -> bool:
    """Such a design is too long to quote in a message, and its author knows it."""
    return "payoff" in design.payoff_keys


def design_in_words(design: Design) -> str:
    if has_formula(design):
        return f"design of treatment {design.treatment}" if design.treatment else "design"
    return f"design ({short_name(design)})"


def place_of(row: pd.Series) -> str:
    return f"session {row.session}, block {row.block}, round {row['round']}"
