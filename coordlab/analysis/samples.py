"""Whose moves count, and which of them belong together."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from coordlab.columns import HUMAN
from coordlab.design import Design
from coordlab.design_files import from_signature
from coordlab.errors import InputError

GROUP = ["session", "block", "group"]


def counted(decisions: pd.DataFrame) -> pd.DataFrame:
    """People's decisions, or every decision if the table is all agents'."""
    human = decisions["source"] == HUMAN
    return decisions[human] if human.any() and not human.all() else decisions


def without_agents(decisions: pd.DataFrame) -> pd.DataFrame:
    """The groups in which no agent ever moved. A redrawn group lasts one round."""
    one_round = decisions["round"].where(rematched(decisions), 0)
    keys = [*(decisions[key] for key in GROUP), one_round]
    return decisions[(decisions["source"] == HUMAN).groupby(keys, sort=False).transform("all")]


def by_design(decisions: pd.DataFrame, fact: Callable[[Design], Any]) -> pd.Series:
    """A fact about each row's design."""
    if "design" not in decisions:
        raise InputError("This table has no design column. Read it with coordlab.read_decisions.")
    codes, signatures = pd.factorize(decisions["design"])
    facts = pd.Series([fact(from_signature(text)) for text in signatures])
    return pd.Series(facts.to_numpy()[codes], decisions.index)


def block_length(decisions: pd.DataFrame) -> pd.Series:
    """The rounds that each row's block was meant to have, even if the session stopped early."""
    return by_design(decisions, lambda design: design.rounds).astype(int)


def rematched(decisions: pd.DataFrame) -> pd.Series:
    return by_design(decisions, lambda design: design.matching == "round").astype(bool)


def of_game(decisions: pd.DataFrame, game: str) -> pd.DataFrame:
    ours = by_design(decisions, lambda design: design.game == game).astype(bool)
    if len(decisions) and not ours.any():
        raise InputError(f"This analysis is for {game}, and the table has no such decisions.")
    return each_once(decisions if ours.all() else decisions[ours])


def each_once(decisions: pd.DataFrame) -> pd.DataFrame:
    """Refuse joined tables whose sessions share numbers: their groups would be mixed up."""
    if decisions.duplicated([*GROUP, "round", "seat"]).any():
        raise InputError(
            "This table has two moves for one seat and round. If it joins several tables, give "
            "their sessions different names, or read their files with coordlab.read_decisions."
        )
    return decisions


def last_rounds(decisions: pd.DataFrame, rounds: int) -> pd.DataFrame:
    return decisions[decisions["round"] > block_length(decisions) - rounds]
