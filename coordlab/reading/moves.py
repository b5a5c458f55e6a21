"""Turns one file's text cells into typed moves, and sets aside the rows that are no decisions."""

from collections import Counter
from contextlib import suppress

import numpy as np
import pandas as pd

from coordlab.errors import InputError
from coordlab.play.columns import AGENT, HUMAN, TAKEOVER
from coordlab.play.moves import ABSENT, LOST
from coordlab.reading.actions import ActionReader
from coordlab.reading.cells import refuse_any
from coordlab.reading.game_columns import GameColumns, held_as
from coordlab.reading.numbers import numbers
from coordlab.reading.words import BLANKS, TRUTH_VALUES, flags, is_blank, names, words

UNUSED = "Unused: oTree's spare rounds, which the design does not have"
DEMO = "Demo session"
BOTS = "Bots: oTree's bots played the whole session"
UNPLAYED = "Unplayed: the round was not reached or not settled"
BROKEN_OFF = "Broken off: the group's round was lost to an absence"
PRACTICE = "Practice: a z-Tree period before the first"

OTREE_BOT = "otree_bot"  # the `agent` of a move by another app's bot

_SOURCES = (HUMAN, AGENT, TAKEOVER)
_NUMBERS = ("payoff", "cost", "matching_group", "paid", "belief_payoff", "seconds")

LeftOut = Counter[tuple[str, str]]  # rows, by reason and session


def typed_moves(
    cells: pd.DataFrame, game: GameColumns, actions: ActionReader, left_out: LeftOut
) -> pd.DataFrame:
    """The played rows. `row` is the file's row, which a wide export repeats for each round."""
    cells = _played(cells.assign(session=words(cells, "session", "1")), game, actions, left_out)
    source = words(cells, "source", HUMAN)
    refuse_any(cells, cells["session"].isin(BLANKS), "session is blank.")
    refuse_any(
        cells,
        ~source.isin(_SOURCES),
        lambda row: f"source is {row.source!r}, not one of {', '.join(_SOURCES)}.",
    )
    moves = pd.DataFrame(
        {
            "session": cells["session"],
            "seed": numbers(cells, "seed", blank_ok=True) if "seed" in cells else np.nan,
            "block": _counting(cells, "block") if "block" in cells else 1,
            "round": _counting(cells, "round"),
            "group": _identifiers(cells, "group"),
            "participant": _identifiers(cells, "participant"),
            # As it is written, for finding the person in a table of covariates.
            "file_participant": words(cells, "participant"),
            "source": source.cat.set_categories(_SOURCES),
            "agent": cells["agent"].where(source != HUMAN, "") if "agent" in cells else "",
            "design": names(cells, "design"),
            "treatment": names(cells, "treatment"),
            "fallback_for": names(cells, "fallback_for"),
            "person_answered": names(cells, "person_answered"),
            "words": words(cells, "words"),
            "role": names(cells, "role"),
            "action": actions.read(cells, "action", blank_ok=game.action_may_be_empty),
            "planned_rounds": np.nan,
        }
    )
    if "seat" in cells:
        moves["seat"] = _counting(cells, "seat")
    if "paid" in cells:
        cells = cells.assign(paid=flags(cells, "paid").astype(str))
    # Other software may record no payoff for a seat that takes no action.
    may_lack_payoffs = game.action_may_be_empty and "design" not in cells
    for name in (*_NUMBERS, "planned_rounds"):
        if name in cells:
            moves[name] = numbers(cells, name, blank_ok=name != "payoff" or may_lack_payoffs)
    if "position" in cells and game.has_positions:
        moves["position"] = numbers(cells, "position", blank_ok=True)
    for name in (name for name in game.names if name in cells):
        if name in game.stages:
            moves[held_as(name)] = actions.read(cells, name)
        else:
            cells = cells.assign(**{name: cells[name].str.lower().replace(TRUTH_VALUES)})
            moves[held_as(name)] = numbers(cells, name, blank_ok=True)
    for name in {"minimum", "statistic"} & set(cells.columns):
        moves[name] = actions.read(cells, name)
    for name in {"message", "belief"} & set(cells.columns):
        # Another lab's column of such a name may hold free text.
        with suppress(*() if "design" in cells else (InputError,)):
            moves[name] = actions.read(cells, name)
    moves = moves.astype({"agent": "category"}).reset_index(names="row")
    moves.attrs = cells.attrs
    return moves


def set_aside(table: pd.DataFrame, out: pd.Series, reason: str, left_out: LeftOut) -> pd.DataFrame:
    """The table without the rows that are `out`, which are counted in `left_out`."""
    if not out.any():
        return table
    counts = table["session"][out].value_counts(sort=False)
    left_out.update({(reason, str(name)): rows for name, rows in counts[counts > 0].items()})
    return table[~out]


def _played(
    cells: pd.DataFrame, game: GameColumns, actions: ActionReader, left_out: LeftOut
) -> pd.DataFrame:
    unused = actions.is_blank(cells["action"]) & is_blank(cells["round"]) & _unpaid(cells)
    cells = set_aside(cells, unused, UNUSED, left_out)
    cells = set_aside(cells, _is_set(cells, "demo"), DEMO, left_out)
    lost = words(cells, "source", HUMAN).isin([ABSENT, LOST])
    cells = set_aside(cells, lost, BROKEN_OFF, left_out)
    cells = set_aside(cells, _unplayed(cells, game, actions), UNPLAYED, left_out)
    if cells.attrs.get("has_practice_periods"):
        cells = set_aside(cells, numbers(cells, "round") <= 0, PRACTICE, left_out)
    if "bot" in cells and "source" not in cells:
        cells = _with_bots_as_agents(cells, left_out)
    return cells


def _with_bots_as_agents(cells: pd.DataFrame, left_out: LeftOut) -> pd.DataFrame:
    """In a file with people, a session of bots alone was a test, and is left out."""
    is_bot = _is_set(cells, "bot")
    cells = cells.assign(
        source=np.where(is_bot, AGENT, HUMAN), agent=np.where(is_bot, OTREE_BOT, "")
    )
    tests = ~cells["session"].isin(cells["session"][~is_bot])
    return cells if is_bot.all() else set_aside(cells, tests, BOTS, left_out)


def _is_set(cells: pd.DataFrame, column: str) -> pd.Series:
    values = flags(cells, column)
    refuse_any(
        cells,
        ~values.isin(["0", "1", *BLANKS]),
        lambda row: f"{column} is {row[column][:40]!r}, not 0 or 1.",
    )
    return values.isin(["1"])


def _unpaid(cells: pd.DataFrame) -> pd.Series:
    return is_blank(cells["payoff"]) if "payoff" in cells else pd.Series(True, cells.index)


def _unplayed(cells: pd.DataFrame, game: GameColumns, actions: ActionReader) -> pd.Series:
    """Rows with no move and no earnings, and rounds in which nobody of the group was paid."""

    def in_whole_group(holds: pd.Series) -> pd.Series:
        keys = ("session", "seed", "block", "round", "group")
        return holds.groupby([cells[key] for key in keys if key in cells]).transform("all")

    unmoved, unpaid = actions.is_blank(cells["action"]), _unpaid(cells)
    unplayed = unmoved & unpaid
    if "payoff" in cells and not (game.action_may_be_empty and "design" in cells):
        # Other labs' software often starts a payoff at 0.
        unplayed |= unmoved & cells["payoff"].str.fullmatch("0([.,]0*)?")
    if game.action_may_be_empty:
        for name in (name for name in game.stages if name in cells):
            unplayed &= actions.is_blank(cells[name])
        unplayed = in_whole_group(unplayed)
    if "payoff" in cells and (unpaid & ~unplayed).any():
        unplayed |= in_whole_group(unpaid)
    return unplayed


def _counting(cells: pd.DataFrame, column: str) -> pd.Series:
    values = numbers(cells, column)
    refuse_any(
        cells,
        (values < 1) | (values % 1 > 0),
        lambda row: f"{column} is {row[column]}, but it counts in whole numbers from 1.",
    )
    return values.astype(np.int64)


def _identifiers(cells: pd.DataFrame, column: str) -> pd.Series:
    """Whole numbers stay as they are, and names are numbered in alphabetical order.

    Only a table without a design column may have names. No message quotes one, since it may be a
    recruitment ID.
    """
    written = words(cells, column)
    refuse_any(cells, written.isin(BLANKS), f"{column} is blank.")
    refuse_any(
        cells,
        written.str.fullmatch(r"#\D.*[!?]"),
        lambda row: f"{column} holds a spreadsheet's error, such as #REF!.",
    )
    unique, codes = written.cat.categories, written.cat.codes.to_numpy()
    whole = unique.str.fullmatch("[0-9]{1,15}")
    if "design" in cells:
        stray = pd.Series(~whole[codes], cells.index)
        refuse_any(cells, stray, f"{column} is not a whole number.")
    values = unique.astype(np.int64).to_numpy() if whole.all() else np.arange(1, len(unique) + 1)
    return pd.Series(values[codes], cells.index)
