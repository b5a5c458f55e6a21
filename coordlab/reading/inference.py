"""The design of a table that does not carry one: stated by the user, or shown by its payoffs."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from coordlab.design import Design
from coordlab.design_files import PRESETS, load_design
from coordlab.errors import InputError
from coordlab.reading.payoffs import GROUP, GROUP_ROUND, contradicts, fitted_effort_payoffs

_SAMPLE = 5_000


def session_kinds(moves: pd.DataFrame) -> pd.Series:
    """A number for each row, shared by the sessions that show one game, group size and length.

    Only a second block shows that the first was played out. A session of one block is taken to be
    as long as the longest of its kind, and to have been cut short.
    """
    together = moves[moves["size"] > 1]
    sizes = together.groupby(GROUP)["size"].max().groupby("run").quantile(0.5, "higher")
    runs = together.groupby("run")
    kinds = sizes.to_frame().assign(effort=runs["cost"].count() > 0 if "cost" in moves else False)
    rounds = runs["round"].max()
    longest = rounds.groupby([kinds["size"], kinds["effort"]]).transform("max")
    kinds["rounds"] = rounds.where(runs["block"].nunique() > 1, longest)
    return moves["run"].map(kinds.groupby(list(kinds), sort=False).ngroup()).fillna(0)


def design_for(moves: pd.DataFrame, stated: Design | None, settings: Mapping[str, Any]) -> Design:
    """The game is the stated or the evident one. Sizes that were not set come from the table."""
    game = stated or _evident_game(moves)
    if game.game == "battle_of_sexes":
        size = 2
    else:
        seats = moves.groupby(GROUP_ROUND)["seat"].size().groupby(GROUP).max()
        size = max(2, int(settings.get("group_size", seats.mode().max())))
    groups = moves.groupby(["run", "block", "round"])["group"].nunique().max()
    rematched = moves.groupby(["run", "block", "participant"])["group"].nunique().gt(1).mean() > 0.5
    # A row that stands alone in its round has a mistyped place, and must not stretch the design.
    together = moves[moves["size"] >= min(2, moves["size"].max())]
    shown: dict[str, Any] = {
        "group_size": size,
        "participants": size * min(int(groups), 1000 // size),
        "blocks": int(together["block"].max()),
        "rounds": int(together["round"].max()),
        "matching": "round" if rematched else "block",
    }
    if game.game == "min_effort" and "cost" in moves and moves["cost"].notna().any():
        shown["costs"] = sorted(moves["cost"].dropna().unique().tolist())
    try:
        return load_design(game, **shown | dict(settings))
    except InputError as error:
        raise InputError(f"{moves.attrs['path']}: {error}") from None


def _evident_game(moves: pd.DataFrame) -> Design:
    """The game that most rows agree with, so that a stray row is blamed and the game is not."""
    sample = moves.sample(min(len(moves), _SAMPLE), random_state=0)

    def agreement(design: Design) -> float:
        legal = sample["action"].map(design.rules.allows)
        return float((legal & ~contradicts(sample, design)).mean())

    best = max(_candidates(sample), key=agreement, default=None) if "payoff" in moves else None
    if best is None or agreement(best) < 0.75:
        raise InputError(
            f"{moves.attrs['path']}, row {moves.attrs['header_row']}: there is no design column, "
            "and the other columns do not show which game this is (minimum effort would need a "
            "cost column). State it, as in --design min_effort --set costs=0.1 --set benefit=0.2."
        )
    return best


def _candidates(sample: pd.DataFrame) -> Iterator[Design]:
    effort = "cost" in sample and sample["cost"].notna().any()
    whole = (sample["action"] % 1 == 0).mean() > 0.9
    presets = [load_design(name) for name in PRESETS]
    presets = [design for design in presets if (design.game == "min_effort") == effort]
    if not effort and (sample["size"] > 2).mean() > 0.5:
        return
    presets.sort(key=lambda design: design.continuous == whole)
    yield from presets
    for design in presets:
        with suppress(InputError):  # the payoffs that the table shows make no such game
            yield load_design(design, **_shown_payoffs(sample, design))


def _shown_payoffs(sample: pd.DataFrame, design: Design) -> dict[str, float]:
    if design.game == "min_effort":
        return fitted_effort_payoffs(sample)
    own, other, payoff = sample["action"], sample["other"], sample["payoff"]
    if design.continuous:
        # With moves x and y in [-1, 1] towards one's favourite, pay is b² + b(x + y) + xy.
        towards = np.where(sample["seat"] == 1, -1, 1)
        x, y = towards * (2 * own - 1), towards * (2 * other - 1)
        root = (np.sqrt(((x - y) ** 2 + 4 * payoff).clip(lower=0)) - x - y) / 2
        return {"b": float(root.round(6).mode().iloc[0])}
    favourite = own == 3 - sample["seat"]
    cases = {"high": (own == other) & favourite, "low": (own == other) & ~favourite}
    return {key: payoff[rows].median() for key, rows in (cases | {"miss": own != other}).items()}
