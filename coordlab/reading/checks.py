"""A file's moves, checked against each other and against their design."""

from typing import Any

import numpy as np
import pandas as pd

from coordlab.design import Design
from coordlab.design_files import signature, spell
from coordlab.reading.cells import refuse
from coordlab.reading.moves import refuse_any
from coordlab.reading.payoffs import GROUP, GROUP_ROUND, PRECISION, contradicts, due


def refuse_duplicates(moves: pd.DataFrame) -> None:
    for keys in (["run", "block", "round", "participant"], [*GROUP_ROUND, "seat"]):

        def cause(row: Any, keys: list[str] = keys) -> str:
            first = moves.loc[(moves[keys] == row[keys]).all(axis=1), "row"].iloc[0]
            return f"duplicate move. Row {first} has the same {keys[-1]} in {_place(row)}."

        refuse_any(moves, moves.duplicated(keys), cause)


def with_group_facts(moves: pd.DataFrame) -> pd.DataFrame:
    """Add each round's number of seats, its lowest action and, in a pair, the other's action."""
    actions = moves.groupby(GROUP_ROUND, sort=False)["action"]
    lowest, highest = actions.transform("min"), actions.transform("max")
    other = highest.where(moves["action"] == lowest, lowest)
    return moves.assign(size=actions.transform("size"), lowest=lowest, other=other)


def refuse_impossible(moves: pd.DataFrame, design: Design, any_size: bool) -> None:
    rules, action = design.rules, moves["action"]
    kind = "numbers" if design.continuous else "whole numbers"
    refuse_any(
        moves,
        ~action.between(rules.lowest, rules.highest) | ((action % 1 > 0) & (rules.levels > 0)),
        lambda row: (
            f"action {row.action:g} is impossible. The design ({signature(design)}) allows "
            f"{kind} from {rules.lowest:g} to {rules.highest:g}."
        ),
    )
    limits = {"block": design.blocks, "round": design.rounds}
    for name, limit in (limits if any_size else limits | {"seat": design.group_size}).items():

        def cause(row: Any, name: str = name, limit: int = limit) -> str:
            return f"{name} {row[name]} is impossible. The design has {limit} {name}s."

        refuse_any(moves, moves[name] > limit, cause)
    if design.matching == "block":
        seats = moves.groupby([*GROUP, "seat"], sort=False)["participant"]
        refuse_any(
            moves,
            moves["participant"] != seats.transform("first"),
            lambda row: (
                f"seat {row.seat} of group {row.group} changes hands in {_place(row)}, but the "
                "design keeps groups for a block. If they were redrawn, --set matching=round."
            ),
        )


def with_payoffs(moves: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Check the costs, minima and payoffs that whole rounds give, and fill in the absent ones."""
    if design.game == "min_effort":
        moves = _with_costs(moves, design)
        if "minimum" in moves:
            refuse_any(
                moves,
                (moves["minimum"] - moves["lowest"]).abs() > PRECISION,
                lambda row: (
                    f"minimum is {row.minimum:g}, but the lowest action of group {row.group} in "
                    f"{_place(row)} is {row.lowest:g}."
                ),
            )
        moves = moves.assign(minimum=moves["lowest"])
    else:
        moves = moves.assign(cost=np.nan, minimum=np.nan)
    if "payoff" not in moves:
        return moves.assign(payoff=due(moves, design))

    def cause(row: Any) -> str:
        effort = design.game == "min_effort"
        met = f"minimum {row.lowest:g} at cost {row.cost:g}" if effort else f"{row.other:g}"
        return (
            f"payoff {row.payoff:.10g} contradicts the design ({signature(design)}), which pays "
            f"seat {row.seat} {due(moves.loc[[row.name]], design).iloc[0]:.10g} for action "
            f"{row.action:g} against {met}.{_better_settings(moves) if effort else ''}"
        )

    refuse_any(moves, contradicts(moves, design), cause)
    return moves


def _with_costs(moves: pd.DataFrame, design: Design) -> pd.DataFrame:
    if "cost" not in moves and len(design.costs) == 1:
        return moves.assign(cost=design.costs[0])
    if "cost" not in moves:
        refuse(
            moves,
            moves.attrs["header_row"],
            "the header has no column cost, and the design has several costs. If there was one, "
            "give it with --set costs=NUMBER.",
        )
    nearest = {
        cost: min(design.costs, key=lambda known: abs(known - cost))
        for cost in moves["cost"].dropna().unique()
    }
    costs = moves["cost"].map(nearest)
    refuse_any(
        moves,
        ~((moves["cost"] - costs).abs() <= PRECISION * costs),
        lambda row: (
            f"cost is {'blank' if pd.isna(row.cost) else spell(float(row.cost))}, "
            f"but the design's costs are {spell(design.costs, ', ')}."
        ),
    )
    keys = GROUP if design.matching == "block" else GROUP_ROUND
    refuse_any(
        moves,
        costs != costs.groupby([moves[key] for key in keys]).transform("median"),
        lambda row: f"cost {row.cost:g} is not that of the rest of group {row.group}.",
    )
    return moves.assign(cost=costs)


def _better_settings(moves: pd.DataFrame) -> str:
    """The settings of another minimum effort game, if that one explains every payoff."""
    terms = np.column_stack([moves["lowest"], -moves["action"], np.ones(len(moves))])
    fit, _, rank, _ = np.linalg.lstsq(terms, moves["payoff"])
    if rank < 3 or not np.allclose(terms @ fit, moves["payoff"]):
        return ""
    named = zip(("benefit", "costs", "constant"), fit.round(6) + 0, strict=True)
    return f" Every payoff fits {' '.join(f'--set {key}={value:g}' for key, value in named)}."


def _place(row: Any) -> str:
    return f"session {row.session}, block {row.block}, round {row['round']}"
