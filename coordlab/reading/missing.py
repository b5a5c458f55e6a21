"""Finds the rounds that a session should have, but for which it has no move."""

from collections.abc import Iterable
from itertools import groupby

import pandas as pd

from coordlab.loading.designs import from_signature

_GAME = ["session", "design"]  # a session may hold several games
_MOST_LISTED = 5  # sessions, in a note


def missing_rounds(moves: pd.DataFrame) -> pd.DataFrame:
    """A row for each session that lacks whole rounds: its `file`, and in words the `rounds`."""
    blocks = moves.groupby([*_GAME, "block"], observed=True).agg(
        file=("file", "min"),
        played=("round", "nunique"),
        last=("round", "max"),
        planned=("planned_rounds", "max"),
        planned_blocks=("planned_blocks", "max"),
    )
    # Where no design gives a block's length, the longest of the sessions shows it.
    longest = blocks["last"].groupby(["design", "block"], observed=True).transform("max")
    blocks["due"] = blocks["planned"].fillna(longest).clip(lower=blocks["last"]).astype(int)
    games = (blocks["played"] < blocks["due"]).groupby(_GAME, observed=True).agg(["any", "size"])
    wanted = blocks["planned_blocks"].groupby(_GAME, observed=True).max()
    faulty = games.index[games["any"] | (games["size"] < wanted)]
    own = moves[moves["session"].isin(faulty.get_level_values("session"))]
    rounds = own.groupby([*_GAME, "block"], observed=True)["round"].unique()
    rows = []
    for session, design in faulty:
        game = blocks.loc[session, design]
        named = len(from_signature(design).each_block) > 1
        gaps = []
        for block in sorted({*game.index, *range(1, wanted[session, design] + 1)}):
            if block not in game.index:
                gaps.append(f"block {block}")
            elif lacking := set(range(1, game.at[block, "due"] + 1)).difference(
                rounds[session, design, block]
            ):
                gaps.append(_in_words(lacking) + (f" of block {block}" if named else ""))
        rows.append((game["file"].min(), str(session), "; ".join(gaps)))
    return pd.DataFrame(rows, columns=["file", "session", "rounds"])


def notes_on_missing(moves: pd.DataFrame, missing: pd.DataFrame) -> list[str]:
    """Sentences on the `missing` rounds, and on rounds that only some groups played."""
    notes = []
    if len(missing):
        places = "session " + missing["session"] + " (" + missing["rounds"] + ")"
        notes.append(f"Whole rounds are missing in {_listed(list(places))}.")
    people = moves.groupby([*_GAME, "block", "round"], observed=True).size()
    most = people.groupby([*_GAME, "block"], observed=True).transform("max")
    thin = people[people < most].reset_index(name="people")
    if len(thin):
        blocks = thin.groupby(["session", "block"], observed=True)["round"].unique()
        thin_places = [
            f"session {session} ({_in_words(rounds)} of block {block})"
            for (session, block), rounds in zip(blocks.index, blocks, strict=True)
        ]
        notes.append(f"Some groups' rounds are missing in {_listed(thin_places)}.")
    return notes


def _in_words(rounds: Iterable[int]) -> str:
    """For example "rounds 2, 7-10"."""
    ordered = sorted(rounds)
    spans = []
    for _, consecutive in groupby(enumerate(ordered), lambda pair: pair[1] - pair[0]):
        first, *others = (number for _, number in consecutive)
        spans.append(f"{first}-{others[-1]}" if others else str(first))
    return f"round{'s' if len(ordered) > 1 else ''} {', '.join(spans)}"


def _listed(places: list[str]) -> str:
    more = f" and {len(places) - _MOST_LISTED:,} more" if len(places) > _MOST_LISTED else ""
    return ", ".join(places[:_MOST_LISTED]) + more
