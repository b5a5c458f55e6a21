"""Splits a decisions table that may hold several designs and treatments."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from agents.kernels import Ints
from coordlab.analysis.measures import declares
from coordlab.analysis.moves import Mask, Moves
from coordlab.analysis.rounds import Rounds
from coordlab.analysis.scope import Scope
from coordlab.analysis.units import combined, unit_column, unit_of_rows
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.loading.designs import from_signature, unrecorded_settings
from coordlab.play.columns import HUMAN

GROUP = ["session", "block", "group"]

# A decisions table, or what `rounds_of` made of one. Passing the latter saves doing that again.
Decisions = pd.DataFrame | list[Rounds]


class Sample(NamedTuple):
    """The rows of a decisions table that have one treatment and one design."""

    treatment: str  # empty if the table names none
    design: Design
    unrecorded: frozenset[str]  # the settings that the file did not record
    rows: Mask


def samples_in(decisions: pd.DataFrame) -> Iterator[Sample]:
    if "design" not in decisions:
        raise InputError("This table has no design column. Read it with coordlab.read_decisions.")
    keys = [key for key in ("treatment", "design") if key in decisions]
    kinds = combined(*(pd.factorize(decisions[key])[0] + 1 for key in keys))
    for kind in pd.unique(kinds):
        rows = kinds == kind
        first = decisions[keys].iloc[rows.argmax()]
        treatment, text = first.get("treatment", ""), str(first["design"])
        name = "" if pd.isna(treatment) else str(treatment)
        yield Sample(name, from_signature(text), unrecorded_settings(text), rows)


def units_in(decisions: pd.DataFrame) -> Ints:
    """Each row's independent unit, from 0. One unit may span several games of a session."""
    labels, next_label = np.full(len(decisions), -1), 0
    has_seed = decisions.get("seed", pd.Series(np.nan, decisions.index)).notna().to_numpy()
    for sample in samples_in(decisions):
        column = unit_column(sample.design)
        # Another laboratory's table has no seed, and does not say how its groups were drawn.
        is_ours = not sample.unrecorded or has_seed[sample.rows].all()
        if is_ours and column in decisions:
            codes = pd.factorize(decisions[column].array[sample.rows])[0]
            labels[sample.rows] = np.where(codes < 0, -1, next_label + codes)
            next_label += codes.max() + 1
    return unit_of_rows(decisions, labels)


def rounds_of(
    decisions: Decisions, measure: str, example: str, everyone: bool = False
) -> list[Rounds]:
    """The measured rounds of each design whose game has a measure, as the `example` preset has.

    People's moves count if there are any. With `everyone`, all moves count.
    """
    if isinstance(decisions, list):
        return decisions
    ours = [sample for sample in samples_in(decisions) if declares(sample.design.rules, measure)]
    if not ours:
        raise InputError(f"This analysis is for {example}, and the table has no such decisions.")
    each_once(decisions[np.any([sample.rows for sample in ours], axis=0)])
    human, units = (decisions["source"] == HUMAN).to_numpy(bool), units_in(decisions)
    if not everyone:
        ours = [sample for sample in ours if human[sample.rows].any()] or ours
    found = [
        Rounds(Moves(decisions[rows], design, units=units[rows]), Scope.of([design]).blocks(design))
        for _, design, _, rows in ours
    ]
    if not any(map(len, found)):
        raise InputError("Nothing was played in the block that is measured.")
    return [each.counting(True) if everyone else each for each in found if len(each)]


def without_agents(decisions: pd.DataFrame) -> pd.DataFrame:
    """The decisions of the groups in which no agent has moved.

    A group that stays together from one block to the next keeps its history. A group that is
    redrawn lasts one round.
    """
    kept = np.zeros(len(decisions), bool)
    for sample in samples_in(decisions):
        table = decisions[sample.rows]
        moves = Moves(table, sample.design).counting((table["source"] == HUMAN).to_numpy(bool))
        kept[np.flatnonzero(sample.rows)[moves.order]] = moves.has_joint_outcome.repeat(moves.sizes)
    return decisions[kept]


def each_once(decisions: pd.DataFrame) -> pd.DataFrame:
    """Refuse a table that joins sessions with the same number, as their groups would be mixed."""
    keys = [*GROUP, "round", "seat"]
    if not is_numeric_dtype(decisions["session"]) and "design" in decisions:
        keys.append("design")  # an oTree session, which has a code, can hold several games
    if decisions.duplicated(keys).any():
        raise InputError(
            "This table has two moves for one seat and round. If it joins several tables, give "
            "their sessions different names, or read their files with coordlab.read_decisions."
        )
    return decisions


def in_order(tables: list[pd.DataFrame], *keys: str) -> pd.DataFrame:
    """Join the tables of several designs. Sort by session, block and group, and then by `keys`."""
    return pd.concat(tables).sort_values([*GROUP, *keys], ignore_index=True, kind="stable")
