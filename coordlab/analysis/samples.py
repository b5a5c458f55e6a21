"""Whose moves count, and which of them belong together."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from coordlab.analysis.rounds import Mask, Rounds
from coordlab.analysis.units import combined
from coordlab.design import APPS, Design
from coordlab.errors import InputError
from coordlab.loading.designs import from_signature
from coordlab.play.columns import HUMAN

GROUP = ["session", "block", "group"]

# A decisions table, or what `rounds_of` made of one, which saves that work for the next analysis.
Decisions = pd.DataFrame | list[Rounds]


def designs_in(decisions: pd.DataFrame) -> Iterator[tuple[Design, Mask]]:
    """The design and the rows of each mix of treatment and design."""
    if "design" not in decisions:
        raise InputError("This table has no design column. Read it with coordlab.read_decisions.")
    keys = [key for key in ("treatment", "design") if key in decisions]
    kinds = combined(*(pd.factorize(decisions[key])[0] + 1 for key in keys))
    for kind in pd.unique(kinds):
        own = kinds == kind
        yield from_signature(str(decisions["design"].iloc[own.argmax()])), own


def rounds_of(
    decisions: Decisions, form: int, block: int | None = None, everyone: bool = False
) -> list[Rounds]:
    """For each design of one form. People's moves count if there are any, or else `everyone`'s."""
    if isinstance(decisions, list):
        return decisions
    ours = [(design, own) for design, own in designs_in(decisions) if design.form == form]
    if not ours:
        raise InputError(f"This analysis is for {APPS[form]}, and the table has no such decisions.")
    each_once(decisions[np.any([own for _, own in ours], axis=0)])
    human = (decisions["source"] == HUMAN).to_numpy(bool)
    if not everyone:
        ours = [(design, own) for design, own in ours if human[own].any()] or ours
    found = [Rounds(decisions[own], design, block) for design, own in ours]
    if not any(map(len, found)):
        raise InputError("Nothing was played in the block that is measured.")
    return [each.counting(True) if everyone else each for each in found if len(each)]


def without_agents(decisions: pd.DataFrame) -> pd.DataFrame:
    """The groups in which no agent ever moved. A redrawn group lasts one round."""
    redrawn = np.zeros(len(decisions), bool)
    for design, own in designs_in(decisions):
        redrawn[own] = design.rules.rematched and design.groups > 1
    keys = [*(decisions[key] for key in GROUP), decisions["round"].where(redrawn, 0)]
    return decisions[(decisions["source"] == HUMAN).groupby(keys, sort=False).transform("all")]


def each_once(decisions: pd.DataFrame) -> pd.DataFrame:
    """Refuse joined tables whose sessions share numbers: their groups would be mixed up."""
    if decisions.duplicated([*GROUP, "round", "seat"]).any():
        raise InputError(
            "This table has two moves for one seat and round. If it joins several tables, give "
            "their sessions different names, or read their files with coordlab.read_decisions."
        )
    return decisions


def in_order(tables: list[pd.DataFrame], *keys: str) -> pd.DataFrame:
    """Several designs' tables as one, by session, block and group and then by `keys`."""
    return pd.concat(tables).sort_values([*GROUP, *keys], ignore_index=True, kind="stable")
